"""Compiled kernels on disk: one file for each, named after its fingerprint.

Numba's own cache would run stale code after an edit to any file but the kernel's own, and can
crash on a damaged file. Any trouble with this one costs a compile, and never the run.
"""

import contextlib
import hashlib
import logging
import os
import pickle
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs
from numba.core import caching, serialize
from numba.core.compiler import CompileResult

from pigpen.core.files import write_atomically
from pigpen.core.jit.fingerprint import fingerprint

_CHECKSUM_SIZE = hashlib.sha256().digest_size


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """What a kernel's dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    def load_overload(self, arguments: Any, context: Any) -> Any:
        # Numba's cache first loads the whole compiler, which makes a warm start 50% longer.
        with contextlib.suppress(Exception):
            path = self._path(arguments)
            stored = path.read_bytes()
            checksum, content = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
            if checksum == _checksum(path, content):
                compiled = CompileResult._rebuild(context, *pickle.loads(content))
                if compiled.signature.args == arguments:  # A local class comes back as a copy.
                    return compiled
        _announce_compiling()
        return None

    def save_overload(self, arguments: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # The code holds addresses in this process.
            return
        with contextlib.suppress(Exception):
            path, content = self._path(arguments), serialize.dumps(compiled._reduce())
            write_atomically(path, _checksum(path, content) + content)

    def _path(self, arguments: Any) -> Path:
        root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("pigpen")
        return Path(root, "kernels", f"{fingerprint(self._kernel, arguments)[:32]}.nbc")


def _checksum(path: Path, content: bytes) -> bytes:
    """It covers the name too, so that one kernel's file can never pass for another's."""
    return hashlib.sha256(path.name.encode() + content).digest()


@cache
def _announce_compiling() -> None:
    """Log the first compile of a process, which the command line shows."""
    logging.getLogger("pigpen").info(
        "Compiling the game engine for this machine. This takes a few seconds, once."
    )
