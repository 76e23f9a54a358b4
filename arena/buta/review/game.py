"""The review of a whole game."""

import os
from typing import Any, cast

import numpy as np

from pigpen.agents.trust import trusting
from pigpen.arena.buta.review.accounts import Accounts, account
from pigpen.arena.buta.review.habits import by_habit, habit_of
from pigpen.arena.buta.review.judge import Judge, judge_for, of_movers
from pigpen.arena.buta.review.reasons import why
from pigpen.arena.buta.review.result import Mistake, MoversView, Review, SeatReview, Turn
from pigpen.core.errors import InputError
from pigpen.core.files import PathLike
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.match import Record
from pigpen.envs.replay import load_replay, parse_replay, replay_steps
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import NAMES
from pigpen.games.state import RUNNING, TRUNCATED

FORMAT = 2
MAX_TURNS = 5000
_SEEN_BY_THE_MOVER = tuple(MoversView.__annotations__)


def review(
    replay: PathLike | dict[str, Any] | Record,
    agent: Any = None,
    *,
    keep: PathLike | None = None,
    trust: bool = False,
) -> Review:
    """Go through a game of Buta no Shippo for its win chances, its costly moves and its luck.

    The review is exact at a table that can be solved in about ten seconds. Elsewhere a model
    estimates, with a search in the last cards and before any mistake is listed. The result's
    `certainty` says which. A mistake is a move that is clearly worse than the Coach's first choice.
    The same game always gets the same review.

    Args:
        replay: A replay file, the data in one, or what `pigpen.play.load_replay` gives. The game
            may be unfinished, and may have up to 5,000 turns.
        agent: The model that estimates: an exported CPU or run with the output `win_chances`, and
            without a state or `memory="recent"`. By default it is `champion`. With `perfect`, a
            table of 12 cards is solved too.
        keep: A folder from `pigpen solve --keep`, for exact values at that table.
        trust: Whether a Stable-Baselines3 `.zip` may run the code inside it.

    Returns:
        What `pigpen review --json` prints.

    Raises:
        InputError: The replay cannot be read, is of another game or is too long; the agent gives
            no win chances; or `keep` does not hold this table's solution.

    Example:
        >>> import pigpen
        >>> table = {"players": 2, "suits": 2, "ranks": 3}
        >>> replay = {
        ...     "format": 1,
        ...     "env_id": "pigpen/buta-v1",
        ...     "table": table,
        ...     "seed": "0",
        ...     "moves": [54] * 6,
        ... }
        >>> review = pigpen.review(replay)
        >>> review["certainty"], len(review["moves"])
        ('exact', 6)
    """
    record = _read(replay)
    if record.game.id != BUTA.id:
        raise InputError(f"only {BUTA.title} can be reviewed, and this is {record.game.title}")
    if len(record.moves) > MAX_TURNS:
        raise InputError(f"a review takes at most {MAX_TURNS:,} turns, not {len(record.moves):,}")
    assert isinstance(record.table, ButaRules)
    with trusting(trust):
        judge = judge_for(record.table, agent, keep)
    return review_by(judge, record)


def review_by(judge: Judge, record: Record) -> Review:
    """The review of a game of Buta no Shippo, by the values of this judge."""
    rules = record.table
    assert isinstance(rules, ButaRules)
    states = np.concatenate([match.states.copy() for match in replay_steps(record)])
    # A person flips a chosen card of the tail, and those moves are numbered above FLIP.
    played = np.minimum(np.array(record.moves, np.int64), FLIP)
    accounts = account(judge, rules, states, played)
    turns = [_turn(states, played, row) for row in range(len(played))]
    movers_luck = of_movers(states[:-1], accounts.luck).tolist()

    mistakes, doubts = _costly_moves(judge, states, turns, accounts), []
    if judge.certainty == "guess":
        # A guess blames and credits nobody, so what the choices gave is left unexplained.
        mistakes, doubts = [], mistakes
        accounts = accounts._replace(choices=np.zeros_like(accounts.choices))
    movers = states["mover"][:-1]
    return {
        "format": FORMAT,
        "env_id": record.game.env_id,
        "table": rules.label(),
        "rules": rules.options(),
        **judge.source(),
        "over": bool(states["status"][-1] != RUNNING),
        "truncated": bool(states["status"][-1] == TRUNCATED),
        "fair_share": rules.fair_share,
        "seats": [_seat(record, seat, accounts, movers, mistakes) for seat in range(rules.players)],
        "win_chances": accounts.chances.tolist(),
        "moves": [{**turn, "luck": luck} for turn, luck in zip(turns, movers_luck, strict=True)],
        "mistakes": mistakes,
        "doubts": doubts,
    }


def _read(replay: PathLike | dict[str, Any] | Record) -> Record:
    if isinstance(replay, Record):
        return replay
    return load_replay(replay) if isinstance(replay, str | os.PathLike) else parse_replay(replay)


def _turn(states: np.ndarray, played: np.ndarray, row: int) -> Turn:
    action, card = int(played[row]), int(states["last_card"][row + 1])
    name = f"flip {NAMES[card]}" if action == FLIP else BUTA.actions[action]
    return Turn(turn=row + 1, seat=int(states["mover"][row]), action=action, card=card, name=name)


def _costly_moves(
    judge: Judge, states: np.ndarray, turns: list[Turn], accounts: Accounts
) -> list[Mistake]:
    """Every move that the judge finds clearly worse than the first choice, costliest first."""
    costs = -of_movers(states[:-1], accounts.choices)
    mistakes: list[Mistake] = []
    for row in np.flatnonzero(accounts.mistaken).tolist():
        turn, better = turns[row], int(accounts.first[row])
        view = BUTA.view(states[row], turn["seat"])
        mistakes.append(
            {
                **turn,
                "better": better,
                "better_name": BUTA.actions[better],
                "cost": float(costs[row]),
                "habit": habit_of(view, turn["action"], better),
                "why": why(states[row], better, instead_of=turn["action"]),
                "position": cast(MoversView, {key: view[key] for key in _SEEN_BY_THE_MOVER}),
                "margin": 0.0 if judge.exact else None,
            }
        )
    return sorted(mistakes, key=lambda mistake: -mistake["cost"])


def _seat(
    record: Record, seat: int, accounts: Accounts, movers: np.ndarray, mistakes: list[Mistake]
) -> SeatReview:
    fair_share = record.table.fair_share
    start, result = float(accounts.chances[0, seat]), float(accounts.chances[-1, seat])
    luck = start - fair_share + float(accounts.luck[:, seat].sum())
    # An estimate's drift is kept out of luck. Otherwise a player whose mistakes it sees only later
    # would be told of bad luck.
    all_but_luck = result - fair_share - luck
    habits = by_habit(mistake for mistake in mistakes if mistake["seat"] == seat)
    own_moves = float(sum(-habit["cost"] for habit in habits))
    by_others = float(accounts.choices[movers != seat, seat].sum())
    return SeatReview(
        seat=seat,
        person=seat in record.people,
        result=result,
        luck=luck,
        own_moves=own_moves,
        by_others=by_others,
        unexplained=all_but_luck - own_moves - by_others,
        skill=all_but_luck,
        habits=habits,
    )
