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
_OFTEN_READ_BYTES = 832  # the front of a state, which a tick among four players reads


@kernel
def step(game: State, reward: int, rewards: np.ndarray) -> None:
    """Play a tick, and pay the rewards if it ends a deal that has a loser.

    With DEAL the loser gets -1, and the others who were dealt in split 1. With WIN a seat gets -1
    for going out, and 1 for winning the game.
    """
    dealt_in = game.playing
    rules.step(game)
    deal_goes_on = game.tick > 0
    if deal_goes_on or game.last_loser == NOBODY:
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
    prefetch(states, row, _OFTEN_READ_BYTES)


@kernel
def acting(game: State) -> int:
    seats: int = game.acting
    return seats
