"""Numba's own cache, made safe by the names that its files get.

Numba names a cache file after its function, and checks only that function's own source file. So
just before a kernel compiles, its name gets a hash of all else that decides its machine code.
tests/core/test_jit.py has the wrong result or the crash that each step here prevents.
"""

import logging
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.extending import is_jitted

from pigpen.core.jit.sources import Version, digest, version_of

# Numba's settings that change the machine code.
_SETTINGS = (
    "BOUNDSCHECK",
    "CPU_FEATURES",
    "CPU_NAME",
    "DEBUGINFO_DEFAULT",
    "LOOP_VECTORIZE",
    "OPT",
    "SLP_VECTORIZE",
)


def load_or_compile(kernel: Any, signature: Any) -> Any:
    """Stands in for the dispatcher's `compile`. Trouble with the cache costs only a compile."""
    numbas_compile = type(kernel).compile
    if signature not in kernel.signatures:
        entry = _open_entry(kernel, signature)
        try:
            numbas_compile(kernel, signature)
        except OSError:  # When the disk is full, the kernel has compiled all the same.
            if signature not in kernel.signatures:
                raise
        else:
            if entry and kernel.stats.cache_misses[signature]:
                entry.seal()
    return numbas_compile(kernel, signature)  # By now this only looks the code up.


class _Entry:
    """Numba's files for one signature of one kernel on one kind of machine, and their checksum.

    Each has an index file of its own. If several shared one, two processes that added to it at once
    could give the same file name to different code.
    """

    def __init__(self, folder: str, version: Version, key: str) -> None:
        self._folder = Path(folder)
        self._version = version
        self._key = key
        self._checksum_file = self._folder / f"{_tag(version, key)}.sum"

    def drop_unless_whole(self) -> None:
        """Numba would run damaged machine code, or raise until someone deleted the file."""
        with suppress(OSError):
            if self._checksum_file.read_bytes() == self._checksum():
                return
        _announce_compiling()
        for file in self._files():
            file.unlink(missing_ok=True)

    def seal(self) -> None:
        """Store the checksum, and delete what was compiled from other versions of the source."""
        with suppress(OSError):
            self._checksum_file.write_bytes(self._checksum())
            for file in self._folder.glob(f"*pigpen_{self._version.layer}_*"):
                if self._version.hash not in file.name:
                    file.unlink(missing_ok=True)

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob(f"*{self._version.hash}_{self._key}*.nb[ic]"))

    def _checksum(self) -> bytes:
        return digest(*(file.read_bytes() for file in self._files())).encode()


class _Ingredient(NamedTuple):
    """Something that decides a kernel's machine code."""

    file: str  # the source file that defines it; a kernel with an unknown file is never cached
    identity: bytes  # what tells it from others in that file


def _tag(version: Version, key: str) -> str:
    return f"pigpen_{version.layer}_{version.hash}_{key}"


def _open_entry(kernel: Any, signature: Any) -> _Entry | None:
    """Rename the kernel and switch on Numba's cache for it, unless it cannot be cached."""
    ingredients = list(_ingredients(kernel))
    with suppress(OSError, RuntimeError):  # Numba raises the latter if it has nowhere to write.
        if version := version_of(ingredient.file for ingredient in ingredients):
            identities = (ingredient.identity for ingredient in ingredients)
            key = digest(_machine(), str(signature).encode(), *identities)
            # The machine code gets this name too. If two processes gave one name to different
            # code, a third that loaded both would mix them up.
            kernel.py_func.__qualname__ = f"{kernel.__qualname__}_{_tag(version, key)}"
            kernel.enable_caching()  # This is all that `cache=True` does.
            kernel._cache.load_overload = partial(_load_without_compiler, kernel._cache)
            entry = _Entry(kernel.stats.cache_path, version, key)
            entry.drop_unless_whole()
            return entry
    return None


def _load_without_compiler(numbas_cache: Any, signature: Any, context: Any) -> Any:
    """Numba's `load_overload`, less its first step, which is to load the whole compiler.

    That step imports SciPy's linear algebra among much else, and makes a warm start take half as
    long again. Stored code needs it only for Numba's runtime, which kernels do without. Numba
    still loads the compiler as soon as it compiles anything.
    """
    with numbas_cache._guard_against_spurious_io_errors():
        return numbas_cache._load_overload(signature, context)


def _ingredients(value: Any) -> Iterator[_Ingredient]:
    """The ingredients of a kernel: itself, and each value that it was specialised for."""
    if is_jitted(value) and not value.py_func.__closure__:
        code = value.py_func.__code__
        name = f"{value.__module__}.{value.__name__}:{code.co_firstlineno}"
        yield _Ingredient(code.co_filename, name.encode())
        yield from _ingredients(getattr(value.py_func, "specialised_for", ()))
    elif isinstance(value, ModuleType):
        yield _Ingredient(getattr(value, "__file__", None) or "", value.__name__.encode())
    elif isinstance(value, tuple):
        # A constant is wholly described by its identity, so any file of Pigpen's serves for it.
        names_or_length = getattr(value, "_fields", len(value))
        yield _Ingredient(__file__, repr(names_or_length).encode())
        for part in value:
            yield from _ingredients(part)
    elif isinstance(value, int | float | str | np.ndarray | np.generic | np.dtype | None):
        yield _Ingredient(__file__, pickle.dumps(value))
    else:
        yield _Ingredient(file="", identity=b"")


def _machine() -> bytes:
    """The processor, the libraries' versions and Numba's settings."""
    settings = [getattr(numba.config, name) for name in _SETTINGS]
    versions = sys.version_info, numba.__version__, np.__version__
    return repr((_processor(), versions, settings)).encode()


@cache
def _processor() -> list[str]:
    found = [llvm.get_process_triple(), llvm.get_host_cpu_name()]
    with suppress(RuntimeError):  # On some systems LLVM cannot list the features.
        found.append(llvm.get_host_cpu_features().flatten())
    return found


@cache
def _announce_compiling() -> None:
    """Log the first compile of a process, which the command line shows."""
    logging.getLogger("pigpen").info(
        "Compiling the game engine for this machine. This takes a few seconds, once."
    )
