"""The part `regret` of a game's registration."""

from typing import Protocol

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.envs.registry import registration_of, required_part
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules


class RegretMeter(Protocol):
    """Adds up what the learner's moves give away in some games, which are numbered from 0."""

    def add(self, games: np.ndarray, states: np.ndarray, actions: np.ndarray, /) -> None:
        """Count a move of seat 0 in each of these games, from its state before that move.

        The actions are those of the cards encoding.
        """

    def totals(self, states: np.ndarray, /) -> np.ndarray:
        """The regret of each game, given the states in which they all ended."""


class RegretPart(Protocol):
    """A module that tells an evaluation how much of the win rate each move gives away."""

    # Regret is measured in games against a CPU for which the game is solved. This is the default.
    OPPONENT: str

    def has_solution(self, name: str, /) -> bool:
        """Whether `name` names such a CPU, with or without options."""

    def why_not(self, table: Rules, /) -> str | None:
        """Why regret cannot be measured at this table, or `None` if nothing is known against it."""

    def meter(self, opponent: Agent, table: Rules, games: int, /) -> RegretMeter:
        """A meter for that many games against copies of `opponent`."""


def regret_part(game: GameSpec) -> RegretPart:
    refusal = f"evaluation.regret needs a solution, and {game.title} has none"
    loaded: RegretPart = required_part(registration_of(game).regret, refusal)
    return loaded
