"""Ctrl-C while a kernel compiles.

LLVM calls back into Python, and llvmlite has many finalisers. A `KeyboardInterrupt` raised in
either is printed and lost, and the compile then goes on or fails with a `RuntimeError`.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class _Postponer:
    """A signal handler that keeps a Ctrl-C until it is told to pass it on to `handler`."""

    def __init__(self, handler: Callable[..., Any]) -> None:
        self.handler = handler
        self._waiting: tuple[Any, ...] = ()

    def __call__(self, *signal_and_frame: Any) -> None:
        self._waiting = signal_and_frame

    def deliver(self) -> None:
        waiting, self._waiting = self._waiting, ()
        if waiting:
            self.handler(*waiting)


@contextmanager
def postponed_interrupts() -> Iterator[None]:
    """Hold a Ctrl-C back until the end of this block, or of the next such block inside it.

    A kernel's compile contains those of the kernels that it calls, so the wait is short.
    """
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield  # Python raises nothing here on a Ctrl-C.
        return
    postponer = handler if isinstance(handler, _Postponer) else _Postponer(handler)
    signal.signal(signal.SIGINT, postponer)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        postponer.deliver()
