"""Refusing work that would not fit in memory, before any of it is allocated."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import psutil

from pigpen.core.errors import InputError

# Asking the system takes longer than making a small batch does, so small needs are not checked.
_ALWAYS_FITS = 2**24
_OWN_GROUPS, _ALL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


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
    rooms = [psutil.virtual_memory().available]
    with contextlib.suppress(OSError):  # Only Linux has control groups.
        for line in _OWN_GROUPS.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers:  # This is cgroup v2.
                rooms += _rooms(_ALL_GROUPS, group, "memory.max", "memory.current", "")
            elif "memory" in controllers.split(","):
                files = "memory.limit_in_bytes", "memory.usage_in_bytes"
                rooms += _rooms(_ALL_GROUPS / controllers, group, *files, "total_")
    return max(0, int(min(rooms)))


def _rooms(root: Path, group: str, limit: str, usage: str, prefix: str) -> Iterator[int]:
    """The bytes left under the limit of `group`, and under that of each group above it."""
    parts = Path(group).parts[1:]
    # A container may see its own group as the root, and yet be told its path on the host.
    while parts and not root.joinpath(*parts).is_dir():
        parts = parts[1:]
    for depth in range(len(parts) + 1):
        folder, cached = root.joinpath(*parts[:depth]), 0
        with contextlib.suppress(OSError):  # Cached files count as used, but give way on demand.
            stats = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
            cached = sum(int(stats.get(f"{prefix}{age}_file", 0)) for age in ("active", "inactive"))
        with contextlib.suppress(OSError, ValueError):  # With no limit it is absent, or "max".
            yield int((folder / limit).read_text()) - int((folder / usage).read_text()) + cached
