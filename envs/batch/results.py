"""What a step of a batch returns. The compiled loops fill these arrays."""

from typing import NamedTuple

import numpy as np


class Step(NamedTuple):
    """The turns to take now in an all-seats batch, and what came of the last ones.

    A turn is one seat that must act in one game. The turns are ordered by game, and then by seat.
    The arrays are yours to keep or change. Those by seat are as wide as the largest table, and hold
    0 where a game has no such seat.

    Attributes:
        games: Shape `(turns,)`. The game of each turn.
        seats: Shape `(turns,)`. The seat that acts.
        observations: Shape `(turns, size)`. What that seat observes.
        masks: Shape `(turns, actions)`. 1 for each of its legal actions.
        rewards: Shape `(num_envs, players)`. What the step paid each seat, whether or not it acted.
        terminated: Shape `(num_envs, players)`. Whether the rules ended the seat's game in this
            step, because the game is over or the seat went out.
        truncated: Shape `(num_envs, players)`. Whether a time limit ended it.
        done: Shape `(num_envs,)`. Whether the game ended. Its turns then belong to the next game,
            and its last observation is not returned.
        illegal: One flag for each action that was just given: whether it was masked, and so was
            replaced by the fallback.
    """

    games: np.ndarray
    seats: np.ndarray
    observations: np.ndarray
    masks: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    done: np.ndarray
    illegal: np.ndarray


class Outcome(NamedTuple):
    """What a step of a single-agent batch brought seat 0, with a row for each game."""

    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    turns: np.ndarray  # its own turns that the step played, the forced ones included
    illegal: np.ndarray
    win_shares: np.ndarray  # each seat's, in the games that the rules ended; 0 elsewhere
