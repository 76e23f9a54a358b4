"""The source files that a kernel's machine code can depend on."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

# The folders that hold kernels, and those that they may import. Each imports only from the ones
# before it, which `make lint` enforces, so an edit to a later one cannot change its kernels.
LAYERS = ("core", "games", "envs", "solver", "agents", "jobs", "arena", "train")


def _stamp(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_mtime_ns, status.st_size


def scan(root: Path) -> dict[Path, tuple[int, tuple[int, int]]]:
    """The layer and the stamp of each source file."""
    return {
        file: (layer, _stamp(file))
        for layer, folder in enumerate(LAYERS)
        for file in sorted((root / folder).rglob("*.py"))
        if file.is_file()
    }


_FILES = scan(Path(__file__).parents[2])  # This is before the first kernel is imported.


def version_of(files: Iterable[str]) -> tuple[str, str] | None:
    """The highest layer among `files`, and a hash of every file in it and before it.

    There is none for code from outside Pigpen, which may read values from anywhere. Nor is there
    one after an edit or an upgrade under a running process, which may then hold a mix of both.
    """
    paths = set(map(Path, files))
    if not paths <= _FILES.keys():
        return None
    top = max(_FILES[path][0] for path in paths)
    stamps = {file: stamp for file, (layer, stamp) in _FILES.items() if layer <= top}
    if any(_stamp(file) != stamp for file, stamp in stamps.items()):
        return None
    return LAYERS[top], _hash_of(*stamps)


@cache
def _hash_of(*files: Path) -> str:
    return digest(*(file.read_bytes() for file in files))


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
