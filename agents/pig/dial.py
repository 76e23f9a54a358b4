"""The mistakes of `level` in Pig. `play/web_export/module/pig-dial.js` mirrors them."""

import numpy as np

from pigpen.agents.cpu import Cpu
from pigpen.agents.level import Dial, always, any_move
from pigpen.agents.pig import policies
from pigpen.envs.batch.policies import Rule
from pigpen.envs.pig.observation import AT, RANKS
from pigpen.envs.pig.spec import PIG
from pigpen.games.pig.state import LOOK, TOUCH

_GREEDY = Cpu("greedy", PIG, 0, policy=Rule(policies.__name__, policies.GREEDY), memory="table")


def sort_the_cards(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The beginner's habit: collect, and look up only when the hands have nothing to do."""
    return _GREEDY.action_weights(observations, masks)


def overlook_the_noses(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The same habit, so absorbed that it touches only for its own four of a kind."""
    has_four = (observations[:, AT.hand : AT.hand + RANKS] == 4).any(axis=1)
    heeded = masks.copy()
    heeded[~has_four, TOUCH] = 0
    return sort_the_cards(observations, heeded)


def daydream(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Gaze round the table while the hands go on blind, even when it is time to touch."""
    return always(LOOK, masks)


# The percentages are tuned so that equal steps of strength gain about equal shares of the wins.
# `benchmarks/ladder.py` measures that.
DIAL = Dial(
    model=(0, 10, 35, 65, 100),
    habits={
        sort_the_cards: (0, 23, 13, 7, 0),
        overlook_the_noses: (0, 40, 35, 20, 0),
        daydream: (0, 27, 17, 8, 0),
        any_move: (100, 0, 0, 0, 0),
    },
)
