"""The win chance of each move in one position."""

from typing import Any

import numpy as np

from pigpen.arena.buta.review.choice import judge_for
from pigpen.core.errors import InputError
from pigpen.core.files import PathLike
from pigpen.envs.buta.spec import BUTA
from pigpen.solver.buta.position import Position
from pigpen.solver.buta.states import rebuild
from pigpen.solver.buta.values import by_rules


def move_values(
    position: Position, agent: Any = None, *, keep: PathLike | None = None
) -> dict[str, Any]:
    """The mover's win chance after each legal action, best first, as JSON-ready data.

    `exact` and `estimated_by` say where the values come from, as in `review`. Each of `moves` has
    `action`, `name`, `win_chance`, the `margin` of its 95% interval, and `mistake`: whether it is
    worse than the best move beyond doubt. The others cannot be told apart from the best.
    """
    if position.mover is None:
        raise InputError("the game is over")
    state = rebuild(position.observation(position.mover)["observation"][None])
    ((rules, _),) = by_rules(state)
    judge, actions = judge_for(rules, agent, keep), position.legal_actions()
    advice = zip(
        actions, *(part.tolist() for part in judge.advise(state, np.array(actions))), strict=True
    )
    moves = [
        {
            "action": action,
            "name": BUTA.actions[action],
            "win_chance": win_chance,
            "margin": margin,
            "mistake": worse,
        }
        for action, win_chance, margin, worse in advice
    ]
    return {
        "seat": position.mover,
        "exact": judge.estimated_by is None,
        "estimated_by": judge.estimated_by,
        "moves": sorted(moves, key=lambda move: (-move["win_chance"], -move["action"])),
    }
