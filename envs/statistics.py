"""The terms in which a game tells the arena what to measure, beside the win rate."""

from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np


class Figure(NamedTuple):
    title: str
    # What the keys mean, for a figure that has several values.
    by: str | None = None
    # A figure is a share, unless it is a mean of counts that reach up to this.
    most: int = 1
    # Whether it is worth showing only where nobody decides anything.
    only_without_decisions: bool = False


class Tally(NamedTuple):
    """One value of a figure is `hits.sum() / trials.sum()`. Both have an entry for each game."""

    figure: str
    key: str | None
    hits: np.ndarray
    trials: np.ndarray


class Axis(NamedTuple):
    title: str
    labels: tuple[str, ...]


class Habit(NamedTuple):
    """How often an agent takes `action` when it has the choice, over a grid of situations."""

    title: str
    note: str
    action: int
    rows: Axis
    columns: Axis
    # From the fields of observations, and their masks: whether each counts, its row, its column.
    locate: Callable[[dict[str, Any], np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]


class Statistics(NamedTuple):
    habit: Habit
    figures: Mapping[str, Figure] = {}
    # From finished games, and for each a seat and its share of the win: that seat's tallies.
    tallies: Callable[[np.ndarray, np.ndarray, np.ndarray], Iterable[Tally]] = lambda *_: ()


def bands(title: str, starts: tuple[int, ...]) -> Axis:
    """An axis of whole numbers, in bands that begin at `starts`."""
    closed = [
        str(start) if after == start + 1 else f"{start}–{after - 1}"
        for start, after in pairwise(starts)
    ]
    return Axis(title, (*closed, f"{starts[-1]}+"))


def band_of(values: np.ndarray, starts: tuple[int, ...]) -> np.ndarray:
    return np.searchsorted(starts[1:], values, side="right")
