"""Stopping the agents that play on another thread, which Ctrl-C does not reach."""

import threading
from concurrent.futures import CancelledError

_this_thread = threading.local()


def stop_when(asked: threading.Event) -> None:
    """Once `asked` is set, any agent that is to move on this thread raises instead."""
    _this_thread.asked = asked


def raise_if_stopped() -> None:
    asked = getattr(_this_thread, "asked", None)
    if asked is not None and asked.is_set():
        raise CancelledError
