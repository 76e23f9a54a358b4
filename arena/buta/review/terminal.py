"""A review as text."""

import textwrap
from collections.abc import Sequence

import numpy as np

from pigpen.arena.buta.review.judge import rough_percent
from pigpen.arena.buta.review.result import Mistake, Review, Turn
from pigpen.arena.report.terminal import say, show_table
from pigpen.arena.report.wording import percent, plural
from pigpen.games.cards import NAMES

_BARS = "▁▂▃▄▅▆▇█"
_TEXT_WIDTH, _CHART_WIDTH = 78, 60
_LEAST_SHOWN = 0.0005  # Anything smaller would be printed as 0.0 points.
_MISTAKES_A_SEAT = 5
_FLIPS_SHOWN = 3
_NOTABLE_COST, _NOTABLE_LUCK = 0.005, 0.05


def show_review(review: Review, every_turn: bool = False) -> None:
    """Print a review. A guess gets no figure in points, because any figure reads as a fact."""
    is_guess = review["certainty"] == "guess"
    say(_title(review), "bold")
    _say_wrapped(review["source"])
    if is_guess:
        _show_results(review)
    else:
        _show_totals(review)
    if every_turn:
        _show_turns(review)
    else:
        _show_chart(review)
    if is_guess:
        _show_doubts(review)
    else:
        _show_habits(review)
        _show_mistakes(review)
        _show_flips(review)


def _title(review: Review) -> str:
    turns = plural(len(review["moves"]), "turn")
    title = f"Buta no Shippo ({review['env_id']}), {review['table']}: {turns}"
    if review["truncated"]:
        return f"{title}, truncated as a draw"
    return title if review["over"] else f"{title}, unfinished"


def _show_results(review: Review) -> None:
    if not review["over"]:
        say("")
        return
    rows = [[_seat(review, one["seat"]), percent(one["result"], 1)] for one in review["seats"]]
    show_table(["", "Result"], rows)


def _show_totals(review: Review) -> None:
    """Each seat's way from a fair share to its result, in points of win chance."""
    seats = review["seats"]
    columns = {
        "Luck": [seat["luck"] for seat in seats],
        "Own moves": [seat["own_moves"] for seat in seats],
        "Others' moves": [seat["by_others"] for seat in seats],
    }
    unexplained = [seat["unexplained"] for seat in seats]
    if max(map(abs, unexplained)) >= _LEAST_SHOWN:
        columns["Draw and rest" if review["truncated"] else "Unexplained"] = unexplained
    rows = [
        [
            _seat(review, number),
            *(_points(column[number]) for column in columns.values()),
            percent(seat["result"], 1),
        ]
        for number, seat in enumerate(seats)
    ]
    say(f"Each seat starts from a fair share of {review['fair_share']:.1%}. Changes are in points.")
    show_table(["", *columns, "Result" if review["over"] else "Now"], rows)


def _show_chart(review: Review) -> None:
    chances = np.array(review["win_chances"])
    last_turn = len(chances) - 1
    say(f"{_chance_title(review)}, from the start to turn {last_turn:,}", "bold")
    turns = np.linspace(0, last_turn, min(len(chances), _CHART_WIDTH)).round().astype(int)
    heights = (chances[turns].T * (len(_BARS) - 1)).round().astype(int)
    names = [_seat(review, seat) for seat in range(len(heights))]
    width = max(map(len, names))
    for name, line in zip(names, heights, strict=True):
        bars = "".join(_BARS[height] for height in line)
        say(f" {name:<{width}}  {bars}")
    say("")


def _show_turns(review: Review) -> None:
    say(f"{_chance_title(review)} after each turn", "bold")
    moves = [["", "", "start"], *(_move_cells(review, move) for move in review["moves"])]
    rows = []
    for turn, (move, chances) in enumerate(zip(moves, review["win_chances"], strict=True)):
        is_result = review["over"] and turn == len(review["moves"])
        if review["certainty"] == "guess" and not is_result:
            rows.append([*move, *map(rough_percent, chances)])
        else:
            rows.append([*move, *(percent(chance, 1) for chance in chances)])
    show_table(["Turn", "By", "Move", *_seat_titles(review)], rows, left=(1, 2))


def _show_habits(review: Review) -> None:
    seats = review["seats"]
    changes: dict[str, list[float]] = {}  # by habit, and then by seat
    for seat in seats:
        for habit in seat["habits"]:
            changes.setdefault(habit["name"], [0.0] * len(seats))[seat["seat"]] = -habit["cost"]
    rows = [
        [name, *map(_points, changes[name])]
        for name in sorted(changes, key=lambda name: sum(changes[name]))
    ]
    if rows:
        say("Own moves by habit, in points of win chance", "bold")
        rows.append(["Own moves in all", *(_points(seat["own_moves"]) for seat in seats)])
        show_table(["", *_seat_titles(review)], rows)


