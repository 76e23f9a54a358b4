"""The processes of a run's other workers on this machine.

This module loads no torch, so a command can start them first and import it while they do.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any

from pigpen.core.memory import require_memory
from pigpen.jobs.processes import new_pool
from pigpen.train.runs.quick_imports import quick_imports

_BYTES_OF_A_PROCESS = 400 * 2**20  # This is what the libraries take, before any games.
_STARTED: ContextVar[tuple[Any, ...]] = ContextVar("started", default=())


def under_torchrun() -> bool:
    """Whether `torchrun` has started this process, and with it all workers."""
    return "TORCHELASTIC_RUN_ID" in os.environ


@contextmanager
def other_processes(workers: int) -> Iterator[tuple[Any, ...]]:
    """A pool of one process for each of `workers` but the owner. Leaving the scope kills them.

    A scope inside another one takes over its processes, and starts only those that are missing.
    So the outer scope serves one run, and has only the purpose of starting them early.
    """
    wanted = 0 if under_torchrun() else max(workers - 1, 0)
    pools = list(_STARTED.get()[:wanted])
    missing = wanted - len(pools)
    require_memory(f"workers={workers}", missing * _BYTES_OF_A_PROCESS)
    try:
        for _ in range(missing):
            pools.append(new_pool())
            pools[-1].submit(_import_trainer)
        token = _STARTED.set(tuple(pools))
        try:
            yield tuple(pools)
        finally:
            _STARTED.reset(token)
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)


def _import_trainer() -> None:
    with quick_imports():
        import_module("pigpen.train.runs.joining")
