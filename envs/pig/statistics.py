"""What the arena measures in Pig: who loses deals, who gets four first, and when agents look."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pigpen.envs.statistics import Axis, Figure, Habit, Statistics, Tally, band_of, bands
from pigpen.games.pig.state import LOOK, TOUCH

_FIGURES = {
    "deal_loss_rate": Figure("Deals lost", by="Table size"),
    "first_four_rate": Figure("First to four of a kind"),
    "void_rate": Figure("Void deals"),
}

_TICKS = (0, 1, 2, 3, 4, 6, 10, 20)
_HANDS = ("no pair", "a pair", "two pairs", "three")


def _tallies(states: np.ndarray, seats: np.ndarray, shares: np.ndarray) -> Iterator[Tally]:
    """The counts behind each figure, for `seats[i]` of the finished game `states[i]`."""
    games = np.arange(len(seats))
    losses = states["losses_by_size"]
    out_at_size = states["out_at_size"][games, seats]
    decided = np.zeros(len(seats), np.int64)  # the seat's deals that had a loser
    for size in range(int(states["players"][0]), 2, -1):
        # Every deal that had a loser is in somebody's losses.
        deals = losses[:, :, size].sum(axis=1)
        dealt_in = np.where(out_at_size <= size, deals, 0)
        decided += dealt_in
        yield Tally("deal_loss_rate", str(size), losses[games, seats, size], dealt_in)
    yield Tally("first_four_rate", None, states["first_fours"][games, seats], decided)
    yield Tally("void_rate", None, states["void_deals"], states["deal"])


def _locate(fields: dict[str, Any], masks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which turns count towards the habit, and the row and the column of each."""
    hand = fields["hand"]
    could_sort = (fields["can_pass"] | fields["can_draw"]) != 0
    counted = could_sort & (masks[:, LOOK] != 0) & (masks[:, TOUCH] == 0)
    pairs = (hand == 2).sum(axis=1)
    rows = np.where((hand >= 3).any(axis=1), _HANDS.index("three"), pairs)
    return counted, rows, band_of(fields["tick"], _TICKS)


_HABIT = Habit(
    title="Look rate",
    note="How often it looks when it could sort its cards and may not yet touch.",
    action=LOOK,
    rows=Axis("Hand", _HANDS),
    columns=bands("Tick", _TICKS),
    locate=_locate,
)

STATISTICS = Statistics(_HABIT, _FIGURES, _tallies)
