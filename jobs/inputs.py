"""What a job's result depends on besides its key: the software, and the files of users' code."""


# Importing torch opens thousands of files, for which pathlib is too slow.
# ruff: noqa: PTH100, PTH118, PTH123

import hashlib
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import distributions
from importlib.util import find_spec, source_from_cache
from pathlib import Path
from typing import Any

from pigpen.jobs.cache import digest

_FOLDERS = ("core", "games", "envs", "solver", "agents", "jobs", "arena", "train")
_LIBRARIES = ("numpy", "numba", "onnxruntime", "torch", "stable-baselines3", "sb3-contrib")
# These change all the time and never decide a result: the system's state, and compiled kernels.
_VOLATILE_FOLDERS, _VOLATILE_SUFFIXES = ("/dev/", "/proc/", "/sys/"), (".nbc", ".nbi")


def code_digest() -> str:
    """Changes with any edit to the part of Pigpen that jobs run, even under one version number."""
    specs = (find_spec(f"pigpen.{name}") for name in _FOLDERS)
    folders = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
    sources = (path for folder in folders for path in folder.rglob("[!.]*.py"))
    return digest(sorted(digest(path.read_bytes().replace(b"\r\n", b"\n")) for path in sources))


def software_digest() -> str:
    versions = [[one.version for one in distributions(name=name)][:1] for name in _LIBRARIES]
    return digest([code_digest(), versions])


def file_digest(name: str) -> str:
    """A digest of every file that `name` can mean, in the current folder or on the import path."""
    contents = set()
    for path in _candidates(name):
        with suppress(OSError), open(path, "rb") as file:
            contents.add(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(sorted(contents))


def _candidates(name: str) -> set[str]:
    return set(filter(os.path.isfile, (os.path.join(root, name) for root in _roots())))


def _roots() -> list[str]:
    return [os.path.join(os.path.abspath(entry), "") for entry in ("", *sys.path)]


class _FileRecorder:
    """Notes each file that Python opens for reading, which includes every module it imports.

    The notes last as long as the process, because a module is read only by the first job that
    imports it, and later jobs depend on it all the same.
    """

    def __init__(self) -> None:
        self._files: dict[str, str] = {}
        self._installed = self._active = False
        self._thread = threading.local()

    @contextmanager
    def recording(self) -> Iterator[dict[str, str]]:
        """Give a dict that afterwards holds the digest of each file, as it was when read."""
        if not self._installed:  # An audit hook cannot be removed again.
            sys.addaudithook(self._audit)
            self._installed = True
        found: dict[str, str] = {}
        self._active = True
        try:
            yield found
        finally:
            self._active = False
        # A file that is gone by now was a scratch file. One that was never there may appear.
        for name, content in self._files.copy().items():
            if content == digest([]) or _candidates(name):
                found[name] = content

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or not self._active or getattr(self._thread, "digesting", False):
            return
        file, _, flags = arguments
        if isinstance(file, int) or flags & (os.O_WRONLY | os.O_RDWR):
            return
        path = os.path.abspath(os.fsdecode(file))
        if path.startswith(_VOLATILE_FOLDERS) or path.endswith(_VOLATILE_SUFFIXES):
            return
        with suppress(ValueError):
            path = source_from_cache(path)
        # A relative name stays true in a copy of the folder, and on another machine.
        names = (path.removeprefix(root) for root in _roots())
        name = min(names, key=len)
        self._thread.digesting = True  # Taking the digest opens the file too.
        try:
            self._files[name] = file_digest(name)
        finally:
            self._thread.digesting = False


recording_files = _FileRecorder().recording
