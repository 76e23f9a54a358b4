"""The source files that a kernel's machine code can depend on."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

# The folders that hold kernels, and those that they may import. Each imports only from the ones
# before it, which `make lint` enforces, so an edit to a later one cannot change its kernels.
LAYERS = ("core", "games", "envs", "solver", "agents", "jobs", "arena", "train")


class Stamp(NamedTuple):
    """What changes when a file is edited."""

    modified: int
    size: int


class Source(NamedTuple):
    layer: int  # an index into LAYERS
    stamp: Stamp


class Version(NamedTuple):
    """The source that a kernel was compiled from."""

    layer: str  # the highest layer that it reads
    hash: str  # of every file in that layer and in those before it


def _stamp(file: Path) -> Stamp:
    status = file.stat()
    return Stamp(status.st_mtime_ns, status.st_size)


def scan(root: Path) -> dict[Path, Source]:
    """Every source file of the layers under `root`."""
    return {
        file: Source(layer, _stamp(file))
        for layer, folder in enumerate(LAYERS)
        for file in sorted((root / folder).rglob("*.py"))
        if file.is_file()
    }


_FILES = scan(Path(__file__).parents[2])  # This is before the first kernel is imported.


def version_of(files: Iterable[str]) -> Version | None:
    """The version of a kernel that is made from `files`.

    There is none for code from outside Pigpen, which may read values from anywhere. Nor is there
    one after an edit or an upgrade under a running process, which may then hold a mix of both.
    """
    paths = set(map(Path, files))
    if not paths <= _FILES.keys():
        return None
    top = max(_FILES[path].layer for path in paths)
    covered = [file for file, source in _FILES.items() if source.layer <= top]
    if any(_stamp(file) != _FILES[file].stamp for file in covered):
        return None
    return Version(LAYERS[top], _hash_of(*covered))


@cache
def _hash_of(*files: Path) -> str:
    return digest(*(file.read_bytes() for file in files))


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
