"""How Pigpen compiles its kernels, and where it keeps the compiled code."""

import hashlib
import logging
import os
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# One game's state: a record of a structured array, with its fields as attributes.
State = Any


def kernel(function: Function) -> Function:
    """Compile `function` on first use. Kernels release the GIL, and cannot allocate arrays.

    Having no allocator spares them reference counting, which would cost more than the rules do.
    """
    options = {"nogil": True, "error_model": "numpy", "_nrt": False, "forceinline": True}
    usual_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _cache_folder(function.__module__.rpartition(".")[0])
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # There is nowhere to write a cache.
        return cast(Function, numba.njit(**options)(function))
    finally:
        numba.config.CACHE_DIR = usual_folder


def specialise(template: Function, name: str, **names: Any) -> Function:
    """Compile a copy of `template` in which the given global names have other values.

    This is how one loop serves every game: Numba cannot cache a kernel that takes other kernels
    as arguments or closes over them.
    """
    copy = FunctionType(template.__code__, template.__globals__ | names)
    copy.__name__ = copy.__qualname__ = f"{name}_{template.__name__}"
    return kernel(cast(Function, copy))


@cache
def _cache_folder(package: str) -> str:
    """A folder named after all the code that a kernel in `package` can depend on.

    Numba alone notices only changes in the kernel's own file, and would run stale code.
    """
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for name in dict.fromkeys(("pigpen.games", "pigpen.envs", package)):
        spec = find_spec(name) if name.startswith("pigpen.") else None
        for folder in (spec and spec.submodule_search_locations) or ():
            for path in sorted(Path(folder).rglob("*.py")):
                source = path.read_bytes()
                if name == "pigpen.games" or b"pigpen.jit" in source:
                    digest.update(source)
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("pigpen")
    return str(Path(root, digest.hexdigest()[:16]))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Logs the first compilation of one of our kernels, which the command line shows."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("pigpen."):
            self.given = True
            logging.getLogger("pigpen").info(
                "Compiling the game engine for this machine. This takes a few seconds, once."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
