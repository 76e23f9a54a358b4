"""The terms in which a game tells the arena what to measure, beside the win rate."""

from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np


class Figure(NamedTuple):
    """A rate that the arena reports for a game, with its interval.

    Attributes:
        title: Its heading in reports.
        by: For a figure with several values, what their keys mean, such as "Turn order".
        most: The highest value. It is 1 for a share, and more for a mean of counts.
        only_without_decisions: Whether to show it only at tables where nobody decides anything.
    """

    title: str
    by: str | None = None
    most: int = 1
    only_without_decisions: bool = False


class Tally(NamedTuple):
    """The counts for one value of a figure, which is `hits.sum() / trials.sum()`.

    Attributes:
        figure: The figure's name in `Statistics.figures`.
        key: Which of the figure's values this is, or `None` if it has only one.
        hits: The numerator, with an entry for each game.
        trials: The denominator, with an entry for each game.
    """

    figure: str
    key: str | None
    hits: np.ndarray
    trials: np.ndarray


class Axis(NamedTuple):
    """The rows or the columns of a habit's grid.

    Attributes:
        title: What differs between them, such as "Pile size".
        labels: A label for each.
    """

    title: str
    labels: tuple[str, ...]


class Habit(NamedTuple):
    """How often an agent takes one action, over a grid of situations. Reports draw it.

    Attributes:
        title: Its heading in reports.
        note: A sentence that says what is counted.
        action: The action.
        rows: The grid's rows.
        columns: The grid's columns.
        locate: Takes the fields of a batch of observations at the lowest memory level, and their
            masks. It returns three arrays: whether each turn counts, its row, and its column.
    """

    title: str
    note: str
    action: int
    rows: Axis
    columns: Axis
    locate: Callable[[dict[str, Any], np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]


class Statistics(NamedTuple):
    """What the arena measures in a game, beside the win rate.

    Attributes:
        habit: The habit that tournaments record for each agent.
        figures: The game's own figures, by their keys in results.
        tallies: Takes an array of finished games, the measured seat in each, and that seat's share
            of the win. It yields a `Tally` for each value of each figure.
    """

    habit: Habit
    figures: Mapping[str, Figure] = {}
    tallies: Callable[[np.ndarray, np.ndarray, np.ndarray], Iterable[Tally]] = lambda *_: ()


def bands(title: str, starts: tuple[int, ...]) -> Axis:
    """An axis of whole numbers, in bands that begin at `starts`."""
    closed = [
        str(start) if after == start + 1 else f"{start}–{after - 1}"
        for start, after in pairwise(starts)
    ]
    return Axis(title, (*closed, f"{starts[-1]}+"))


def band_of(values: np.ndarray, starts: tuple[int, ...]) -> np.ndarray:
    """The index of each value's band, on the axis that `bands` makes from `starts`."""
    return np.searchsorted(starts[1:], values, side="right")
