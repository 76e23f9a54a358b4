"""The kernels that a game gives to the shared loops."""

from typing import Protocol

import numpy as np

from pigpen.core.jit import State


class Kernels(Protocol):
    """A module of kernels over one game's state. Sets of seats or actions are bit masks."""

    @property
    def ACTIONS(self) -> int:
        """How many actions there are."""

    @property
    def FALLBACK(self) -> int:
        """An action that is legal in every turn. It is played in place of a masked one."""

    def start(self, game: State, seed: int, /) -> None:
        """Deal a new game under the rules that the state already holds."""

    def acting(self, game: State, /) -> int:
        """The set of seats that must move in a running game."""

    def legal(self, game: State, seat: int, /) -> int:
        """The set of actions open to `seat`, which is empty out of turn."""

    def allowed(self, game: State, seat: int, move: int, /) -> bool:
        """Whether `move` is legal, counting any moves that only a person at a table has."""

    def step(self, game: State, reward: int, rewards: np.ndarray, /) -> None:
        """Play `game.moves`, and add to each seat's reward. `reward` indexes the spec's."""

    def observe(self, game: State, seat: int, out: np.ndarray, mask: np.ndarray, /) -> None:
        """Fill `mask`, and `out`, whose length says which memory level is wanted."""

    def state_from_observation(self, seen: np.ndarray, game: State, /) -> None:
        """Make `game` one in which seat 0 observes `seen`. Only `own_encodings` need this."""

    def win_share(self, game: State, seat: int, /) -> float:
        """The seat's share of the win, once the game is over or seat 0 is out."""

    def fetch(self, states: np.ndarray, row: int, /) -> None:
        """Prefetch a state that a loop is about to reach. It may do nothing."""


class RecentKernels(Kernels, Protocol):
    """Those of a game that has the memory level "recent"."""

    def observe_recent(self, game: State, seat: int, out: np.ndarray, /) -> None:
        """Add the fields of that level, which `observe` leaves out."""
