"""The built-in CPUs for Pig."""

import numpy as np

from pigpen.agents.built_in import CHAMPION, RANDOM, by_rule
from pigpen.core.jit import kernel
from pigpen.envs.pig.observation import AT, RANKS
from pigpen.games.pig.state import DRAW, LOOK, TOUCH


@kernel
def always_sort(observations: np.ndarray, masks: np.ndarray, weights: np.ndarray) -> None:
    for row in range(len(masks)):
        _decide(observations[row], masks[row], True, weights[row])


@kernel
def always_look(observations: np.ndarray, masks: np.ndarray, weights: np.ndarray) -> None:
    for row in range(len(masks)):
        _decide(observations[row], masks[row], False, weights[row])


@kernel
def sort_good_hands(observations: np.ndarray, masks: np.ndarray, weights: np.ndarray) -> None:
    for row in range(len(masks)):
        seen, most = observations[row], 0
        for rank in range(RANKS):
            most = max(most, seen[AT.hand + rank])
        _decide(seen, masks[row], most >= 3 or (most == 2 and seen[AT.tick] == 0), weights[row])


@kernel
def _decide(observation: np.ndarray, mask: np.ndarray, sorts: bool, weights: np.ndarray) -> None:
    if mask[TOUCH]:
        weights[TOUCH] = 1
    elif sorts and mask[DRAW]:
        weights[DRAW] = 1
    elif sorts and observation[AT.can_pass]:
        fewest = 4
        for rank in range(RANKS):
            if mask[rank]:
                fewest = min(fewest, observation[AT.hand + rank])
        for rank in range(RANKS):
            weights[rank] = mask[rank] and observation[AT.hand + rank] == fewest
    else:
        weights[LOOK] = 1


CPUS = {
    "random": RANDOM,
    "greedy": by_rule("Sorts its cards whenever it can.", always_sort),
    "watcher": by_rule("Always watches the faces.", always_look),
    "balanced": by_rule("Sorts a good hand, and otherwise watches.", sort_good_hands),
    "champion": CHAMPION,
}
