"""The mistakes of `level` in Buta no Shippo. `play/web_export/module/buta-dial.js` mirrors them."""

import numpy as np

from pigpen.agents.buta import policies
from pigpen.agents.cpu import Cpu
from pigpen.agents.level import Dial, always, any_move
from pigpen.envs.batch.policies import Rule
from pigpen.envs.buta.observation import AT
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.rules import FLIP

_SAFE = Cpu("safe", BUTA, 0, policy=Rule(policies.__name__, policies.SAFE), memory="table")


def shed_a_safe_card(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The rulebook's habit, with no thought for the turns to come."""
    return _SAFE.action_weights(observations, masks)


def check_only_the_suit(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The same habit, forgetting that a card of the top card's rank takes the pile too."""
    without_ranks = observations.copy()
    without_ranks[:, AT.match_rank] = 0
    return shed_a_safe_card(without_ranks, masks)


def forget_the_hand(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Flip without looking for a safe card."""
    return always(FLIP, masks)


# The percentages are tuned so that equal steps of strength win about equal shares of their duels.
# `benchmarks/ladder.py` measures that.
DIAL = Dial(
    model=(0, 1, 3, 6, 10, 20, 44, 72, 100),
    habits={
        shed_a_safe_card: (0, 4, 15, 30, 43, 62, 46, 23, 0),
        check_only_the_suit: (0, 35, 45, 45, 40, 14, 8, 4, 0),
        forget_the_hand: (0, 20, 17, 12, 7, 4, 2, 1, 0),
        any_move: (100, 40, 20, 7, 0, 0, 0, 0, 0),
    },
)
