"""The arena's results as tables for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pigpen.arena.wording import opponents, percent, printable, span
from pigpen.catalog import get_game
from pigpen.envs.game import Game

Result = dict[str, Any]
_UNLIMITED_WIDTH = 10_000


def show_bench(result: Result) -> None:
    game = get_game(result["game"])
    sides = [result, *([result["compare"]] if "compare" in result else [])]
    _say(f"{result['agent']} against {opponents(result['vs'])}", "bold")
    _say(f"{game.title}, {result['table']}; a fair share is {percent(result['fair_share'], 1)}")
    _say(
        f"{result['games']:,} games: every seat of {result['deals']:,} deals, seed {result['seed']}"
    )
    columns = [{title: cells for title, *cells in _bench_rows(game, side)} for side in sides]
    rows = [
        [title, *(cell for column in columns for cell in column.get(title, ("–", "")))]
        for title in columns[0]
    ]
    names = [side["agent"] for side in sides] if len(sides) > 1 else ["Value"]
    _table(["", *(title for name in names for title in (name, "95% interval"))], rows)
    if "compare" in result:
        _say_difference(result)


def _bench_rows(game: Game, result: Result) -> Iterator[tuple[str, str, str]]:
    has_decisions = game.table.parse(result["rules"]).why_no_decisions() is None
    yield "Win rate", percent(result["win_rate"]), span(result["win_rate_ci"])
    for name, figure in game.part("statistics").FIGURES.items():
        if figure.only_without_decisions and has_decisions:
            continue
        style = ".2%" if figure.most == 1 else ".2f"
        values, intervals = result[name], result[f"{name}_ci"]
        if not figure.by:
            yield figure.title, percent(values), span(intervals)
            continue
        for key, value in values.items():
            title = f"{figure.title}, {figure.by.lower()} {key}"
            yield title, f"{value:{style}}", span(intervals[key], style)
    yield "Illegal actions", f"{result['illegal_actions']:,}", ""
    yield "Illegal actions of opponents", f"{result['opponent_illegal_actions']:,}", ""
    yield "Truncated games", f"{result['truncated']:,}", ""


def _say_difference(result: Result) -> None:
    low, high = result["difference_ci"]
    first, second = result["agent"], result["compare"]["agent"]
    better = first if low > 0 else second if high < 0 else None
    _say(
        f"{first} minus {second}, on the same deals: {100 * result['difference']:+.2f} points "
        f"({100 * low:+.2f} to {100 * high:+.2f}). "
        + (f"{better} is better." if better else "These games do not tell them apart.")
    )


def _say(line: str, style: str = "") -> None:
    Console().print(Text(printable(line), style), soft_wrap=True)


def _table(
    titles: Sequence[str], rows: Iterable[Sequence[str]], left: Sequence[int] = (0,)
) -> None:
    """The columns in `left` hold words, and the others figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, title in enumerate(titles):
        justify: Any = "left" if index in left else "right"
        table.add_column(Text(printable(title)), justify=justify, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=_UNLIMITED_WIDTH)).print(table)
