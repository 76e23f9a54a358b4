"""A game's part `patience`, by which the CPUs of the front ends end a game that has stalled."""

from typing import Protocol

import numpy as np

from pigpen.envs.batch.lineup import Lineup
from pigpen.envs.registry import registration_of
from pigpen.envs.spec import GameSpec


class Patience(Protocol):
    """The part is a class, which is built from the states of games that have just been dealt."""

    def overrule(self, lineup: Lineup, states: np.ndarray, rows: np.ndarray) -> None:
        """Replace some of the moves that `lineup` has stored in `states`, before each step.

        It may read only what the CPU's seat has seen, and must leave people's moves alone.
        """


def patience_for(game: GameSpec, states: np.ndarray) -> Patience | None:
    """The rule for these new games, or `None` if the game has none."""
    part = registration_of(game).patience
    return None if part is None else part.load()(states)
