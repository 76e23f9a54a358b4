"""The leaderboard's Markdown page. Each suite has a section between two marker comments."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pigpen.agents.catalog import built_in_cpus
from pigpen.arena.leaderboard.entries import Entry, EntryFolder
from pigpen.arena.report.names import ELLIPSIS, short_names
from pigpen.arena.report.wording import markdown_text, untrained_note
from pigpen.arena.suites import Suite
from pigpen.core.files import read_text
from pigpen.core.markdown import MAX_PAGE_BYTES, markdown_table, markers, with_section
from pigpen.envs.registry import get_game

_AGENT, _MODEL = "Agent", "Model"
_DIGITS_SHOWN = 8
_UNSTORED_NOTE = "These rows come from an earlier page, and have no stored result:"
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")
_RULER_CELL = re.compile(":?-+:?")


class _Row(NamedTuple):
    """A row that the page already has, with the titles of its table."""

    titles: tuple[str, ...]
    cells: tuple[str, ...]


def read_page(page: Path, suites: Sequence[Suite]) -> str:
    """The page's text, with an empty section at its end for each suite that it lacks."""
    text = read_text(page, MAX_PAGE_BYTES) if page.exists() else "# Leaderboard\n"
    for suite in suites:
        start, end = markers(suite.name)
        if start not in text and end not in text:
            text += f"\n## {suite.name}\n\n{start}\n{end}\n"
        with_section(text, suite.name, "", page)  # It raises if the markers are damaged.
    return text


def with_entries(text: str, suite: Suite, folder: EntryFolder, page: Path) -> str:
    """`text` with the suite's section made anew. A row that no entry stands for is kept below."""
    start, end = markers(suite.name)
    earlier_rows = _rows(text.partition(start)[2].partition(end)[0])
    unstored = [
        row for row in earlier_rows if not any(_stands_for(one, row) for one in folder.entries)
    ]
    parts = list(_ranking(suite, folder.listed()))
    if unstored:
        parts += [_UNSTORED_NOTE, *_tables(unstored)]
    return with_section(text, suite.name, "\n\n".join(parts), page)


def _ranking(suite: Suite, entries: Sequence[Entry]) -> Iterator[str]:
    """The table, with the best agent first, and the notes below it."""
    if not entries:
        return
    key, _, lower_is_better = suite.measure
    ranked = sorted(entries, key=lambda entry: entry.name)
    ranked.sort(key=lambda entry: entry.result[key], reverse=not lower_is_better)
    short = short_names(entry.name for entry in ranked)
    shown = {entry.name: markdown_text(short.get(entry.name, entry.name)) for entry in ranked}
    rows = [
        [shown[entry.name], entry.result["memory"], *entry.cells.values(), _model_cell(entry)]
        for entry in ranked
    ]
    yield markdown_table([_AGENT, "Memory", *ranked[0].cells, _MODEL], rows)

    amount = f"{suite.work.amount:,} {suite.work.unit}"
    notes = [f"{amount} of `{get_game(suite.game).id}` for each agent.", suite.summary]
    untrained = [shown[entry.name] for entry in ranked if entry.name in entry.result["untrained"]]
    if untrained:
        notes.append(untrained_note(list(dict.fromkeys(untrained))))
    yield " ".join(notes)


def _model_cell(entry: Entry) -> str:
    return f"`{entry.model_hash[:_DIGITS_SHOWN]}`" if entry.model_hash else "–"


def _stands_for(entry: Entry, row: _Row) -> bool:
    """Whether the entry's own row takes the place of this one."""
    cells = dict(zip(row.titles, row.cells, strict=False))
    row_name, name = cells.get(_AGENT, ""), markdown_text(entry.name)
    _, ellipsis, ending = row_name.partition(ELLIPSIS)
    has_its_name = row_name == name or (bool(ellipsis) and name.endswith(ending))
    has_its_figures = cells.items() >= entry.cells.items()
    has_its_hash = entry.model_hash is not None and cells.get(_MODEL) == _model_cell(entry)
    if has_its_name:
        return entry.is_built_in or has_its_hash or has_its_figures
    # One model may have had another name, as a champion has beside its frozen copy.
    names_a_cpu = row_name in built_in_cpus(get_game(entry.suite.game))
    return has_its_figures and (has_its_hash or (names_a_cpu and entry.is_built_in))


def _rows(section: str) -> Iterator[_Row]:
    """The rows of every table in a section. An editor may have padded their cells."""
    titles = None
    for line in map(str.strip, section.splitlines()):
        if not line.startswith("|"):
            titles = None
            continue
        inner = line.removeprefix("|").removesuffix("|")
        cells = tuple(cell.strip() for cell in _BETWEEN_CELLS.split(inner))
        if titles is None:
            titles = cells
        elif not all(_RULER_CELL.fullmatch(cell) for cell in cells):
            yield _Row(titles, cells)


def _tables(rows: Sequence[_Row]) -> Iterator[str]:
    """The rows as they were, in a table for each set of titles."""
    for titles in dict.fromkeys(row.titles for row in rows):
        yield markdown_table(titles, [row.cells for row in rows if row.titles == titles])
