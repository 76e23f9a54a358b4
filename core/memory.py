"""Refusing work that would not fit in memory, before any of it is allocated."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

from pigpen.core.errors import InputError

# Asking the system takes longer than making a small batch does, so small needs are not checked.
_ALWAYS_FITS = 2**24
_OWN_GROUPS, _ALL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


class _GroupFiles(NamedTuple):
    """What one version of Linux's control groups calls its figures."""

    limit: str
    usage: str
    cached: tuple[str, ...]  # the keys in `memory.stat` of files that are cached in memory


_VERSION_2 = _GroupFiles("memory.max", "memory.current", ("active_file", "inactive_file"))
_VERSION_1 = _GroupFiles(
    "memory.limit_in_bytes", "memory.usage_in_bytes", ("total_active_file", "total_inactive_file")
)


def require_memory(what: str, needed: int, items: int | None = None) -> None:
    """Refuse `what` unless `needed` bytes are free. Given its `items`, say how many would fit."""
    if needed > _ALWAYS_FITS and needed > (free := free_memory()):
        hint = "" if items is None else f"; at most {free * items // needed:,} fit"
        raise InputError(
            f"{what} needs about {needed / 2**30:,.1f} GiB, but {free / 2**30:,.1f} GiB is free"
            + hint
        )


def free_memory() -> int:
    """What the machine has free, or less if a container or a cluster's job sets a limit."""
    bytes_left = [psutil.virtual_memory().available]
    with contextlib.suppress(OSError):  # Only Linux has control groups.
        for line in _OWN_GROUPS.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers:
                bytes_left += _bytes_left(_ALL_GROUPS, group, _VERSION_2)
            elif "memory" in controllers.split(","):
                bytes_left += _bytes_left(_ALL_GROUPS / controllers, group, _VERSION_1)
    return max(0, int(min(bytes_left)))


def _bytes_left(root: Path, group: str, files: _GroupFiles) -> Iterator[int]:
    """The bytes left under the limit of `group`, and under that of each group above it."""
    parts = Path(group).parts[1:]
    # A container may see its own group as the root, and yet be told its path on the host.
    while parts and not root.joinpath(*parts).is_dir():
        parts = parts[1:]
    for depth in range(len(parts) + 1):
        folder = root.joinpath(*parts[:depth])
        cached = 0
        with contextlib.suppress(OSError):  # Cached files count as used, but give way on demand.
            stats = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
            cached = sum(int(stats.get(key, 0)) for key in files.cached)
        with contextlib.suppress(OSError, ValueError):  # With no limit it is absent, or "max".
            limit = int((folder / files.limit).read_text())
            usage = int((folder / files.usage).read_text())
            yield limit - usage + cached
