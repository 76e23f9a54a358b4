"""Jobs on local processes.

loky does not import the caller's main module again, so a script needs no `__main__` guard.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from typing import Any, NamedTuple

import loky
import psutil

from pigpen.core.errors import whole_number

MAX_WORKERS = 256
# On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
WAIT_SECONDS = 0.2
# loky takes growth for a leak and warns, but a later job may simply be larger than the first.
_ENVIRONMENT = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}


class _Running(NamedTuple):
    job: int
    pool: Any


def worker_count(workers: int | None) -> int:
    """The number that a caller asked for, checked. `None` means one for each core."""
    count = min(loky.cpu_count(), MAX_WORKERS) if workers is None else workers
    return whole_number("workers", count, 1, MAX_WORKERS)


def run(
    task: Callable[[int], Callable[[], Any]], jobs: list[int], workers: int
) -> Generator[tuple[int, Any], None, None]:
    """Yield each job with what its `task(job)` returns, or `None` if it killed two processes."""
    waiting = jobs[::-1]
    died_once: set[int] = set()
    # Each process has its own pool, because one death breaks every job of a pool.
    idle: list[Any] = []
    running: dict[Future[Any], _Running] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                pool = idle.pop() if idle else new_pool()
                with suppress(loky.BrokenProcessPool):  # The process died while it was idle.
                    future = pool.submit(task(waiting[-1]))
                    running[future] = _Running(waiting.pop(), pool)
            for future in wait(running, WAIT_SECONDS, FIRST_COMPLETED).done:
                job, pool = running.pop(future)
                if not isinstance(future.exception(), loky.BrokenProcessPool):
                    idle.append(pool)
                    yield job, future.result()
                elif job in died_once:
                    yield job, None
                else:  # The process may have been killed from outside, so try once more.
                    died_once.add(job)
                    waiting.append(job)
    finally:
        for _, pool in running.values():
            pool.shutdown(kill_workers=True)
        for pool in idle:
            pool.shutdown()


def new_pool() -> Any:
    """A pool of one process, which ignores Ctrl-C and ends with this one."""
    return loky.ProcessPoolExecutor(
        1, initializer=_start_worker, initargs=(os.getpid(),), env=_ENVIRONMENT
    )


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C and stdout to the parent, and do not outlive a parent that is killed."""

    def exit_with_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    threading.Thread(target=exit_with_parent, daemon=True).start()
