"""The kernels that the shared loops call: the rules of Buta no Shippo, with its rewards."""

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each
from pigpen.core.jit.rows import prefetch
from pigpen.envs.buta.observation import ACTIONS, observe, observe_recent, state_from_observation
from pigpen.games.buta import rules
from pigpen.games.buta.rules import allowed, compare, legal, start, win_share
from pigpen.games.state import TERMINATED, all_seats

__all__ = [
    "ACTIONS",
    "FALLBACK",
    "acting",
    "allowed",
    "fetch",
    "legal",
    "observe",
    "observe_recent",
    "start",
    "state_from_observation",
    "step",
    "win_share",
]

FALLBACK = rules.FLIP
REWARDS = ("place", "win", "cards")
PLACE, WIN, CARDS = range(3)
_OFTEN_USED = rules.STATE.itemsize


@kernel
def step(game: State, reward: int, rewards: np.ndarray) -> None:
    mover = game.mover
    before = count(game.hands[mover])
    rules.step(game)
    if reward == CARDS:
        rewards[mover] += (before - count(game.hands[mover])) / 52
    elif game.status == TERMINATED:
        for seat in each(all_seats(game)):
            if reward == PLACE:
                fewer, level = compare(game, seat)
                rewards[seat] += (game.players - 1 - 2 * fewer - level) / (game.players - 1)
            else:
                rewards[seat] += win_share(game, seat) - 1 / game.players


@kernel
def fetch(states: np.ndarray, row: int) -> None:
    prefetch(states, row, _OFTEN_USED)


@kernel
def acting(game: State) -> int:
    """`game.acting` of a running game, in a form that lets LLVM see that it is one seat."""
    seats: int = 1 << (game.mover & 7)
    return seats
