"""A comparison as tables, for a terminal and as the files of its folder."""

import json
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from pathlib import Path
from typing import Any, NamedTuple

from pigpen.arena.report.chart import CHART_FILES, save_chart
from pigpen.arena.report.curves import Band
from pigpen.arena.report.terminal import say, show_table
from pigpen.arena.report.wording import csv_text, faults, game_title, markdown_text, untrained_note
from pigpen.arena.results import AnyResult, check_folder, make_folder
from pigpen.core.files import write_atomically
from pigpen.core.markdown import markdown_table

RESULT = "comparison.json"
METHODS = "methods.csv"
PAIRS = "pairs.csv"
TABLE = "table.md"
# With more methods than this, the tables set only the best against the others.
_MOST_METHODS_PAIRED = 6


class _Table(NamedTuple):
    titles: list[str]
    rows: list[list[str]]
    name_columns: int  # how many of the first columns hold users' names


class _Style(NamedTuple):
    """How a figure is written."""

    factor: int
    digits: str  # a format specification
    unit: str = ""

    def write(self, value: float, interval: Sequence[float]) -> str:
        middle, low, high = (f"{self.factor * one:{self.digits}}" for one in (value, *interval))
        if interval[0] == interval[1]:
            return middle + self.unit
        return f"{middle}{self.unit} ({low} to {high})"


_WIN_RATE, _CHANCE = _Style(100, ".1f", "%"), _Style(100, ".0f", "%")
# A regret is a fraction of a point, so it needs more digits than a win rate.
_POINTS = _Style(100, ".3f")
_PLAIN = _Style(1, ",.5g")


def prepare_folder(folder: Path) -> None:
    """Make the folder, or refuse one in which a comparison would replace other files."""
    check_folder(folder, "comparison", RESULT, (METHODS, PAIRS, TABLE, *CHART_FILES))
    make_folder(folder)


def save(result: AnyResult, folder: Path) -> None:
    # The result goes first, because it is what marks the other files as a comparison's own.
    write_atomically(folder / RESULT, json.dumps(result, indent=2) + "\n")
    write_atomically(folder / METHODS, _csv(list(_method_records(result))))
    write_atomically(folder / PAIRS, csv_text(_pair_rows(result)))
    write_atomically(folder / TABLE, _markdown(result))
    plain_measure = None if result["is_share"] else result["title"]
    save_chart([Band(**band) for band in result["curves"]], folder, plain_measure)


def show_comparison(result: AnyResult) -> None:
    say(_caption(result), "bold")
    for table in _tables(result):
        show_table(table.titles, table.rows, left=range(table.name_columns))
    for note in _notes(result):
        say(note, "yellow")


def _markdown(result: AnyResult) -> str:
    parts = [markdown_text(_caption(result))]
    for titles, rows, names in _tables(result):
        escaped = [[*map(markdown_text, row[:names]), *row[names:]] for row in rows]
        parts.append(markdown_table(titles, escaped))
    parts += map(markdown_text, _notes(result))
    return "\n\n".join(parts) + "\n"


def _caption(result: AnyResult) -> str:
    title = result["title"]
    if result["lower_is_better"]:
        title += ", in points; lower is better" if result["is_share"] else "; lower is better"
    # A result has these keys only if Pigpen itself has measured an agent.
    unit = next((unit for unit in ("games", "positions") if unit in result), None)
    if unit is None:
        return f"{title}. With 95% intervals."
    return (
        f"{title}. {game_title(result)}, {result[unit]:,} {unit} for each agent, "
        "with 95% intervals."
    )


def _tables(result: AnyResult) -> Iterator[_Table]:
    style = _PLAIN
    if result["is_share"]:
        style = _POINTS if result["lower_is_better"] else _WIN_RATE
    yield _methods_table(result["methods"], style)
    if len(result["methods"]) > 1:
        yield _pairs_table(result, style)


def _methods_table(methods: Sequence[AnyResult], style: _Style) -> _Table:
    has_failures = any(method["failed_runs"] for method in methods)
    titles = ["Method", "Seeds", "Mean", "Interquartile mean"]
    if has_failures:
        titles.append("Failed runs")
    rows = []
    for method in methods:
        row = [
            method["name"],
            str(method["seeds"]) if method["seeds"] > 1 else "–",
            style.write(method["mean"], method["mean_ci"]),
            style.write(method["iqm"], method["iqm_ci"]),
        ]
        if has_failures:
            row.append(str(len(method["failed_runs"])))
        rows.append(row)
    return _Table(titles, rows, name_columns=1)


def _pairs_table(result: AnyResult, style: _Style) -> _Table:
    signed = _Style(style.factor, f"+z{style.digits}")
    best, *others = names = [method["name"] for method in result["methods"]]
    if len(names) <= _MOST_METHODS_PAIRED:
        pairs = list(combinations(names, 2))
    else:
        pairs = [(best, other) for other in others]
    rows = [
        [
            ours,
            theirs,
            signed.write(*_of_pair(result, "difference", ours, theirs)),
            _CHANCE.write(*_of_pair(result, "beats", ours, theirs)),
        ]
        for ours, theirs in pairs
    ]
    difference = "Difference, in points" if result["is_share"] else "Difference"
    titles = ["Method", "Compared with", difference, "Chance of improvement"]
    return _Table(titles, rows, name_columns=2)


def _of_pair(result: AnyResult, key: str, ours: str, theirs: str) -> tuple[float, list[float]]:
    """A figure of two methods, and its interval."""
    return result[key][ours][theirs], result[f"{key}_ci"][ours][theirs]


def _notes(result: AnyResult) -> Iterator[str]:
    for method in result["methods"]:
        name = method["name"]
        for run in method["failed_runs"]:
            yield f"{name} leaves out seed {run['seed']}, whose run failed: {run['problem']}"
        if method["illegal_actions"] or method["truncated"]:
            yield f"The agents of {name} had {faults(method)}."
    if result["untrained"]:
        yield untrained_note(result["untrained"])


def _method_records(result: AnyResult) -> Iterator[dict[str, Any]]:
    for method in result["methods"]:
        hashes = [agent["model_hash"] for agent in method["agents"] if agent["model_hash"]]
        yield {
            "method": method["name"],
            "measure": result["title"],
            "seeds": method["seeds"],
            "mean": method["mean"],
            "mean_low": method["mean_ci"][0],
            "mean_high": method["mean_ci"][1],
            "iqm": method["iqm"],
            "iqm_low": method["iqm_ci"][0],
            "iqm_high": method["iqm_ci"][1],
            "illegal_actions": method["illegal_actions"],
            "truncated": method["truncated"],
            "untrained": ", ".join(method["untrained"]),
            "env_id": result["env_id"],
            "failed_runs": len(method["failed_runs"]),
            "model_hashes": ", ".join(hashes),
        }


def _csv(records: Sequence[dict[str, Any]]) -> str:
    return csv_text([records[0].keys(), *(record.values() for record in records)])


def _pair_rows(result: AnyResult) -> Iterator[list[Any]]:
    differences = ["difference", "difference_low", "difference_high"]
    yield ["method", "other", *differences, "beats", "beats_low", "beats_high"]
    for ours, theirs in permutations(result["beats"], 2):
        difference, difference_ci = _of_pair(result, "difference", ours, theirs)
        beats, beats_ci = _of_pair(result, "beats", ours, theirs)
        yield [ours, theirs, difference, *difference_ci, beats, *beats_ci]
