"""Large output arrays that are used again, once the caller has let go of them."""

from collections import deque
from sys import getrefcount
from typing import Any

import numpy as np

_KEPT = 3  # A caller's loop holds one step while it asks for the next, and perhaps one more.


class Recycler:
    """Hands out int8 arrays that nobody else refers to, not even through a view.

    The system clears a large new array page by page, which takes longer than filling it does.
    """

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._kept: deque[np.ndarray] = deque(maxlen=_KEPT)

    def take(self) -> np.ndarray:
        # Views, so that nothing a caller does to the shape or flags reaches the array itself.
        for array in self._kept:
            if getrefcount(array) == _UNUSED:
                return array[:]
        self._kept.append(np.empty(self._shape, np.int8))
        return self._kept[-1][:]

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, (self._shape,)


def _references_when_unused() -> int:
    """Counted as `take` counts, because the number depends on the version of Python."""
    kept = deque([np.empty(0)])
    for array in kept:
        references = getrefcount(array)
    return references


_UNUSED = _references_when_unused()
