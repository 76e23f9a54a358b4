"""Refusing work that would not fit in memory, before any of it is allocated."""

import contextlib
from pathlib import Path

import psutil

from pigpen.core.errors import InputError

# Asking the system takes longer than making a small batch does, so small needs are not checked.
_ALWAYS_FITS = 2**24


def require_memory(what: str, needed: int, items: int | None = None) -> None:
    """Refuse `what` unless `needed` bytes are free. Given its `items`, say how many would fit."""
    if needed > _ALWAYS_FITS and needed > (free := free_memory()):
        hint = "" if items is None else f"; at most {free * items // needed:,} fit"
        raise InputError(
            f"{what} needs about {needed / 2**30:,.1f} GiB, but {free / 2**30:,.1f} GiB is free"
            + hint
        )


def free_memory() -> int:
    free: int = psutil.virtual_memory().available
    with contextlib.suppress(OSError, ValueError):  # A container may have a lower limit.
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free
