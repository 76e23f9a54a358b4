"""How Pigpen compiles its kernels, and where it keeps the compiled code."""

import contextlib
import hashlib
import logging
import os
import pickle
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching, compiler, compiler_machinery, event, ir
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import NopythonRewrites

Function = TypeVar("Function", bound=Callable[..., Any])

# One game's state: a record of a structured array, with its fields as attributes.
State = Any

_IMPORT = re.compile(r"^from (pigpen[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "forceinline": True,
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def kernel(function: Function) -> Function:
    """Compile `function` on first use. Kernels release the GIL, and cannot allocate arrays.

    Having no allocator spares them reference counting, which would cost more than the rules do.
    Nor does a negative index count from the end, unless it is a constant.
    """
    return cast(Function, _Kernel(function, _Pipeline, _cache_folder(function.__module__)))


def specialise(template: Function, name: str, **modules: ModuleType) -> Function:
    """Compile a copy of `template` in which the given global names stand for other modules.

    This is how one loop serves every game: Numba cannot cache a kernel that takes other kernels
    as arguments or closes over them. The arrays that it writes to must not overlap any other.
    """
    copy = FunctionType(template.__code__, template.__globals__ | modules)
    copy.__name__ = copy.__qualname__ = f"{name}_{template.__name__}"
    folder = _cache_folder(template.__module__, *(module.__name__ for module in modules.values()))
    return cast(Function, _Kernel(copy, _LoopPipeline, folder))


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(compiler_machinery.FunctionPass):  # type: ignore[misc]
    """Spares each array access the test for a negative index."""

    _name = "pigpen_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if indexes and isinstance(signature.args[0], numba.types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, numba.types.BaseTuple):
        return numba.types.BaseTuple.from_types([_unsigned(part) for part in index])
    return numba.uintp if isinstance(index, numba.types.Integer) else index


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UnsignedIndices, NopythonRewrites)
        passes.finalize()
        return [passes]


class _LoopPipeline(_Pipeline):
    def define_pipelines(self) -> list[Any]:
        self.state.flags.noalias = True
        return super().define_pipelines()


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """Trouble with the cache costs a compile, and never the run."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first load its whole compiler, and SciPy, which takes a third of a second.
        try:
            return self._load_overload(signature, context)
        except (OSError, EOFError, pickle.UnpicklingError):
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], pipeline: type, folder: str) -> None:
        super().__init__(function, targetoptions=dict(_OPTIONS), pipeline_class=pipeline)
        self._folder: str | None = folder

    def compile(self, signature: Any) -> Any:
        with global_compiler_lock:
            if self._folder is not None:  # Opened no sooner, because most kernels never need it.
                self._use_cache_in(self._folder)
                self._folder = None
            return super().compile(signature)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Take every whole number as int64, or each constant and width would get its own copy."""
        whole = numba.types.Integer
        wide = [numba.int64 if isinstance(kind, whole) else kind for kind in arguments]
        return super().get_call_template(wide, keywords)

    def __reduce__(self) -> str:
        """Pickle by name. Numba would send the code, for the receiver to compile anew."""
        return str(self.__qualname__)

    def _use_cache_in(self, folder: str) -> None:
        usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
        with contextlib.suppress(RuntimeError):  # There is nowhere to write.
            self._cache = _Cache(self.py_func)
        numba.config.CACHE_DIR = usual_folder


@cache
def _cache_folder(*modules: str) -> str:
    """A folder named after the source of `modules` and of all of Pigpen that they import.

    Numba alone notices only changes in the kernel's own file, and would run stale code.
    """
    found: dict[str, bytes] = {}
    waiting = list(modules)
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name], imports = _read(name)
            waiting += imports
    digest = hashlib.sha256(b"".join(found[name] for name in sorted(found)))
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("pigpen")
    return str(Path(root, digest.hexdigest()[:16]))


@cache
def _read(module: str) -> tuple[bytes, list[str]]:
    """A loaded module's source, and the modules of Pigpen that it imports at its top."""
    try:
        source = Path(sys.modules[module].__file__ or "").read_bytes()
    except (KeyError, AttributeError, OSError):  # It was typed in, or installed without source.
        return b"", []
    names = []
    for home, listed in _IMPORT.findall(source.decode()):
        names += [home, *(f"{home}.{name}" for name in re.findall(r"\w+", listed))]
    return source, [name for name in names if name in sys.modules]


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
