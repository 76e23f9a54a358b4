"""What a review needs to know of positions, whether it is exact or estimated."""

from typing import NamedTuple, Protocol

import numpy as np


class Mistake(NamedTuple):
    row: int
    better: int  # the action that should have been played
    cost: float  # the win chance that the mover gave away
    margin: float  # of the cost's 95% interval


class Advice(NamedTuple):
    """One entry for each action that was asked about."""

    win_chances: np.ndarray  # the mover's
    margins: np.ndarray  # of their 95% intervals
    worse: np.ndarray  # whether it is worse than the best action, beyond any error of the judge


class Judge(Protocol):
    """`states` are running games at the judge's table. It never reads the order of their tails."""

    @property
    def estimated_by(self) -> str | None:
        """The name of the agent, or `None` for exact values."""

    def evaluate(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each seat's win chance now, `(games, players)`, and after each action, `(games, 55,
        players)`. The latter is NaN for an illegal action."""

    def glance(self, states: np.ndarray) -> np.ndarray:
        """Each seat's win chance as `evaluate` counts it for the action that led here."""

    def mistakes(self, states: np.ndarray, played: np.ndarray, after: np.ndarray) -> list[Mistake]:
        """The mistakes among the actions `played`. `after` is what `evaluate` gave."""

    def advise(self, state: np.ndarray, actions: np.ndarray) -> Advice:
        """The closest look at some legal actions of the one game in `state`."""


def of_movers(states: np.ndarray, by_seat: np.ndarray) -> np.ndarray:
    """Drop the last axis, which is by seat, by taking each game's mover."""
    own: np.ndarray = by_seat[np.arange(len(states)), ..., states["mover"]]
    return own
