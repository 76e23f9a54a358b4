"""The kernels that the shared loops call: the rules of Pig, with its rewards."""

import numpy as np

from pigpen.envs.pig.observation import observe
from pigpen.games.bits import count, each
from pigpen.games.pig import rules
from pigpen.games.pig.deals import start, win_share
from pigpen.games.pig.rules import allowed, legal
from pigpen.games.pig.state import LOOK
from pigpen.games.table import NOBODY, TERMINATED
from pigpen.jit import State, kernel

__all__ = ["FALLBACK", "allowed", "legal", "observe", "start", "step", "win_share"]

FALLBACK = LOOK
REWARDS = ("deal", "win")
DEAL, WIN = range(2)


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
