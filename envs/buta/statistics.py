"""What the arena measures in Buta no Shippo: the effect of turn order, and when agents flip."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pigpen.envs.statistics import Figure, Habit, Statistics, Tally, band_of, bands
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import CARDS

_FIGURES = {
    "turn_order_win_rate": Figure("Win rate", by="Turn order", only_without_decisions=True),
    "turn_order_cards": Figure(
        "Mean final count", by="Turn order", most=CARDS, only_without_decisions=True
    ),
}

_PILE_SIZES = (0, 1, 2, 3, 5, 8, 13)
_TAIL_SIZES = (1, 2, 3, 5, 10, 20, 30, 40)


def _tallies(states: np.ndarray, seats: np.ndarray, shares: np.ndarray) -> Iterator[Tally]:
    players = int(states["players"][0])
    order = (seats - states["first"]) % players
    cards = np.bitwise_count(states["hands"][np.arange(len(seats)), seats])
    for place in range(players):
        here = order == place
        yield Tally("turn_order_win_rate", str(place + 1), shares * here, here)
        yield Tally("turn_order_cards", str(place + 1), cards * here, here)


def _locate(fields: dict[str, Any], masks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return (
        masks.sum(axis=1) > 1,
        band_of(fields["pile_size"], _PILE_SIZES),
        band_of(fields["tail_size"], _TAIL_SIZES),
    )


_HABIT = Habit(
    title="Flip rate",
    note="How often it flips when it could play a card from its hand.",
    action=FLIP,
    rows=bands("Pile size", _PILE_SIZES),
    columns=bands("Tail size", _TAIL_SIZES),
    locate=_locate,
)

STATISTICS = Statistics(_HABIT, _FIGURES, _tallies)
