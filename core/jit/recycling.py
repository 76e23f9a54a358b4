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

    Args:
        forms: The shape and the type of each array of a set.
    """

    def __init__(self, forms: Sequence[tuple[Any, type]]) -> None:
        self._forms = forms
        self._kept: deque[list[np.ndarray]] = deque(maxlen=_KEPT)

    def take(self) -> list[np.ndarray]:
        """A set of arrays with arbitrary contents. Holding only the list does not reserve them."""
        for arrays in self._kept:
            if max(map(getrefcount, arrays)) == _UNUSED:
                return arrays
        self._kept.append([np.empty(shape, kind) for shape, kind in self._forms])
        return self._kept[-1]

    def owns(self, view: np.ndarray) -> bool:
        """Whether `view` shows one of the arrays that were last handed out."""
        return any(view.base is array for arrays in list(self._kept) for array in arrays)

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, (self._forms,)
