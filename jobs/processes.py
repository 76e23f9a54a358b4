"""Jobs on local processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import Any


def run(
    parcel: Callable[[int], Callable[[], Any]], jobs: list[int], workers: int
) -> Generator[tuple[int, Any], None, None]:
    """Yield each job with what its `parcel(job)` returns, or `None` if it killed two processes."""
    context = multiprocessing.get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    waiting = jobs[::-1]
    died_once: set[int] = set()
    idle: list[ProcessPoolExecutor] = []
    running: dict[Future[Any], tuple[int, ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                # A pool for each process, because one death breaks every job of its pool.
                pool = idle.pop() if idle else ProcessPoolExecutor(1, context, _begin, (lifeline,))
                try:
                    future = pool.submit(parcel(waiting[-1]))
                except BrokenProcessPool:  # It died while idle.
                    pool.shutdown()
                else:
                    running[future] = waiting.pop(), pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, pool = running.pop(future)
                if not isinstance(future.exception(), BrokenProcessPool):
                    idle.append(pool)
                    yield index, future.result()
                    continue
                pool.shutdown()
                if index in died_once:
                    yield index, None
                else:  # The process may have been killed from outside.
                    died_once.add(index)
                    waiting.append(index)
    finally:
        for pool in idle:
            pool.shutdown()
        our_end.close()
        for _, pool in running.values():
            pool.shutdown()
        lifeline.close()


def _begin(lifeline: Connection) -> None:
    """A worker leaves Ctrl-C and stdout to its parent, and ends when the parent stops or dies."""

    def watch() -> None:
        multiprocessing.connection.wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr
    threading.Thread(target=watch, daemon=True).start()
