"""The kernels that the shared loops call: the rules of Pig, with its rewards."""

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each
from pigpen.core.jit.rows import prefetch
from pigpen.envs.pig.observation import ACTIONS, observe, state_from_observation
from pigpen.games.pig import rules
from pigpen.games.pig.deals import start, win_share
from pigpen.games.pig.rules import allowed, legal
from pigpen.games.pig.state import LOOK
from pigpen.games.state import NOBODY, TERMINATED

__all__ = [
    "ACTIONS",
    "FALLBACK",
    "acting",
    "allowed",
    "fetch",
    "legal",
    "observe",
    "start",
    "state_from_observation",
    "step",
    "win_share",
]

FALLBACK = LOOK
REWARDS = ("deal", "win")
DEAL, WIN = range(2)
_OFTEN_USED = 832  # the bytes at the front of a state that a tick among four players reads


@kernel
def step(game: State, reward: int, rewards: np.ndarray) -> None:
    dealt_in = game.playing
    rules.step(game)
    if game.tick > 0 or game.last_loser == NOBODY:
        return
    for seat in each(dealt_in):
        if reward == DEAL:
            rewards[seat] += -1 if seat == game.last_loser else 1 / (count(dealt_in) - 1)
        elif game.out_at_size[seat]:
            rewards[seat] -= 1
        elif game.status == TERMINATED:
            rewards[seat] += 1


@kernel
def fetch(states: np.ndarray, row: int) -> None:
    prefetch(states, row, _OFTEN_USED)


@kernel
def acting(game: State) -> int:
    seats: int = game.acting
    return seats
