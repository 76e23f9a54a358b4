"""Importing torch in less time, in a process that is there only to train."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quick_imports() -> Iterator[None]:
    """Keep the garbage collector away from the many objects that are made inside.

    They live as long as the process does. For torch and Numba this saves about a second.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
