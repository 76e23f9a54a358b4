"""What the tables and the states of all games have in common."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from pigpen.jit import State, kernel
from pigpen.validation import Settings

RUNNING, TERMINATED, TRUNCATED = range(3)
NOBODY = -1
MAX_LIMIT = 1_000_000_000


class Table(Settings):
    """The rule options of one game."""

    players: int

    @abstractmethod
    def write(self, state: np.ndarray) -> None:
        """Store these rules in an array of states."""

    def why_no_decisions(self) -> str | None:
        """Why there is nothing to learn at this table, or `None` if there is."""
        return None

    def same_rules(self, other: "Table") -> bool:
        """Whether the tables differ at most in how long a game may last."""
        return self.rules() == other.rules()

    @abstractmethod
    def rules(self) -> dict[str, Any]:
        """The options that shape play, as JSON-ready data."""

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """This table with some options given anew."""
        return self.parse(self.model_dump() | dict(changes))

    def label(self) -> str:
        """The number of players and whatever differs from the default table."""
        usual = type(self).parse({}).rules()
        changes = [
            f"{name}={value}"
            for name, value in self.rules().items()
            if name != "players" and value != usual[name]
        ]
        return ", ".join([f"{self.players} players", *changes])


def state_dtype(seats: int, fields: list[tuple[Any, ...]]) -> np.dtype:
    """The record of a game: the fields that the shared loops rely on, then the game's own."""
    common = [
        ("seed", "i8"),
        ("clock", "i8"),  # turns or ticks so far
        ("limit", "i8"),  # the clock at which the game is truncated
        ("players", "i2"),
        ("status", "i2"),
        ("people", "i2"),  # this and the next two are sets of seats
        ("playing", "i2"),  # not out, which at a proper end is nobody
        ("acting", "i2"),
        ("moves", "i1", seats),  # what each acting seat will do in the next step
    ]
    return np.dtype(common + fields, align=True)


@kernel
def all_seats(game: State) -> int:
    seats: int = (1 << game.players) - 1
    return seats


@kernel
def seats_from(game: State, seat: int, other: int) -> int:
    """How many places to the left of `seat` the seat `other` is."""
    places: int = other - seat + (game.players if other < seat else 0)
    return places
