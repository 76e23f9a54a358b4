"""The arena's results as tables for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from pigpen.arena.report import wording
from pigpen.arena.report.names import with_short_names
from pigpen.arena.report.wording import (
    game_title,
    opponents,
    percent,
    plural,
    points,
    span,
    which_is_better,
)
from pigpen.arena.results import AnyResult
from pigpen.core.text import printable
from pigpen.envs.registry import get_game
from pigpen.envs.spec import GameSpec

UNTRAINED_MARK = "*"
_UNLIMITED_WIDTH = 10_000
_MOST_CYCLES = 5


class _Figure(NamedTuple):
    """The two cells that show a figure."""

    value: str = "–"
    interval: str = ""


def show_bench(result: AnyResult) -> None:
    result = with_short_names(result)
    game, sides = get_game(result["game"]), sides_of(result)
    say(f"{result['agent']} against {opponents(result['vs'])}", "bold")
    say(f"{game_title(result)}, {result['table']}; a fair share is {result['fair_share']:.1%}")
    say(
        f"{result['games']:,} games: every seat of {result['deals']:,} deals, seed {result['seed']}"
    )
    figures_by_side = [_bench_figures(game, side) for side in sides]
    rows = []
    for title in figures_by_side[0]:
        row = [title]
        for figures in figures_by_side:
            row += figures.get(title, _Figure())
        rows.append(row)
    show_table(["", *_side_titles(sides, "Value")], rows)
    say_difference(result)
    say_untrained(result)


def show_suite(result: AnyResult) -> None:
    result = with_short_names(result)
    sides = sides_of(result)
    say(f"{result['agent']} on {result['suite']}", "bold")
    say(f"{game_title(result)}: {result['games']:,} games in {len(result['matchups'])} matchups")
    rows = []
    for matchups in zip(*(side["matchups"] for side in sides), strict=True):
        opponent, fair = matchups[0]["vs"][0], percent(matchups[0]["fair_share"], 1)
        rows.append([table_label(matchups), opponent, fair, *_win_rates(matchups)])
    fair = percent(result["fair_share"], 1)
    for totals in zip(*(side["opponents"] for side in sides), strict=True):
        rows.append(["All tables", totals[0]["vs"], fair, *_win_rates(totals)])
    rows.append(["Score", "", fair, *_win_rates(sides)])
    show_table(["Table", "Against", "Fair", *_side_titles(sides, "Win rate")], rows, left=(0, 1))
    for side in sides:
        say(f"{side['agent']} scores {percent(side['score'], 1)}, with {wording.faults(side)}.")
    say_difference(result)
    say_untrained(result, mark=f"{UNTRAINED_MARK} ")


def show_tournament(result: AnyResult) -> None:
    result = with_short_names(result)
    for table in result["tables"]:
        _show_matrix(table, [agent["agent"] for agent in result["agents"]])
    _show_ratings(result)
    games = f"{result['games']:,} games of {game_title(result)}"
    say(f"{games}, seed {result['seed']}, with {wording.faults(result)}.")
    say_untrained(result)


def sides_of(result: AnyResult) -> list[AnyResult]:
    """The figures of the result's agent, and those of the second agent if two were compared."""
    return [result, result["compare"]] if "compare" in result else [result]


def table_label(matchups: Sequence[AnyResult]) -> str:
    """The table of these matchups, with a mark if an agent in one was trained for other tables."""
    label = str(matchups[0]["table"])
    if any(matchup["untrained"] for matchup in matchups):
        return f"{label} {UNTRAINED_MARK}"
    return label


def say_untrained(result: AnyResult, mark: str = "") -> None:
    if result["untrained"]:
        say(mark + wording.untrained_note(result["untrained"]), "yellow")


def say_difference(result: AnyResult) -> None:
    if "compare" not in result:
        return
    low, high = result["difference_ci"]
    first, second = result["agent"], result["compare"]["agent"]
    verdict = which_is_better(result, "games", lower_is_better=False)
    say(
        f"{first} minus {second}, on the same deals: {100 * result['difference']:+.2f} points "
        f"({100 * low:+.2f} to {100 * high:+.2f}). {verdict}"
    )


def say(line: str, style: str = "") -> None:
    """Print a line that may hold users' text. Nothing in it is taken for markup."""
    Console().print(Text(printable(line), style), soft_wrap=True)


