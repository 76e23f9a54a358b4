"""The habits that costly moves belong to."""

from collections.abc import Iterable

from pigpen.arena.buta.review.result import Habit, Mistake
from pigpen.envs.spec import View
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import FIRST_JOKER

SMALL_PILE = 5
HABITS = {
    "needless_flip": "Flipping while holding a safe card",
    "needless_shed": "Shedding a card when a flip was better",
    "wrong_suit": "Shedding the wrong suit",
    "wrong_rank": "Shedding the wrong rank",
    "small_pile_left": "Not taking a small pile",
    "large_pile_left": "Not taking a large pile",
    "needless_take": "Taking the pile at a bad time",
    "joker": "Playing a joker too early or too late",
}


def habit_of(view: View, played: int, better: int) -> str:
    """The kind of mistake that `played` was. `view` is the mover's, before the move."""
    if played in view["matching"]:
        return "needless_take"
    if better in view["matching"]:
        return "small_pile_left" if view["pile_size"] <= SMALL_PILE else "large_pile_left"
    if any(FIRST_JOKER <= action < FLIP for action in (played, better)):
        return "joker"
    if played == FLIP:
        return "needless_flip"
    if better == FLIP:
        return "needless_shed"
    same_suit = played // 13 == better // 13
    return "wrong_rank" if same_suit else "wrong_suit"


def by_habit(mistakes: Iterable[Mistake]) -> list[Habit]:
    """Add up the costs of each kind of mistake, and put the costliest habit first."""
    costs: dict[str, list[float]] = {}
    for mistake in mistakes:
        costs.setdefault(mistake["habit"], []).append(mistake["cost"])
    habits = [
        Habit(habit=habit, name=HABITS[habit], moves=len(each), cost=sum(each))
        for habit, each in costs.items()
    ]
    return sorted(habits, key=lambda habit: -habit["cost"])
