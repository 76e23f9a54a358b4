"""Threads for a batch, which survive being copied, pickled or forked."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

Result = TypeVar("Result")


class Threads:
    """`count` threads, of which the caller's own is one. The others start when first needed."""

    def __init__(self, count: int) -> None:
        self._count = count
        # A forked child inherits a pool but not its threads, so each process needs its own.
        self._pools: dict[int, ThreadPoolExecutor] = {}

    def map(self, work: Callable[..., Result], *arguments: Iterable[Any]) -> list[Result]:
        """Like the built-in `map`. No work is still running when this returns or raises."""
        first, *others = zip(*arguments, strict=True)
        if not others:
            return [work(*first)]
        process = os.getpid()
        if process not in self._pools:
            self._pools = {process: ThreadPoolExecutor(self._count - 1)}
        futures = [self._pools[process].submit(work, *other) for other in others]
        try:
            return [work(*first), *(future.result() for future in futures)]
        except BaseException:
            wait(futures)
            raise

    def close(self) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.shutdown()

    def __reduce__(self) -> tuple[Any, ...]:
        return Threads, (self._count,)
