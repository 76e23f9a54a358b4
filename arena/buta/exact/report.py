"""Exact scores as tables, for a terminal and for the leaderboard."""

from collections.abc import Iterator, Sequence

from pigpen.arena.report.names import with_short_names
from pigpen.arena.report.terminal import (
    say,
    say_difference,
    say_untrained,
    show_table,
    sides_of,
    table_label,
)
from pigpen.arena.report.wording import faults, game_title, percent, plural, span
from pigpen.arena.results import Result
from pigpen.games.buta.options import ButaRules


def show_memory_suite(result: Result) -> None:
    result = with_short_names(result)
    for side in sides_of(result):
        say(f"{side['agent']} on {result['suite']}", "bold")
        say(f"{game_title(result)}: {side['games']:,} games against perfect, and 50% is the limit")
        say("Regret is the win rate that its moves give away in a game, in points.")
        parts = [*((table_label([one]), one) for one in side["matchups"]), ("All decks", side)]
        rows = [
            [title, percent(one["win_rate"], 1), span(one["win_rate_ci"], ".1%"), *_regret(one)]
            for title, one in parts
        ]
        show_table(["Table", "Win rate", "95% interval", "Regret", "95% interval"], rows)
        say(f"{side['agent']} scores {percent(side['score'], 1)}, with {faults(side)}.")
    say_difference(result)
    say_untrained(result, mark="* ")


def show_exact_suite(result: Result) -> None:
    result = with_short_names(result)
    for side in sides_of(result):
        say(f"{side['agent']} on {result['suite']}", "bold")
        say(f"{game_title(result)}, {ButaRules.parse(side['rules']).label()}")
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
    say_untrained(result)


def show_solution(result: Result) -> None:
    def row(label: str, first: float, second: float) -> None:
        say(f"{label:<16}{first:>10.3%}{second:>10.3%}{(first + second) / 2:>10.3%}")

    result = with_short_names(result)
    if "value_fraction" in result:
        share = f"exactly {result['value_fraction']}"
    else:
        share = f"{result['value']['first']:.3%}, with a rounding error of at most "
        share += f"{100 * result['rounding_error']:.3f} points"
    table = ButaRules.parse(result["table"])
    say(f"{game_title(result)}, {table.label()}: {result['positions']:,} positions")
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
    say_untrained(result)


def memory_leaderboard(results: Sequence[Result]) -> Iterator[list[str]]:
    """The titles, and then a row for each agent, from the best score on."""
    decks = ["{suits} by {ranks}".format(**one["rules"]) for one in results[0]["matchups"]]
    regret = ["Regret a game", "95% interval"]
    yield ["Agent", "Memory", "Score", "95% interval", *decks, *regret, "Truncated"]
    for one in sorted(results, key=lambda one: -one["score"]):
        score = f"**{percent(one['score'], 1)}**", span(one["score_ci"], ".1%")
        by_deck = (percent(deck["win_rate"], 1) for deck in one["matchups"])
        yield [
            one["agent"],
            one["memory"],
            *score,
            *by_deck,
            *_regret(one),
            f"{one['truncated']:,}",
        ]


def exact_leaderboard(results: Sequence[Result]) -> Iterator[list[str]]:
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
        f"were truncated, {result['agent']!r} wins {percent(result['win_rate'], 1)} "
        f"({span(result['win_rate_ci'], '.1%')}) and gives away "
        f"{_regret(result)[0]} points of win rate a game."
    )
    rows = [
        [title, f"{part['decisions']:,}", *_regret(part)]
        for title, part in _parts(result, "The whole game")
    ]
    show_table(["Cards in the tail", "Decisions", "Points a game", "95% interval"], rows)


def _parts(result: Result, whole: str) -> list[tuple[str, Result]]:
    return [*((_tail(stage), stage) for stage in result["stages"]), (whole, result)]


def _tail(stage: Result) -> str:
    return " to ".join(map(str, dict.fromkeys(stage["tail"])))


def _regret(part: Result) -> tuple[str, str]:
    return _points(part, "regret_per_game", 2)


def _points(part: Result, key: str, digits: int) -> tuple[str, str]:
    interval = [100 * end for end in part[f"{key}_ci"]]
    return f"{100 * part[key]:.{digits}f}", span(interval, f".{digits}f")
