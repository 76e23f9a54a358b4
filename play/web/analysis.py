"""The Review and the Coach. They can take seconds, and run in several threads."""

from typing import Any

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.arena.buta.review.habits import WHY_TAKE
from pigpen.envs.match import Match, Record
from pigpen.play.web.pig_coach import moves_for_a_person


def picks(match: Match, seat: int, coach: Agent) -> dict[str, Any]:
    """The Coach's advice in any game: the `chance` that `coach` picks each legal move of `seat`."""
    observation, mask = match.observe(seat, coach.memory)
    chances = coach.probabilities(observation[None], mask[None])[0]
    moves = [
        {"action": action, "name": match.game.actions[action], "chance": float(chances[action])}
        for action in np.flatnonzero(mask).tolist()
    ]
    return {"seat": seat, "moves": moves}


def advice(match: Match, seat: int, coach: Agent) -> dict[str, Any]:
    """How often `coach` would make each of the moves that `seat` has."""
    if match.game.name == "pig" and seat in match.record.people:
        return {"seat": seat, "moves": moves_for_a_person(match, seat, coach)}
    observation, mask = match.observe(seat, coach.memory)
    probs = coach.probabilities(observation[None], mask[None])[0]
    moves = [
        {"action": action, "name": match.game.actions[action], "chance": probs[action]}
        for action in np.flatnonzero(mask).tolist()
    ]
    takes = match.game.name == "buta" and probs[match.view(seat)["matching"]].sum() > 0.5
    return {"seat": seat, "moves": moves, "why": WHY_TAKE if takes else None}


def move_values(observation: np.ndarray, seat: int, coach: Agent) -> dict[str, Any]:
    """`observation` is that of `seat`, which is to move, with `memory="perfect"`."""
    # The server starts sooner without these.
    from pigpen.arena.buta.review import coach as coaching
    from pigpen.arena.buta.review.judge import NoWinChancesError
    from pigpen.solver.buta.position import Position

    try:
        return coaching.move_values(Position.from_observation(observation, seat), coach)
    except NoWinChancesError as error:  # Nothing has failed, so a visitor may be told this too.
        return {"error": str(error)}


def review(record: Record) -> dict[str, Any]:
    from pigpen.arena.buta.review import game

    return game.review(record)
