"""Games on several threads of this process.

Kernels and onnxruntime release the GIL, so threads use the cores well. Unlike processes they start
at once, and no agent has to travel to them.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from pigpen.agents.stopping import stop_when
from pigpen.jobs.processes import WAIT_SECONDS, worker_count

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# A new thread begins without a value, so the work that it is given is not shared out again.
_WORKERS: ContextVar[int | None] = ContextVar("workers", default=None)


@contextmanager
def using_workers(workers: int | None) -> Iterator[None]:
    """Let `share_out` use that many threads.

    `None` keeps the number of a scope around this one, and otherwise means one for each core.
    """
    token = _WORKERS.set(worker_count(_WORKERS.get() if workers is None else workers))
    try:
        yield
    finally:
        _WORKERS.reset(token)


def threads_for(agents: Sequence[Any]) -> int:
    """How many threads may play the games of these agents."""
    if all(getattr(agent, "thread_safe", False) for agent in agents):
        return _WORKERS.get() or 1
    return 1


def share_out(
    play: Callable[[Item, Sequence[Any]], Answer],
    items: Sequence[Item],
    agents: Sequence[Any],
    done: Callable[[Item], None] = lambda item: None,
) -> list[Answer]:
    """`play(item, agents)` for each item, on as many threads as `threads_for` allows.

    On several threads, an agent with a state is separate for each item. `done` is called on the
    caller's thread after each item, in their order.
    """
    answers = []
    threads = min(threads_for(agents), len(items))
    if threads <= 1:
        for item in items:
            answers.append(play(item, agents))
            done(item)
        return answers

    stop = threading.Event()
    pool = ThreadPoolExecutor(threads, "pigpen", initializer=stop_when, initargs=(stop,))
    try:
        futures = [pool.submit(play, item, [one.separate() for one in agents]) for item in items]
        for item, future in zip(items, futures, strict=True):
            while not future.done():
                wait([future], WAIT_SECONDS)
            answers.append(future.result())
            done(item)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    return answers
