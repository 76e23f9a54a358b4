"""The Coach's advice for any game. It can take seconds, and runs in several threads."""

from typing import Any

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.envs.match import Match


def picks(match: Match, seat: int, coach: Agent) -> dict[str, Any]:
    """The Coach's advice in any game: the `chance` that `coach` picks each legal move of `seat`."""
    observation, mask = match.observe(seat, coach.memory)
    chances = coach.probabilities(observation[None], mask[None])[0]
    moves = [
        {"action": action, "name": match.game.actions[action], "chance": float(chances[action])}
        for action in np.flatnonzero(mask).tolist()
    ]
    return {"seat": seat, "moves": moves}
