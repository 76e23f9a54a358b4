"""The kernels that the shared loops call: the rules of Buta no Shippo, with its rewards."""

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each
from pigpen.core.jit.rows import prefetch
from pigpen.envs.buta.observation import ACTIONS, observe, observe_recent, state_from_observation
from pigpen.games.buta import rules
from pigpen.games.buta.rules import (
    Standing,
    allowed,
    compare,
    legal,
    share_of_first_place,
    start,
    win_share,
)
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
BY_PLACE, BY_WIN, BY_CARDS = range(3)
REWARD_UNIT = 52  # The reward "cards" pays 1 for shedding this many.
_STATE_BYTES = rules.STATE.itemsize


@kernel
def step(game: State, reward: int, rewards: np.ndarray) -> None:
    mover = game.mover
    before = count(game.hands[mover])
    rules.step(game)
    if reward == BY_CARDS:
        rewards[mover] += (before - count(game.hands[mover])) / REWARD_UNIT
    elif game.status == TERMINATED:
        for seat in each(all_seats(game)):
            rewards[seat] += final_reward(game, reward, compare(game, seat))


@kernel
def final_reward(game: State, reward: int, standing: Standing) -> float:
    """What the reward "place" or "win" pays for a standing when the game terminates."""
    players: int = game.players
    if reward == BY_WIN:
        return share_of_first_place(game, standing) - 1 / players
    opponents = players - 1
    beaten = opponents - standing.ahead - standing.level
    return (beaten - standing.ahead) / opponents


@kernel
def fetch(states: np.ndarray, row: int) -> None:
    prefetch(states, row, _STATE_BYTES)


@kernel
def acting(game: State) -> int:
    """`game.acting` of a running game, in a form that lets LLVM see that it is one seat."""
    seats: int = 1 << (game.mover & 7)
    return seats
