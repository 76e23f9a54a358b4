"""The part `regret` of a game's registration."""

from typing import Protocol

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.core.errors import InputError
from pigpen.envs.registry import registration_of
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules


class RegretPart(Protocol):
    """A module that tells an evaluation how much of the win rate each move gives away."""

    # The name of the CPU that plays the game's solution. Regret is measured in games against it.
    OPPONENT: str

    def has_solution(self, name: str, /) -> bool:
        """Whether `name` names that CPU, with or without options."""

    def regrets(
        self, opponent: Agent, table: Rules, states: np.ndarray, actions: np.ndarray, /
    ) -> np.ndarray:
        """The win rate that the mover of each state loses by its action, in the cards encoding."""


def regret_part(game: GameSpec) -> RegretPart:
    part = registration_of(game).regret
    if part is None:
        raise InputError(f"evaluation.regret needs a solution, and {game.title} has none")
    loaded: RegretPart = part.load()
    return loaded
