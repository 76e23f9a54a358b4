"""What the arena measures in Buta no Shippo: the effect of turn order, and when agents flip."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from pigpen.envs.statistics import Figure, Habit, Statistics, Tally, band_of, bands
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import CARDS

_PILE_SIZES = (0, 1, 2, 3, 5, 8, 13)
_TAIL_SIZES = (1, 2, 3, 5, 10, 20, 30, 40)


def _locate(fields: dict[str, Any], masks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    has_a_choice = masks.sum(axis=1) > 1
    rows = band_of(fields["pile_size"], _PILE_SIZES)
    columns = band_of(fields["tail_size"], _TAIL_SIZES)
    return has_a_choice, rows, columns


_FLIP_RATE = Habit(
    title="Flip rate",
    note="How often it flips when it could play a card from its hand.",
    action=FLIP,
    rows=bands("Pile size", _PILE_SIZES),
    columns=bands("Tail size", _TAIL_SIZES),
    locate=_locate,
)


def statistics_for(
    key: str, title: str, highest: int, scores_of: Callable[[np.ndarray], np.ndarray]
) -> Statistics:
    """The statistics of the game or a variant. `key` and `title` name the figure of mean scores.

    `scores_of` takes finished games, and gives each seat's score in each, up to `highest`.
    """

    def tallies(states: np.ndarray, seats: np.ndarray, shares: np.ndarray) -> Iterator[Tally]:
        players = int(states["players"][0])
        turn_order = (seats - states["first"]) % players
        scores = scores_of(states)[np.arange(len(seats)), seats]
        for position in range(players):
            here = turn_order == position
            yield Tally("turn_order_win_rate", str(position + 1), np.where(here, shares, 0), here)
            yield Tally(key, str(position + 1), np.where(here, scores, 0), here)

    figures = {
        "turn_order_win_rate": Figure("Win rate", by="Turn order", only_without_decisions=True),
        key: Figure(title, by="Turn order", most=highest, only_without_decisions=True),
    }
    return Statistics(_FLIP_RATE, figures, tallies)


STATISTICS = statistics_for(
    "turn_order_cards", "Mean final count", CARDS, lambda states: np.bitwise_count(states["hands"])
)
