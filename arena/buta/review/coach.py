"""The Coach's advice in one position: its first choice, the reason, and every move's win chance."""

from typing import Any, TypedDict

from pigpen.arena.buta.review.judge import Judge, judge_for, rough_percent
from pigpen.arena.buta.review.outcomes import AS_GOOD
from pigpen.arena.buta.review.ranking import close_ranking
from pigpen.arena.buta.review.reasons import WHY_CHEAP_FLIP, share_won_by_flipping, why
from pigpen.arena.buta.review.result import Source
from pigpen.core.errors import InputError
from pigpen.core.files import PathLike
from pigpen.core.jit import State
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta.position import Position
from pigpen.solver.buta.states import rebuild
from pigpen.solver.buta.values import table_of


class ValuedMove(TypedDict):
    action: int
    name: str
    win_chance: float
    shown: str  # the win chance as text, no more precise than its source allows
    mistake: bool  # whether it is clearly worse than the first choice


class ValuedMoves(Source):
    seat: int
    moves: list[ValuedMove]  # the first choice, and then the others by their win chances
    why: str  # the reason for the first choice


def move_values(
    position: Position, agent: Any = None, *, keep: PathLike | None = None
) -> ValuedMoves:
    """The mover's win chance after each legal action. `agent` and `keep` are as in `review`."""
    if position.mover is None:
        raise InputError("the game is over")
    # In the rebuilt game the mover is seat 0.
    states = rebuild(position.observation(position.mover)["observation"][None])
    judge = judge_for(table_of(states[0]), agent, keep)
    ranking = close_ranking(judge, states)
    first, mistakes = int(ranking.first[0]), ranking.mistakes[0].tolist()
    chances = {action: float(ranking.values[0, action, 0]) for action in position.legal_actions()}
    actions = sorted(chances, key=lambda action: (action != first, -chances[action]))
    return {
        "seat": position.mover,
        **judge.source(),
        "moves": [_valued(judge, action, chances[action], mistakes[action]) for action in actions],
        "why": _reason(states[0], first, chances),
    }


def _reason(game: State, first: int, chances: dict[int, float]) -> str:
    """A flip that is no better than some card is advised only so that the game ends."""
    of_cards = [chance for action, chance in chances.items() if action != FLIP]
    a_card_is_as_good = any(chance >= chances[FLIP] - AS_GOOD for chance in of_cards)
    if first == FLIP and a_card_is_as_good and not share_won_by_flipping(game):
        return WHY_CHEAP_FLIP
    return why(game, first)


def _valued(judge: Judge, action: int, chance: float, is_worse: bool) -> ValuedMove:
    is_guess = judge.certainty == "guess"
    return ValuedMove(
        action=action,
        name=BUTA.actions[action],
        win_chance=chance,
        shown=rough_percent(chance) if is_guess else f"{chance:.1%}",
        mistake=is_worse and not is_guess,
    )
