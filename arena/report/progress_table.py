"""Reading a run's `progress.csv`, which a spreadsheet may have saved again in its own way."""

import csv
import io
import math
import re
from pathlib import Path
from typing import NamedTuple

from pigpen.core.errors import InputError, brief
from pigpen.core.files import read_text

STEPS = "steps"
_MAX_BYTES = 2**26
_DELIMITERS = ",;\t"
# Such as 1,024 or 1 024. Steps are whole numbers, so a point before three digits groups them too.
_GROUPED_DIGITS = re.compile(r"\d{1,3}(?:[,.'’\s]\d{3})+")


class Row(NamedTuple):
    """A row of the table. `cells` has those that are not blank, by the titles of their columns."""

    line: int
    steps: float
    cells: dict[str, str]

    def number(self, column: str) -> float | None:
        """The cell's value, or `None` if the figure was not measured in this row."""
        text = self.cells.get(column)
        if text is None:
            return None
        # No figure that is drawn reaches a thousand, so a comma is a decimal one.
        digits = text.removesuffix("%").replace(",", ".").replace("−", "-")
        try:
            value = float(digits)
        except ValueError:
            raise InputError(
                f"line {self.line} has {brief(text)} under {brief(column)}, which is not a number"
            ) from None
        if not math.isfinite(value):
            return None
        return value / 100 if text.endswith("%") else value


def read_rows(path: Path) -> list[Row]:
    """Every row that is not blank. Raises `InputError` rather than leave one out."""
    text = read_text(path, _MAX_BYTES).lstrip("\n")
    delimiter = max(_DELIMITERS, key=text.partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} is not CSV: {error}") from None
    lines = [(number, cells) for number, cells in lines if any(cells)]
    if len(lines) < 2:
        raise InputError("it has no rows")
    (_, first_line), *body = lines
    titles = [_usual_spelling(title) for title in first_line]
    if STEPS not in titles or not any("win_rate" in title for title in titles):
        raise InputError("it must begin with a line of titles, among them 'steps' and 'win_rate'")
    return [_row(number, titles, cells) for number, cells in body]


def _usual_spelling(title: str) -> str:
    """`Win Rate` is `win_rate`. What follows a second slash is an opponent's name, and stays."""
    parts = title.split("/", 2)
    words = [re.sub(r"[\s-]+", "_", part.lower()) for part in parts[:2]]
    return "/".join([*words, *parts[2:]])


def _row(line: int, titles: list[str], cells: list[str]) -> Row:
    if len(cells) > len(titles):
        raise InputError(
            f"line {line} has {len(cells)} cells under {len(titles)} titles; a number with a comma "
            "in it needs quotes"
        )
    by_title = {title: cell for title, cell in zip(titles, cells, strict=False) if cell}
    text = by_title.get(STEPS, "")
    try:
        steps = float(re.sub(r"\D", "", text) if _GROUPED_DIGITS.fullmatch(text) else text)
    except ValueError:
        steps = math.nan
    if not (steps >= 0 and steps.is_integer()):
        raise InputError(f"line {line} has {brief(text)} under {STEPS!r}, which is not a count")
    return Row(line, steps, by_title)
