"""The kernels that a game gives to the shared loops."""

from typing import Protocol

import numpy as np

from pigpen.core.jit import State


class Kernels(Protocol):
    """A module with a game's rules: two constants, and functions decorated with `@kernel`.

    `game` is one record of the spec's `state`, whose fields are attributes. A set of seats or of
    actions is a bit mask, in which bit `i` stands for member `i`. Kernels cannot allocate arrays,
    and do not check their indices. Pigpen never passes them an illegal move.
    """

    @property
    def ACTIONS(self) -> int:
        """How many actions there are."""

    @property
    def FALLBACK(self) -> int:
        """An action that is legal in every turn. It is played in place of a masked one."""

    def start(self, game: State, seed: int, /) -> None:
        """Deal a new game at the table that the state already holds.

        Records are reused, so it must set every field that play changes, among them `seed`,
        `clock`, `status`, `playing` and `acting`. All its chance must come from `seed`.
        """

    def acting(self, game: State, /) -> int:
        """The set of seats that must move in a running game. It is usually `game.acting`."""

    def legal(self, game: State, seat: int, /) -> int:
        """The set of actions open to `seat`, which is empty out of turn."""

    def allowed(self, game: State, seat: int, move: int, /) -> bool:
        """Whether `move`, from 0 to 127, is a legal action or a move that only people have."""

    def step(self, game: State, reward: int, rewards: np.ndarray, /) -> None:
        """Play `game.moves`, and add what each seat earns to `rewards[seat]`.

        `reward` is an index into the spec's `rewards`. A game ends by setting `status` to
        `TERMINATED`, and `acting` and `playing` to 0.
        """

    def observe(self, game: State, seat: int, out: np.ndarray, mask: np.ndarray, /) -> None:
        """Write every number of the observation `out`, and of `mask`, for `seat`.

        Both may hold stale numbers. The length of `out` says which memory level is wanted.
        """

    def state_from_observation(self, seen: np.ndarray, game: State, /) -> None:
        """Make `game` one in which seat 0 observes `seen`. Only `own_encodings` need this."""

    def win_share(self, game: State, seat: int, /) -> float:
        """The seat's share of the win, from 0 to 1, once the game is over or seat 0 is out."""

    def fetch(self, states: np.ndarray, row: int, /) -> None:
        """Prefetch a state that a loop is about to reach. It may do nothing."""


class RecentKernels(Kernels, Protocol):
    """The kernels of a game that has the memory level "recent"."""

    def observe_recent(self, game: State, seat: int, out: np.ndarray, /) -> None:
        """Add the fields of that level, which `observe` leaves out."""
