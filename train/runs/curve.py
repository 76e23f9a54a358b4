"""The picture of one run's learning curve."""

from collections.abc import Iterator

from pigpen.arena.report.chart import figure_of, picture
from pigpen.arena.report.curves import EXPLOITABILITY, REGRET, WIN_RATE, Band
from pigpen.train.algos.base import Row

# The title of each panel of win rates, by the start of its columns' names.
_WIN_RATES = {WIN_RATE: "Win rate on fixed deals", "win_rate/": "Win rate in training games"}


def learning_curve(history: list[Row]) -> bytes | None:
    """A PNG with a panel for each kind of figure, or `None` if no game has ended yet."""
    bands = [band for band in _bands(history) if band.steps]
    if not bands:
        return None
    has_intervals = any(band.min != band.max for band in bands)
    return picture(figure_of(bands, "Shaded: 95% intervals" if has_intervals else ""), "png")


def _bands(history: list[Row]) -> Iterator[Band]:
    columns = dict.fromkeys(name for row in history for name in row)
    interval_ends = {name + end for name in columns for end in ("_low", "_high")}
    for prefix, title in _WIN_RATES.items():
        for column in columns:
            if column.startswith(prefix) and column not in interval_ends:
                yield _band(history, column, "against " + column.removeprefix(prefix), title)
    yield _band(history, REGRET, "regret", "Regret a game")
    yield _band(history, EXPLOITABILITY, "exploitability", "Exploitability")


def _band(history: list[Row], column: str, label: str, title: str) -> Band:
    rows = [row for row in history if row.get(column) is not None]
    # A figure without an interval gets a band of no width.
    low, high = f"{column}_low", f"{column}_high"
    return Band(
        method=label,
        measure=title,
        seeds=1,
        steps=[row["steps"] for row in rows],
        mean=[row[column] for row in rows],
        min=[row[low if low in row else column] for row in rows],
        max=[row[high if high in row else column] for row in rows],
    )
