"""How many deals to play: for a number of games, or for a precision."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

from pigpen.core.errors import InputError, brief, plain, whole_number

MAX_GAMES = 100_000_000
FINEST_PRECISION = 0.0005
_PILOT_DEALS = 500


def first_deals(games: Any, precision: Any, players: int) -> int:
    """`games` rounded up to whole deals, or with a `precision`, enough for a first look."""
    games = plain(games)
    if precision is None:
        if isinstance(games, float) and games.is_integer():  # Such as 1e5.
            games = int(games)
        return math.ceil(whole_number("games", games, 1, MAX_GAMES) / players)
    if not isinstance(plain(precision), Real) or not FINEST_PRECISION <= precision <= 0.5:
        raise InputError(
            f"precision must be from {FINEST_PRECISION} to 0.5, where 0.005 is half a "
            f"percentage point; not {brief(precision)}"
        )
    return _PILOT_DEALS


def more_deals(deals: int, margins: Iterable[float], precision: float | None) -> int:
    """`deals` again if every margin is within `precision`, and otherwise a greater number."""
    if precision is None or (widest := max(margins, default=0)) <= precision:
        return deals
    # A margin shrinks with the square root of the deals, and the extra 5% saves another round.
    growth = 1.05 * (widest / precision) ** 2
    # A small sample overstates a margin, so the deals grow at most eightfold.
    return int(deals * min(growth, 8))
