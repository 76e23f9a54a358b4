"""Figures and users' names as text, the same in every kind of output."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pigpen.arena.stats.scorecard import void_rate
from pigpen.core.text import printable
from pigpen.envs.registry import get_game
from pigpen.envs.spec import NAMESPACE

CYCLE_NOTE = "Each agent wins more than a fair share against copies of the next."
VOID_NOTE = "Void deals cost nobody anything, so stalling can pay."
_FORMULA_STARTS = ("=", "+", "-", "@")
_MARKUP = re.compile(r"([\\`*_\[\]<>|&~$])")


def percent(share: float | None, digits: int = 2) -> str:
    return "–" if share is None else f"{share:.{digits}%}"


def span(interval: Sequence[float] | None, style: str = ".2%") -> str:
    return "" if interval is None else f"{interval[0]:{style}} to {interval[1]:{style}}"


def short_span(interval: Sequence[float]) -> str:
    """Both ends in percent. Near 0 or 1 an interval is lopsided, so a ± would pass the limit."""
    return f"{100 * interval[0]:.1f}–{100 * interval[1]:.1f}"


def opponents(names: Sequence[str]) -> str:
    """Such as `3 × safe`, or `safe, tips, safe`."""
    if len(names) > 1 and len(set(names)) == 1:
        return f"{len(names)} × {names[0]}"
    return ", ".join(names)


def game_title(result: Mapping[str, Any]) -> str:
    return f"{get_game(result['game']).title} ({result['env_id'].removeprefix(NAMESPACE)})"


def untrained_note(names: Sequence[str]) -> str:
    return f"Trained for other tables, and so perhaps weaker here: {', '.join(names)}."


def markdown_text(text: str) -> str:
    """`text` as Markdown that shows just those characters, also inside a table's cell."""
    return _MARKUP.sub(r"\\\1", printable(text))


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows)
    return file.getvalue()


def _csv_cell(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text


def worst_matchup(agent: Mapping[str, Any], name_table: bool) -> str:
    if not (worst := agent["worst_matchup"]):
        return "–"
    where = f" ({worst['table']}; fair share {worst['fair_share']:.1%})" if name_table else ""
    return f"{worst['win_rate']:.1%} against {worst['vs']}{where}"


def cycle(names: Sequence[str]) -> str:
    return " → ".join([*names, names[0]])


def points(rating: float) -> str:
    return f"{round(rating):+}" if round(rating) else "0"


def rating_span(agent: Mapping[str, Any], anchor: str) -> str:
    if agent["agent"] == anchor:
        return "anchor"
    low, high = agent["rating_ci"]
    return f"{points(low)} to {points(high)}"


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def faults(result: Mapping[str, Any]) -> str:
    """Such as `1 illegal action and 0 truncated games`."""
    illegal, truncated = result["illegal_actions"], result["truncated"]
    return f"{plural(illegal, 'illegal action')} and {plural(truncated, 'truncated game')}"


def which_is_better(result: Mapping[str, Any], samples: str, *, lower_is_better: bool) -> str:
    """The verdict on an agent and the one in `compare`. `samples` names what was measured."""
    first, second = result["agent"], result["compare"]["agent"]
    low, high = result["difference_ci"]
    if low > 0:
        higher, lower = first, second
    elif high < 0:
        higher, lower = second, first
    else:
        return f"These {samples} do not tell them apart."
    return f"{lower if lower_is_better else higher} is better."


def void_rates_by_agent(tournament: Mapping[str, Any]) -> dict[str, float | None]:
    """Each agent's share of void deals in its matchups. It is empty where the rules void none."""
    rows = [table | one for table in tournament["tables"] for one in table["matchups"]]
    names = [agent["agent"] for agent in tournament["agents"]]
    rates = {name: void_rate([row for row in rows if row["agent"] == name]) for name in names}
    return {} if all(rate is None for rate in rates.values()) else rates