def _show_mistakes(review: Review) -> None:
    mistakes = review["mistakes"]
    if not mistakes:
        if review["rules"]["hand"]:
            say("No mistakes: no move was clearly worse than the Coach's first choice.")
        else:
            say("No mistakes: every turn is a flip.")
        say("")
        return
    shown = _costliest_of_each_seat(mistakes)
    say(f"Costliest moves, in points of win chance{_part_of(shown, mistakes)}", "bold")
    rows = [[*_mistake_cells(review, one), f"{100 * one['cost']:.1f}"] for one in shown]
    show_table(["Turn", "By", "Move", "Pile", "Better", "Cost"], rows, left=(1, 2, 3, 4))
    _show_reasons(shown)
    if not review["exact"]:
        say("An estimate can be some points off, so a small cost is only a hint.")
        say("")


def _show_reasons(mistakes: list[Mistake]) -> None:
    """Give each reason once, with the turns that it is for."""
    turns: dict[str, list[str]] = {}
    for mistake in mistakes:
        turns.setdefault(mistake["why"], []).append(f"{mistake['turn']:,}")
    say("Why the other move was better", "bold")
    for why, numbers in turns.items():
        label = "Turn" if len(numbers) == 1 else "Turns"
        text = f"{label} {', '.join(numbers)}: {why}"
        for line in textwrap.wrap(text, _TEXT_WIDTH, initial_indent=" ", subsequent_indent="   "):
            say(line)
    say("")


def _show_doubts(review: Review) -> None:
    model, doubts = review["estimated_by"], review["doubts"]
    if shown := _costliest_of_each_seat(doubts):
        say(f"Moves that {model} would have played otherwise{_part_of(shown, doubts)}", "bold")
        rows = [_mistake_cells(review, one) for one in shown]
        show_table(["Turn", "By", "Move", "Pile", "Its choice"], rows, left=(1, 2, 3, 4))
    _say_wrapped("A guess cannot tell good moves from bad, so no move is counted as a mistake.")


def _costliest_of_each_seat(mistakes: list[Mistake]) -> list[Mistake]:
    """Each seat gets its own few, so that one wild player does not crowd out the others."""
    shown: list[Mistake] = []
    for mistake in mistakes:
        earlier = sum(one["seat"] == mistake["seat"] for one in shown)
        if earlier == 0 or (earlier < _MISTAKES_A_SEAT and mistake["cost"] >= _NOTABLE_COST):
            shown.append(mistake)
    return shown


def _show_flips(review: Review) -> None:
    notable = [move for move in review["moves"] if abs(move["luck"]) >= _NOTABLE_LUCK]
    flips = sorted(notable, key=lambda move: -abs(move["luck"]))[:_FLIPS_SHOWN]
    if flips:
        say("Luckiest and unluckiest flips", "bold")
        rows = [[*_move_cells(review, move), _points(move["luck"])] for move in flips]
        show_table(["Turn", "By", "Move", "Luck"], rows, left=(1, 2))


def _say_wrapped(text: str) -> None:
    for line in textwrap.wrap(text, _TEXT_WIDTH):
        say(line)


def _chance_title(review: Review) -> str:
    return "Guessed win chance" if review["certainty"] == "guess" else "Win chance"


def _part_of(shown: Sequence[Mistake], every: Sequence[Mistake]) -> str:
    return f" ({len(shown)} of {len(every):,})" if len(shown) < len(every) else ""


def _seat_titles(review: Review) -> list[str]:
    return [f"seat {seat['seat']}" for seat in review["seats"]]


def _seat(review: Review, seat: int) -> str:
    return f"seat {seat} (person)" if review["seats"][seat]["person"] else f"seat {seat}"


def _move_cells(review: Review, move: Turn) -> list[str]:
    return [f"{move['turn']:,}", _seat(review, move["seat"]), move["name"]]


def _mistake_cells(review: Review, mistake: Mistake) -> list[str]:
    top, size = mistake["position"]["top"], mistake["position"]["pile_size"]
    pile = "empty" if top is None else f"{size}, {NAMES[top]} on top"
    better = mistake["better_name"]
    if mistake["better"] in mistake["position"]["matching"]:
        better += " to take it"
    return [*_move_cells(review, mistake), pile, better]


def _points(share: float) -> str:
    return f"{100 * share:+z.1f}"
