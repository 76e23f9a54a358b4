"""An agent's advice in Pig, as moves that a person has."""

from typing import Any

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.envs.match import Match
from pigpen.envs.pig.observation import AT, RANKS
from pigpen.games.pig.state import DRAW, LOOK, TOUCH, WAIT

_NAMES = {TOUCH: "touch", DRAW: "draw"}


def moves_for_a_person(match: Match, seat: int, coach: Agent) -> list[dict[str, Any]]:
    """The answer is the same whether or not a paw shows, since spotting one is the game."""
    observation, mask = match.observe(seat, coach.memory)
    held = observation[AT.hand : AT.hand + RANKS]
    observation[AT.noticed] = 0
    if held.max() < 4:
        mask[TOUCH] = 0
    open_moves = [action for action in np.flatnonzero(mask).tolist() if action != LOOK]
    if not open_moves:
        return [{"action": WAIT, "name": "wait", "chance": 1.0}]
    chances = coach.probabilities(observation[None], mask[None])[0]
    # An agent must choose between its cards and the faces, but a person can mind both. So where
    # the agent would look, the person makes the plain move towards four of a kind.
    chance_of_looking = max(1 - chances[open_moves].sum(), 0)
    plain = _plain_moves(open_moves, held)
    chances[plain] += chance_of_looking / len(plain)
    return [
        {"action": action, "name": _NAMES.get(action, "pass"), "chance": chances[action]}
        for action in open_moves
    ]


def _plain_moves(open_moves: list[int], held: np.ndarray) -> list[int]:
    """Touch if that is possible, else draw, else pass any rank of which the fewest are held."""
    for action in TOUCH, DRAW:
        if action in open_moves:
            return [action]
    fewest = held[open_moves].min()
    return [rank for rank in open_moves if held[rank] == fewest]
