"""A review as text."""

from typing import Any

import numpy as np

from pigpen.arena.report.terminal import say, show_table
from pigpen.arena.report.wording import percent, plural

Review = dict[str, Any]
_LEVELS = "▁▂▃▄▅▆▇█"
_CHART_WIDTH = 60
_MISTAKES_A_SEAT = 5
_FLIPS_SHOWN = 3
_NOTABLE_LUCK = 0.05


def show_review(review: Review, every_turn: bool = False) -> None:
    state = "" if review["over"] else ", unfinished"
    state += ", truncated as a draw" * review["truncated"]
    game = f"Buta no Shippo ({review['env_id']}), {review['table']}"
    say(f"{game}: {plural(len(review['moves']), 'turn')}{state}", "bold")
    if review["exact"]:
        say("Exact: win chances with perfect play from each position on.")
    else:
        say(f"Estimated: win chances if {review['estimated_by']} played on in every seat.")
    _show_totals(review)
    (_show_turns if every_turn else _show_chart)(review)
    _show_mistakes(review)
    _show_flips(review)


def _show_totals(review: Review) -> None:
    rows = [
        [
            _seat(review, seat["seat"]),
            percent(review["fair_share"], 1),
            _points(seat["luck"]),
            _points(seat["skill"]),
            percent(seat["result"], 1),
        ]
        for seat in review["seats"]
    ]
    show_table(["", "Fair share", "Luck", "Skill", "Result" if review["over"] else "Now"], rows)


def _show_chart(review: Review) -> None:
    chances = np.array(review["win_chances"])
    say(f"Win chance, from the start to turn {len(chances) - 1:,}", "bold")
    shown = np.linspace(0, len(chances) - 1, min(len(chances), _CHART_WIDTH)).round().astype(int)
    levels = (chances[shown].T * (len(_LEVELS) - 1)).round().astype(int)
    names = [_seat(review, seat) for seat in range(len(levels))]
    for name, line in zip(names, levels, strict=True):
        say(f" {name:<{max(map(len, names))}}  {''.join(_LEVELS[level] for level in line)}")
    say("")


def _show_turns(review: Review) -> None:
    say("Win chance after each turn", "bold")
    moves = [["", "", "start"], *(_move(review, move) for move in review["moves"])]
    rows = [
        [*move, *(percent(chance, 1) for chance in chances)]
        for move, chances in zip(moves, review["win_chances"], strict=True)
    ]
    seats = [f"seat {seat['seat']}" for seat in review["seats"]]
    show_table(["Turn", "By", "Move", *seats], rows, left=(1, 2))


def _show_mistakes(review: Review) -> None:
    mistakes = review["mistakes"]
    if not mistakes:
        say("No mistakes." if review["exact"] else "No move was a mistake beyond doubt.")
        return
    rows = [
        [*_move(review, one), one["better_name"], _cost(review, one)]
        for seat in range(len(review["seats"]))
        for one in [one for one in mistakes if one["seat"] == seat][:_MISTAKES_A_SEAT]
    ]
    of_all = f" ({len(rows)} of {len(mistakes)} mistakes)" * (len(rows) < len(mistakes))
    say(f"Costliest moves, in points of win chance{of_all}", "bold")
    show_table(["Turn", "By", "Move", "Better", "Cost"], rows, left=(1, 2, 3))


def _show_flips(review: Review) -> None:
    flips = sorted(review["moves"], key=lambda move: -abs(move["luck"]))[:_FLIPS_SHOWN]
    if flips := [move for move in flips if abs(move["luck"]) >= _NOTABLE_LUCK]:
        say("Luckiest and unluckiest flips", "bold")
        rows = [[*_move(review, move), _points(move["luck"])] for move in flips]
        show_table(["Turn", "By", "Move", "Luck"], rows, left=(1, 2))


def _move(review: Review, move: dict[str, Any]) -> list[str]:
    return [f"{move['turn']:,}", _seat(review, move["seat"]), move["name"]]


def _seat(review: Review, seat: int) -> str:
    return f"seat {seat} (person)" if review["seats"][seat]["person"] else f"seat {seat}"


def _cost(review: Review, mistake: dict[str, Any]) -> str:
    if review["exact"]:
        return f"{100 * mistake['cost']:.1f}"
    return f"{100 * mistake['cost']:.0f} ±{100 * mistake['margin']:.0f}"


def _points(share: float) -> str:
    return f"{100 * share:+z.1f}"
