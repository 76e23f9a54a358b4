"""The results of the suites against perfect play, as tables for a terminal."""

from collections.abc import Sequence

from pigpen.arena.report.names import with_short_names
from pigpen.arena.report.terminal import (
    UNTRAINED_MARK,
    say,
    say_difference,
    say_untrained,
    show_table,
    sides_of,
    table_label,
)
from pigpen.arena.report.wording import faults, game_title, percent, plural, span, which_is_better
from pigpen.arena.results import AnyResult
from pigpen.games.buta.options import ButaRules


def show_memory_suite(result: AnyResult) -> None:
    result = with_short_names(result)
    for side in sides_of(result):
        say(f"{side['agent']} on {result['suite']}", "bold")
        say(f"{game_title(result)}: {side['games']:,} games against perfect, and 50% is the limit")
        say("Regret is the win rate that its moves give away in a game, in points.")
        rows = [_memory_row(table_label([deck]), deck) for deck in side["matchups"]]
        rows.append(_memory_row("All decks", side))
        show_table(["Table", "Win rate", "95% interval", "Regret", "95% interval"], rows)
        say(f"{side['agent']} scores {percent(side['score'], 1)}, with {faults(side)}.")
    say_difference(result)
    say_untrained(result, mark=f"{UNTRAINED_MARK} ")


def show_exact_suite(result: AnyResult) -> None:
    result = with_short_names(result)
    titles = ["Positions", "Regret", "95% interval", "Best moves", "95% interval"]
    for side in sides_of(result):
        say(f"{side['agent']} on {result['suite']}", "bold")
        say(f"{game_title(result)}, {ButaRules.parse(side['rules']).label()}")
        say("Regret is the win rate that a decision gives away against perfect play, in points.")
        rows = [_exact_row(tail_label(stage["tail"]), stage) for stage in side["stages"]]
        rows.append(_exact_row("All", side))
        show_table(["Cards in the tail", *titles], rows)
        if illegal := side["illegal_actions"]:
            say(f"{plural(illegal, 'illegal action')} counted as flips.")
    if "compare" in result:
        _say_difference_in_regret(result)
    say_untrained(result)


def tail_label(tail: Sequence[int]) -> str:
    """A stage of the game, from the most and the fewest cards that its tail has."""
    most, fewest = tail
    return str(most) if most == fewest else f"{most} to {fewest}"


def in_points(share: float, interval: Sequence[float], digits: int) -> tuple[str, str]:
    """A share of the win and its interval, as percentage points."""
    return f"{100 * share:.{digits}f}", span([100 * end for end in interval], f".{digits}f")


def _memory_row(title: str, figures: AnyResult) -> list[str]:
    return [
        title,
        percent(figures["win_rate"], 1),
        span(figures["win_rate_ci"], ".1%"),
        *in_points(figures["regret_per_game"], figures["regret_per_game_ci"], digits=2),
    ]


def _exact_row(title: str, figures: AnyResult) -> list[str]:
    return [
        title,
        f"{figures['positions']:,}",
        *in_points(figures["regret"], figures["regret_ci"], digits=3),
        percent(figures["best_move_share"], 1),
        span(figures["best_move_share_ci"], ".1%"),
    ]


def _say_difference_in_regret(result: AnyResult) -> None:
    first, second = result["agent"], result["compare"]["agent"]
    low, high = result["difference_ci"]
    verdict = which_is_better(result, "positions", lower_is_better=True)
    say(
        f"The regret of {first} minus that of {second}: {100 * result['difference']:+.3f} "
        f"points ({100 * low:+.3f} to {100 * high:+.3f}). {verdict}"
    )
