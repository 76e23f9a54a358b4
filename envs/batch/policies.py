"""How a built-in CPU hands its rule to the loops, which then play it without leaving the kernel.

This module also serves as the `Policies` of a game whose only built-in CPU is `random`.
"""

from typing import NamedTuple, Protocol

import numpy as np

from pigpen.core.jit import State, kernel


class Policies(Protocol):
    """A module of kernels that give the set of a CPU's equally likely moves, never empty."""

    def choices(self, policy: int, game: State, seat: int, legal: int, /) -> int:
        """The moves of policy number `policy`. It may read only what `seat` observes of `game`."""

    def choices_seen(self, policy: int, observation: np.ndarray, legal: int, /) -> int:
        """The same set, worked out from the observation in the cards encoding."""


class Rule(NamedTuple):
    """A built-in CPU's number among the `Policies` of a module."""

    module: str  # It is named and not held, so that an environment can be pickled.
    number: int


ANY_MOVE = Rule(__name__, 0)


@kernel
def choices(policy: int, game: State, seat: int, legal: int) -> int:
    return legal


@kernel
def choices_seen(policy: int, observation: np.ndarray, legal: int) -> int:
    return legal
