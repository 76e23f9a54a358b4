"""What `pigpen solve` prints."""

from pigpen.arena.buta.exact.solve_result import SolveResult
from pigpen.arena.report.names import with_short_names
from pigpen.arena.report.terminal import say, say_untrained, show_table
from pigpen.arena.report.wording import game_title, percent, span
from pigpen.arena.results import Result
from pigpen.games.buta.options import ButaRules


def show_solution(solved: SolveResult) -> None:
    """Print the table's value, and how the agent did if there is one."""
    result: Result = with_short_names(solved)
    table = ButaRules.parse(result["table"])
    say(f"{game_title(result)}, {table.label()}: {result['positions']:,} positions")
    say(f"With perfect play the opener's share of the win is {_opening_share(result)}.")
    say("")
    say(f"{'Win rate':<16}{'opening':>10}{'second':>10}{'mean':>10}")
    _show_win_rates("perfect play", **result["value"])
    if "best_response" in result:
        _show_win_rates("best response", **result["best_response"])
        say("")
        say(
            f"The best response to {result['agent']!r} gains "
            f"{100 * result['exploitability']:.3f} points over the game's value."
        )
    if "agent" in result:
        _show_own_games(result)
    say_untrained(result)


def _opening_share(result: Result) -> str:
    if "value_fraction" in result:
        return f"exactly {result['value_fraction']}"
    error = 100 * result["rounding_error"]
    return f"{result['value']['first']:.3%}, with a rounding error of at most {error:.3f} points"


def _show_win_rates(label: str, first: float, second: float) -> None:
    say(f"{label:<16}{first:>10.3%}{second:>10.3%}{(first + second) / 2:>10.3%}")


def _show_own_games(result: Result) -> None:
    say("")
    say(
        f"In {result['games']:,} games against {result['vs']!r}, of which {result['truncated']:,} "
        f"were truncated, {result['agent']!r} wins {percent(result['win_rate'], 1)} "
        f"({span(result['win_rate_ci'], '.1%')}) and gives away "
        f"{100 * result['regret_per_game']:.2f} points of win rate a game."
    )
    rows = [_regret_row(_tail_sizes(*stage["tail"]), stage) for stage in result["stages"]]
    rows.append(_regret_row("The whole game", result))
    show_table(["Cards in the tail", "Decisions", "Points a game", "95% interval"], rows)


def _tail_sizes(most: int, fewest: int) -> str:
    return str(most) if most == fewest else f"{most} to {fewest}"


def _regret_row(title: str, part: Result) -> list[str]:
    points = 100 * part["regret_per_game"]
    interval = [100 * end for end in part["regret_per_game_ci"]]
    return [title, f"{part['decisions']:,}", f"{points:.2f}", span(interval, ".2f")]