def show_table(
    titles: Sequence[str], rows: Iterable[Sequence[str]], left: Sequence[int] = (0,)
) -> None:
    """The columns in `left` hold words, and the others figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, title in enumerate(titles):
        justify: JustifyMethod = "left" if index in left else "right"
        table.add_column(Text(printable(title)), justify=justify, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    if not console.is_terminal:  # In a file or a pipe, each row stays on one line.
        console = Console(width=_UNLIMITED_WIDTH)
    console.print(table)


def _show_ratings(result: AnyResult) -> None:
    void_rates = wording.void_rates_by_agent(result)
    titles = ["Agent", "Memory", "Rating", "95% interval", "Worst matchup", "Illegal"]
    if void_rates:
        titles.append("Void deals")
    rows = []
    for agent in result["agents"]:
        row = [
            agent["agent"],
            agent["memory"],
            points(agent["rating"]),
            wording.rating_span(agent, result["anchor"]),
            wording.worst_matchup(agent, name_table=len(result["tables"]) > 1),
            f"{agent['illegal_actions']:,}",
        ]
        if void_rates:
            row.append(percent(void_rates[agent["agent"]], 1))
        rows.append(row)
    say(f"Ratings, with {result['anchor']} at 0", "bold")
    show_table(titles, rows, left=(0, 1, 4))
    if void_rates:
        say(wording.VOID_NOTE)


def _show_matrix(table: AnyResult, names: Sequence[str]) -> None:
    if not table["matchups"]:
        return
    say(table["table"], "bold")
    say(
        "Win rate of the row against copies of the column, with its 95% interval; "
        f"a fair share is {percent(table['fair_share'], 1)}"
    )
    cells = {(one["agent"], one["vs"]): _matrix_cell(one) for one in table["matchups"]}
    mixed = {one["agent"]: _matrix_cell(one) for one in table["mixed"]["agents"]}
    rows = [
        [name, *(cells.get((name, other), "·") for other in names), mixed.get(name, "–")]
        for name in names
    ]
    show_table(["", *names, "Mixed games"], rows)
    if cycles := table["cycles"]:
        say(f"{plural(len(cycles), 'cycle')} measured. {wording.CYCLE_NOTE}")
        for cycle in cycles[:_MOST_CYCLES]:
            say(f"  {wording.cycle(cycle)}")
        say("  and more in the report" if len(cycles) > _MOST_CYCLES else "")


def _matrix_cell(matchup: AnyResult) -> str:
    return f"{percent(matchup['win_rate'], 1)} ({wording.short_span(matchup['win_rate_ci'])})"


def _side_titles(sides: Sequence[AnyResult], title_if_alone: str) -> list[str]:
    names = [side["agent"] for side in sides] if len(sides) > 1 else [title_if_alone]
    return [title for name in names for title in (name, "95% interval")]


def _win_rates(sides: Iterable[AnyResult]) -> Iterator[str]:
    for side in sides:
        yield percent(side["win_rate"], 1)
        yield span(side["win_rate_ci"], ".1%")


def _bench_figures(game: GameSpec, result: AnyResult) -> dict[str, _Figure]:
    """What is shown of one agent, by the title of its row."""
    has_decisions = game.rules.parse(result["rules"]).why_no_decisions() is None
    shown = {"Win rate": _Figure(percent(result["win_rate"]), span(result["win_rate_ci"]))}
    for name, figure in game.statistics.figures.items():
        if figure.only_without_decisions and has_decisions:
            continue
        values, intervals = result[name], result[f"{name}_ci"]
        if not figure.by:
            shown[figure.title] = _Figure(percent(values), span(intervals))
            continue
        style = ".2%" if figure.most == 1 else ".2f"
        for key, value in values.items():
            title = f"{figure.title}, {figure.by.lower()} {key}"
            shown[title] = _Figure(f"{value:{style}}", span(intervals[key], style))
    return shown | {
        "Illegal actions": _Figure(f"{result['illegal_actions']:,}"),
        "Illegal actions of opponents": _Figure(f"{result['opponent_illegal_actions']:,}"),
        "Truncated games": _Figure(f"{result['truncated']:,}"),
    }
