"""Learning curves: those that a run has logged, and a method's band over its seeds."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from pigpen.agents.loader import RUN_EXPORT
from pigpen.arena.report.progress_table import Row, read_rows
from pigpen.arena.report.wording import opponents
from pigpen.core.errors import InputError
from pigpen.core.files import PathLike

MOST_POINTS = 200
# These are columns of a run's log.
WIN_RATE = "evaluation/win_rate/"  # The opponent's name follows.
REGRET = "evaluation/regret"
EXPLOITABILITY = "evaluation/exploitability"
TABLE = "evaluation/table"
REWARD = "mean_reward"
_TITLES = {
    REGRET: "Regret a game, {table}",
    EXPLOITABILITY: "Exploitability, {table}",
    "win_rate": "Win rate in training games",
    REWARD: "Mean reward in training games",
}
_UNKNOWN_TABLE = "at its own table"
_log = logging.getLogger("pigpen")

Curve = list[list[float]]  # [steps, value] pairs, in order
Curves = Mapping[str, Curve]  # one seed's curves, by the title of what they measure


class Band(NamedTuple):
    """A line with a shaded range: usually the mean of a method's seeds, and their extremes.

    Without `steps` it is a final score, and the other lists have one entry.
    """

    method: str
    measure: str
    seeds: int
    steps: list[float]
    mean: list[float]
    min: list[float]
    max: list[float]

    @classmethod
    def of(cls, method: str, measure: str, curves: Sequence[Curve]) -> Self:
        """Over the steps that all curves span. Between its points a curve is taken as straight."""
        arrays = [np.transpose(curve) for curve in curves]
        first = max(steps[0] for steps, _ in arrays)
        last = min(steps[-1] for steps, _ in arrays)
        all_steps = {steps for curve in curves for steps, _ in curve}
        shared = _thinned(sorted(steps for steps in all_steps if first <= steps <= last))
        by_seed = np.array([np.interp(shared, steps, values) for steps, values in arrays])
        return cls(method, measure, len(curves), shared, *_mean_and_range(by_seed))

    @classmethod
    def final(cls, method: str, measure: str, scores: Sequence[float]) -> Self:
        by_seed = np.reshape(scores, (-1, 1))
        return cls(method, measure, len(scores), [], *_mean_and_range(by_seed))


class _Log(NamedTuple):
    curves: dict[str, Curve]  # by column, with the evaluations first
    table: str  # where the run was evaluated


def bands_of(
    method: str, measure: str, scores: Sequence[float], curves: Sequence[Curves]
) -> Iterator[Band]:
    """A method's curve of `measure`, or else its final `scores` and the most similar curve."""

    def likeness(title: str) -> tuple[bool, int]:
        # A title names the figure, then the opponent and then the table.
        return title == measure, len(commonprefix([title, measure]))  # noqa: RUF071

    shared = [title for title in curves[0] if all(title in seed for seed in curves)]
    shared.sort(key=likeness, reverse=True)
    bands = (Band.of(method, title, [seed[title] for seed in curves]) for title in shared)
    band = next((one for one in bands if one.steps), None)
    if band is None or band.measure != measure:
        yield Band.final(method, measure, scores)
    if band is not None:
        yield band
    elif any(curves):
        _log.warning("%s gets no learning curve, because its seeds have none in common.", method)


def win_rate_title(vs: Sequence[str], table: str) -> str:
    against = vs[0] if len(set(vs)) == 1 else opponents(vs)
    return f"Win rate against {against}, {table}"


def title_of(column: str, table: str = _UNKNOWN_TABLE) -> str:
    """What a column of `read_curves` measures, in a run that was evaluated at `table`."""
    if column.startswith(WIN_RATE):
        return win_rate_title([column.removeprefix(WIN_RATE)], table)
    return _TITLES[column].format(table=table)


def logged_curves(run: PathLike) -> Curves:
    """A run's curves by their titles. The reward is left out, because it is not a share."""
    log = _read_log(run)
    return {
        title_of(column, log.table): curve
        for column, curve in log.curves.items()
        if column != REWARD
    }


def read_curves(run: PathLike) -> dict[str, Curve]:
    """A run's curves by column, with its evaluations first."""
    return _read_log(run).curves


def _read_log(run: PathLike) -> _Log:
    """A log that cannot be read whole costs a warning and its curves, but not the result."""
    folder = Path(run).expanduser()
    path = (folder.parent if folder.name == RUN_EXPORT else folder) / "progress.csv"
    try:
        rows = read_rows(path) if path.is_file() else []
        curves = {column: _curve(rows, column) for column in _columns_to_draw(rows)}
    except InputError as error:
        _log.warning("Leaving out the curves of %s: %s", path, error)
        return _Log({}, _UNKNOWN_TABLE)
    table = next((row.cells[TABLE] for row in rows if TABLE in row.cells), _UNKNOWN_TABLE)
    return _Log({column: curve for column, curve in curves.items() if curve}, table)


def _columns_to_draw(rows: Sequence[Row]) -> list[str]:
    columns = dict.fromkeys(column for row in rows for column in row.cells)
    interval_ends = {column + end for column in columns for end in ("_low", "_high")}
    evaluations = [one for one in columns if one.startswith(WIN_RATE) and one not in interval_ends]
    return [*evaluations, *_TITLES]


def _curve(rows: Sequence[Row], column: str) -> Curve:
    points = {}
    for row in rows:
        value = row.number(column)
        if value is None:
            continue
        if "win_rate" in column and not 0 <= value <= 1:
            raise InputError(f"line {row.line} has a win rate of {value:g}, and not from 0 to 1")
        points[row.steps] = value
    return [[steps, points[steps]] for steps in _thinned(sorted(points))]


def _thinned(steps: list[float]) -> list[float]:
    """At most `MOST_POINTS` of them, evenly spaced, and ending with the last."""
    stride = max(math.ceil(len(steps) / MOST_POINTS), 1)
    return steps[(len(steps) - 1) % stride :: stride]


def _mean_and_range(by_seed: np.ndarray) -> list[list[float]]:
    return [summary(by_seed, axis=0).tolist() for summary in (np.mean, np.min, np.max)]
