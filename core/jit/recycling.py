"""Output arrays that are used again, once the caller has let go of them."""

from collections import deque
from collections.abc import Sequence
from sys import getrefcount
from typing import Any

import numpy as np

_KEPT = 3  # A caller's loop holds one step while it asks for the next, and perhaps one more.
# The reference count of an array that only its list holds, which depends on Python's version.
_UNUSED = max(map(getrefcount, [np.empty(0)]))


class Recycler:
    """Hands out sets of arrays that nobody else refers to, not even through a view.

    With new arrays in every step, a batch of 64 games takes 16% to 33% longer. One of 10,000 games
    of Buta no Shippo takes 68% longer, because the system clears new memory page by page.
    Give callers only views, so that they cannot reshape the arrays.
    """

    def __init__(self, forms: Sequence[tuple[Any, type]]) -> None:
        self._forms = forms
        self._kept: deque[list[np.ndarray]] = deque(maxlen=_KEPT)

    def take(self) -> list[np.ndarray]:
        for arrays in self._kept:
            if max(map(getrefcount, arrays)) == _UNUSED:
                return arrays
        self._kept.append([np.empty(shape, kind) for shape, kind in self._forms])
        return self._kept[-1]

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, (self._forms,)
