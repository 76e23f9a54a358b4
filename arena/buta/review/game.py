"""The review of a whole game."""

import os
from typing import Any

import numpy as np

from pigpen.agents.trust import trusting
from pigpen.arena.buta.review.choice import judge_for
from pigpen.arena.buta.review.judge import Judge, Mistake
from pigpen.arena.buta.review.value_network import results
from pigpen.core.errors import InputError
from pigpen.core.files import PathLike
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.match import Record
from pigpen.envs.replay import load_replay, parse_replay, replay_steps
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import NAMES
from pigpen.games.state import RUNNING, TRUNCATED

FORMAT = 1
MAX_TURNS = 5000


def review(
    replay: PathLike | dict[str, Any] | Record,
    agent: Any = None,
    *,
    keep: PathLike | None = None,
    trust: bool = False,
) -> dict[str, Any]:
    """Go through a game of Buta no Shippo, and return what `pigpen review --json` prints.

    `replay` is a file, the data in one, or what `load_replay` gives. The review is exact where the
    table is quick to solve, or `keep` is a folder from `pigpen solve --keep`. Otherwise it is the
    estimate of `agent`, by default the champion. `trust` lets an agent's `.zip` run its code.
    """
    record = _read(replay)
    if not isinstance(record.table, ButaRules):
        raise InputError(f"only {BUTA.title} can be reviewed, and this is {record.game.title}")
    if len(record.moves) > MAX_TURNS:
        raise InputError(f"a review takes at most {MAX_TURNS:,} turns, not {len(record.moves):,}")
    with trusting(trust):
        judge = judge_for(record.table, agent, keep)
    return review_by(judge, record)


def review_by(judge: Judge, record: Record) -> dict[str, Any]:
    states = np.concatenate([match.states.copy() for match in replay_steps(record)])
    played, last = np.minimum(np.array(record.moves, np.int64), FLIP), states[-1:]
    turns, over = np.arange(len(played)), bool(last["status"][0] != RUNNING)
    chances, after = judge.evaluate(states[: len(states) - over])
    if over:
        chances = np.concatenate([chances, results(last)])
    mistakes = judge.mistakes(states[turns], played, after[turns])

    # A flipped card is valued just as the cards that did not come, so luck has a mean of exactly 0
    # however wrong the judge is. Without decisions, every change is luck.
    reached, truncated = chances.copy(), bool(last["status"][0] == TRUNCATED)
    if record.table.why_no_decisions() is None:
        running = len(states) - (over and not truncated)
        reached[:running] = judge.glance(states[:running])
    luck = (reached[1:] - after[turns, played]) * (played == FLIP)[:, None]
    fair, result = record.table.fair_share, chances[-1]
    # Skill is the rest. Added up move by move, it would miss the mistakes that an estimate does
    # not see, and a weak player would be told of bad luck.
    total_luck = chances[0] - fair + luck.sum(axis=0)
    totals = np.column_stack([result, total_luck, result - fair - total_luck]).tolist()
    mistakes.sort(key=lambda mistake: -mistake.cost)
    return {
        "format": FORMAT,
        "env_id": record.game.env_id,
        "table": record.table.label(),
        "rules": record.table.options(),
        "exact": judge.estimated_by is None,
        "estimated_by": judge.estimated_by,
        "over": over,
        "truncated": truncated,
        "fair_share": fair,
        "seats": [
            {"seat": seat, "person": seat in record.people}
            | dict(zip(("result", "luck", "skill"), figures, strict=True))
            for seat, figures in enumerate(totals)
        ],
        "win_chances": chances.tolist(),
        "moves": [
            _move(states, played, row) | {"luck": float(luck[row, states["mover"][row]])}
            for row in turns.tolist()
        ],
        "mistakes": [_mistake(states, played, mistake) for mistake in mistakes],
    }


def _read(replay: PathLike | dict[str, Any] | Record) -> Record:
    if isinstance(replay, Record):
        return replay
    return load_replay(replay) if isinstance(replay, str | os.PathLike) else parse_replay(replay)


def _move(states: np.ndarray, played: np.ndarray, row: int) -> dict[str, Any]:
    action, card = int(played[row]), int(states["last_card"][row + 1])
    return {
        "turn": row + 1,
        "seat": int(states["mover"][row]),
        "action": action,
        "card": card,
        "name": f"flip {NAMES[card]}" if action == FLIP else BUTA.actions[action],
    }


def _mistake(states: np.ndarray, played: np.ndarray, mistake: Mistake) -> dict[str, Any]:
    return _move(states, played, mistake.row) | {
        "better": mistake.better,
        "better_name": BUTA.actions[mistake.better],
        "cost": mistake.cost,
        "margin": mistake.margin,
    }
