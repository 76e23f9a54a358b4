"""How many processor cores there are to work on."""

import os


def available_cores() -> int:
    """The cores that this process may use, which can be fewer than the machine has."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1
