"""Exact scores as tables, for a terminal and for the leaderboard."""

from collections.abc import Iterator, Sequence
from typing import Any

from pigpen.arena.report.terminal import say, show_table
from pigpen.arena.report.wording import percent, plural, span
from pigpen.games.buta.options import ButaRules

Result = dict[str, Any]


def show_suite(result: Result) -> None:
    for side in (result, result["compare"]) if "compare" in result else (result,):
        say(f"{side['agent']} on {result['suite']}", "bold")
        say("Regret is the win rate that a decision gives away against perfect play, in points.")
        rows = [
            [
                title,
                f"{part['positions']:,}",
                *_points(part, "regret", 3),
                percent(part["best_move_share"], 1),
                span(part["best_move_share_ci"], ".1%"),
            ]
            for title, part in _parts(side, "All")
        ]
        titles = ["Positions", "Regret", "95% interval", "Best moves", "95% interval"]
        show_table(["Cards in the tail", *titles], rows)
        if illegal := side["illegal_actions"]:
            say(f"{plural(illegal, 'illegal action')} counted as flips.")
    if "compare" in result:
        first, second = result["agent"], result["compare"]["agent"]
        low, high = result["difference_ci"]
        better = first if high < 0 else second if low > 0 else None
        say(
            f"The regret of {first} minus that of {second}: {100 * result['difference']:+.3f} "
            f"points ({100 * low:+.3f} to {100 * high:+.3f}). "
            + (f"{better} is better." if better else "These positions do not tell them apart.")
        )


def show_solution(result: Result) -> None:
    def row(label: str, first: float, second: float) -> None:
        say(f"{label:<16}{first:>10.3%}{second:>10.3%}{(first + second) / 2:>10.3%}")

    if "value_fraction" in result:
        share = f"exactly {result['value_fraction']}"
    else:
        share = f"{result['value']['first']:.3%}, with a rounding error of at most "
        share += f"{100 * result['rounding_error']:.3f} points"
    table = ButaRules.parse(result["table"])
    say(f"Buta no Shippo, {table.label()}: {result['positions']:,} positions")
    say(f"With perfect play the opener's share of the win is {share}.")
    say("")
    say(f"{'Win rate':<16}{'opening':>10}{'second':>10}{'mean':>10}")
    row("perfect play", **result["value"])
    if "best_response" in result:
        row("best response", **result["best_response"])
        say("")
        say(
            f"The best response to {result['agent']!r} gains "
            f"{100 * result['exploitability']:.3f} points over the game's value."
        )
    if "agent" in result:
        _show_own_games(result)


def leaderboard_rows(results: Sequence[Result]) -> Iterator[list[str]]:
    """The titles, and then a row for each agent, from the least regret on."""
    tails = [f"Tail {_tail(stage)}" for stage in results[0]["stages"]]
    yield ["Agent", "Memory", "Regret", "95% interval", "Best moves", *tails]
    for one in sorted(results, key=lambda one: one["regret"]):
        regret, interval = _points(one, "regret", 3)
        by_stage = (_points(stage, "regret", 3)[0] for stage in one["stages"])
        best = percent(one["best_move_share"], 1)
        yield [one["agent"], one["memory"], f"**{regret}**", interval, best, *by_stage]


def _show_own_games(result: Result) -> None:
    say("")
    say(
        f"In {result['games']:,} games against {result['vs']!r}, of which {result['truncated']:,} "
        f"were truncated, {result['agent']!r} gives away "
        f"{_points(result, 'regret_per_game', 2)[0]} points of win rate a game."
    )
    rows = [
        [title, f"{part['decisions']:,}", *_points(part, "regret_per_game", 2)]
        for title, part in _parts(result, "The whole game")
    ]
    show_table(["Cards in the tail", "Decisions", "Points a game", "95% interval"], rows)


def _parts(result: Result, whole: str) -> list[tuple[str, Result]]:
    return [*((_tail(stage), stage) for stage in result["stages"]), (whole, result)]


def _tail(stage: Result) -> str:
    return " to ".join(map(str, dict.fromkeys(stage["tail"])))


def _points(part: Result, key: str, digits: int) -> tuple[str, str]:
    interval = [100 * end for end in part[f"{key}_ci"]]
    return f"{100 * part[key]:.{digits}f}", span(interval, f".{digits}f")
