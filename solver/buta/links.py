"""Both solvers store where a move leads as one number, a *link*.

A link is twice the number of the position that is reached, plus 1 if the turn passes. With two
players, a position's value is its mover's, so the value changes its sign when the turn passes.
"""

from typing import Protocol

import numpy as np

NO_MOVE = -1  # the link of a move that is not legal


class PositionValues(Protocol):
    """Values by position: an array in memory, or a file."""

    def __getitem__(self, positions: np.ndarray, /) -> np.ndarray: ...


def values_after(values: PositionValues, links: np.ndarray) -> np.ndarray:
    """What the position at the end of each link is worth to the seat that makes the move."""
    positions, turn_passes = links >> 1, links & 1
    signs = 1 - 2 * turn_passes
    after: np.ndarray = values[positions] * signs
    return after
