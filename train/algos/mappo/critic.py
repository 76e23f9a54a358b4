"""What the central critic sees, and the part `critic` of a game's registration."""

from typing import Protocol

import numpy as np

from pigpen.envs.encodings import get_encoding
from pigpen.envs.registry import registration_of
from pigpen.envs.spec import GameSpec

# The codes of who holds a game's other seats. A simple CPU has `FIRST_RULE` plus its rule's number.
OTHER_AGENT, SELF_PLAY, FIRST_RULE = -1, 0, 1


class CriticPart(Protocol):
    """A module that says how `mappo` judges a game's decisions."""

    # How many numbers describe a turn.
    SIZE: int
    # The game's rewards that are paid for a round which has no bearing on later ones.
    REWARDS_THAT_END_A_RETURN: tuple[str, ...]

    def describe(
        self, states: np.ndarray, games: np.ndarray, seats: np.ndarray, opponents: np.ndarray, /
    ) -> np.ndarray:
        """A row of `SIZE` numbers for each turn, which is that of a seat in a game.

        `games` and `seats` have an entry for each turn. `states` and `opponents` have one for each
        game, and the latter holds `SELF_PLAY` and the other codes.
        """


class _FullMemory:
    """The default: the seat's own observation, at the game's highest memory level."""

    REWARDS_THAT_END_A_RETURN: tuple[str, ...] = ()

    def __init__(self, game: GameSpec) -> None:
        self._encoding = get_encoding(game, None, game.layout.memories[-1])
        self.SIZE = self._encoding.size

    def describe(
        self, states: np.ndarray, games: np.ndarray, seats: np.ndarray, opponents: np.ndarray
    ) -> np.ndarray:
        return self._encoding.observe(states, games, seats).observations


def critic_part(game: GameSpec) -> CriticPart:
    part = registration_of(game).critic
    loaded: CriticPart = part.load() if part else _FullMemory(game)
    return loaded
