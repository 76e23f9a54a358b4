"""How many deals to play: for a number of games, or for a precision."""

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
        whole = isinstance(games, float) and games.is_integer()  # 1e5
        return -(-whole_number("games", int(games) if whole else games, 1, MAX_GAMES) // players)
    if not isinstance(plain(precision), Real) or not FINEST_PRECISION <= precision <= 0.5:
        raise InputError(
            f"precision must be from {FINEST_PRECISION} to 0.5, where 0.005 is half a "
            f"percentage point; not {brief(precision)}"
        )
    return _PILOT_DEALS


def more_deals(deals: int, margins: Iterable[float], precision: float | None) -> int:
    """`deals` again if every margin is within `precision`, and otherwise a greater number."""
    excess = 0 if precision is None else max(margins, default=0) / precision
    # A small sample overstates a margin, so grow at most eightfold. The extra 5% saves a round.
    return deals if excess <= 1 else int(deals * min(1.05 * excess**2, 8))
