"""The fields that every game's state begins with, and what can be read off them."""

from typing import Any

import numpy as np

from pigpen.core.jit import State, kernel

RUNNING, TERMINATED, TRUNCATED = range(3)
NOBODY = -1
MAX_SEATS = 15  # A set of seats is a signed 16-bit mask.


def state_dtype(seats: int, fields: list[tuple[Any, ...]]) -> np.dtype:
    """Build the record that holds one game: the fields that every game has, then its own.

    A game's `start` and `step` kernels keep these common fields up to date:

    - `seed`: the seed that `start` was given.
    - `clock`: the turns or ticks so far.
    - `status`: `RUNNING`, `TERMINATED` or `TRUNCATED`.
    - `playing`: the set of seats that are still in. It is empty once the game has terminated.
    - `acting`: the set of seats that must move. It is empty once the game is over.

    Its `Rules` store `players`, and `limit`, the clock at which the game truncates itself, if it
    can. Pigpen stores `moves`, each acting seat's move for the next step, and `people`, the set of
    seats where a person sits.

    Args:
        seats: The most players that any table of the game has, up to 15.
        fields: The game's own fields, in the form that `numpy.dtype` takes.

    Returns:
        The structured dtype for `GameSpec.state`.

    Raises:
        ValueError: There are too many seats, or two fields have one name.

    Example:
        >>> from pigpen.games.state import state_dtype
        >>> state_dtype(2, [("sticks", "i1")]).names[-2:]
        ('moves', 'sticks')
    """
    if seats > MAX_SEATS:
        raise ValueError(f"a game has at most {MAX_SEATS} seats, not {seats}")
    common = [
        ("seed", "i8"),
        ("clock", "i8"),
        ("limit", "i8"),
        ("table_index", "i2"),  # Which table the game drew, in a batch that mixes tables.
        ("players", "i2"),
        ("status", "i2"),
        ("people", "i2"),
        ("playing", "i2"),
        ("acting", "i2"),
        ("moves", "i1", seats),
    ]
    return np.dtype(common + fields, align=True)


@kernel
def all_seats(game: State) -> int:
    """The set of all the seats of a game."""
    seats: int = (1 << game.players) - 1
    return seats


@kernel
def seats_from(game: State, seat: int, other: int) -> int:
    """How many places to the left of `seat` the seat `other` is."""
    places: int = other - seat + (game.players if other < seat else 0)
    return places
