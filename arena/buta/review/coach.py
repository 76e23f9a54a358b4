"""The win chance of each move in one position, as the Coach shows it."""

from typing import Any, TypedDict

from pigpen.arena.buta.review.habits import WHY_TAKE
from pigpen.arena.buta.review.judge import CLEARLY_WORSE, Judge, judge_for, rough_percent
from pigpen.arena.buta.review.result import Source
from pigpen.core.errors import InputError
from pigpen.core.files import PathLike
from pigpen.envs.buta.spec import BUTA
from pigpen.solver.buta.position import Position
from pigpen.solver.buta.states import rebuild
from pigpen.solver.buta.values import table_of


class ValuedMove(TypedDict):
    action: int
    name: str
    win_chance: float
    shown: str  # the win chance as text, no more precise than its source allows
    mistake: bool  # whether it is clearly worse than the best move


class ValuedMoves(Source):
    seat: int
    moves: list[ValuedMove]  # best first
    why: str | None  # why taking the pile can pay, if the best move takes it


def move_values(
    position: Position, agent: Any = None, *, keep: PathLike | None = None
) -> ValuedMoves:
    """The mover's win chance after each legal action. `agent` and `keep` are as in `review`."""
    if position.mover is None:
        raise InputError("the game is over")
    # In the rebuilt game the mover is seat 0.
    states = rebuild(position.observation(position.mover)["observation"][None])
    judge = judge_for(table_of(states[0]), agent, keep)
    look = judge.close_look or judge.values
    chances = look(states)[0, :, 0].tolist()
    # Of equal moves the flip comes first, as it has the highest number.
    actions = sorted(position.legal_actions(), key=lambda one: (chances[one], one), reverse=True)
    best = actions[0]
    return {
        "seat": position.mover,
        **judge.source(),
        "moves": [_valued(judge, action, chances[action], chances[best]) for action in actions],
        "why": WHY_TAKE if best in BUTA.view(states[0], 0)["matching"] else None,
    }


def _valued(judge: Judge, action: int, chance: float, best_chance: float) -> ValuedMove:
    cost = best_chance - chance
    match judge.certainty:
        case "exact":
            shown, mistake = f"{chance:.1%}", cost > judge.least_cost
        case "estimate":
            shown, mistake = f"{chance:.1%}", cost > CLEARLY_WORSE
        case "guess":
            shown, mistake = rough_percent(chance), False
    return ValuedMove(
        action=action, name=BUTA.actions[action], win_chance=chance, shown=shown, mistake=mistake
    )
