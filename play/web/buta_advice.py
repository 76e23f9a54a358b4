"""The Coach and the Review of Buta no Shippo. They can take seconds, and run in several threads.

The solver and the review are imported on first use, so that the server starts sooner.
"""

from collections.abc import Mapping
from typing import Any

from pigpen.agents.agent import Agent
from pigpen.arena.buta.review.reasons import WHY_TAKE, kind_of
from pigpen.core.errors import AgentError, InputError
from pigpen.envs.match import Match, Record
from pigpen.play.web.analysis import picks


def advice(match: Match, seat: int, coach: Agent) -> dict[str, Any]:
    """How often `coach` would make each move, and why, if it would mostly take the pile."""
    view = match.view(seat)
    moves = [
        move | {"kind": kind_of(view, move["action"])}
        for move in picks(match, seat, coach)["moves"]
    ]
    likeliest = max(moves, key=lambda move: move["chance"])
    chance_to_take = sum(move["chance"] for move in moves if move["kind"] == "take")
    means_to_take = likeliest["kind"] == "take" and chance_to_take > 0.5
    return {"seat": seat, "moves": moves, "why": WHY_TAKE if means_to_take else None}


def move_values(match: Match, seat: int, coach: Agent) -> Mapping[str, Any]:
    """The first choice for `seat`, which is to move, and its win chance after each move."""
    from pigpen.arena.buta.review.coach import move_values
    from pigpen.arena.buta.review.judge import NoWinChancesError
    from pigpen.solver.buta.position import Position

    observation, _ = match.observe(seat, "perfect")
    try:
        return move_values(Position.from_observation(observation, seat), coach)
    except NoWinChancesError:
        # Nothing has failed, so this is an answer, which a visitor may be told too.
        return {"error": f"{coach.name} gives no win chances. Choose champion to see them."}
    except AgentError:
        raise
    except InputError as error:  # This is the coach's failure too, as with a damaged solution.
        raise AgentError(coach.name, f"gives no win chances: {error}") from None


def review(record: Record, coach: Agent | None) -> Mapping[str, Any]:
    """The review of a whole game, as `pigpen.review` gives it.

    A coach with win chances is the judge, because another model might blame its advice.
    """
    from pigpen.arena.buta.review.game import review
    from pigpen.arena.buta.review.judge import NoWinChancesError

    try:
        return review(record, coach)
    except NoWinChancesError:
        return review(record)
