"""The solutions that a process holds in memory, within one limit for all its threads."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

Solved = TypeVar("Solved")


class _Entry(NamedTuple):
    solution: Any
    size: int


class HeldSolutions:
    """A cache that drops the least recently used solutions before it works out another.

    An ordinary cache makes room only afterwards, and would let any number of threads solve at once.
    Here the solves under way count towards `max_bytes` too, so a large one waits for its turn.
    """

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()  # least recently used first
        self._reserved_bytes = 0  # for the solves under way
        self._changed = threading.Condition()
        self._key_locks: dict[Hashable, threading.Lock] = {}

    @property
    def held_bytes(self) -> int:
        with self._changed:
            return sum(entry.size for entry in self._entries.values())

    def get(self, key: Hashable, size: int, solve: Callable[[], Solved]) -> Solved:
        """The solution held under `key`, or else that of `solve`, which takes `size` bytes."""
        solution: Solved
        # A thread that needs what another is solving waits here, and then finds it held.
        with self._key_locks.setdefault(key, threading.Lock()):
            with self._changed:
                if key in self._entries:
                    self._entries.move_to_end(key)
                    solution = self._entries[key].solution
                    return solution
            with self.room_for(size):
                solution = solve()
                with self._changed:
                    self._entries[key] = _Entry(solution, size)
            return solution

    @contextmanager
    def room_for(self, size: int) -> Iterator[None]:
        """Keep `size` bytes free for a solve. One that is over the limit by itself runs alone."""

        def may_start() -> bool:
            return not self._reserved_bytes or self._reserved_bytes + size <= self.max_bytes

        with self._changed:
            self._changed.wait_for(may_start)
            self._reserved_bytes += size
            while self._entries and self.held_bytes + self._reserved_bytes > self.max_bytes:
                self._entries.popitem(last=False)
        try:
            yield
        finally:
            with self._changed:
                self._reserved_bytes -= size
                self._changed.notify_all()
