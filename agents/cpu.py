"""The built-in CPUs that follow a rule."""

from functools import cache
from importlib import import_module
from typing import Any, cast

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.core.jit import specialise
from pigpen.core.jit.bits import each
from pigpen.envs.batch.policies import Policies, Rule
from pigpen.envs.spec import GameSpec

# A placeholder: `specialise` compiles `_mark_choices` with a game's module of rules in its place.
cpus = cast(Policies, None)


class Cpu(Agent):
    """A CPU that chooses evenly among the moves that its `rule` allows.

    Pigpen's own batches play the rule inside their kernel, and never call `action_weights`.
    """

    thread_safe = True

    def __init__(
        self, name: str, game: GameSpec, seed: int | None, *, policy: Rule, memory: str
    ) -> None:
        super().__init__(name, game, memory, seed)
        self.rule = policy

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        weights = np.zeros(masks.shape, np.float32)
        _marker(self.rule.module)(self.rule.number, observations, masks, weights)
        return weights


def _mark_choices(
    policy: int, observations: np.ndarray, masks: np.ndarray, weights: np.ndarray
) -> None:
    """Give the weight 1 to each move that the rule numbered `policy` may choose."""
    for row in range(len(masks)):
        legal = 0  # The mask as a bit set.
        for action in range(masks.shape[1]):
            legal |= (masks[row, action] != 0) << action
        for action in each(cpus.choices_seen(policy, observations[row], legal)):
            weights[row, action] = 1


@cache
def _marker(module: str) -> Any:
    """The kernel `_mark_choices`, compiled for the rules of that module."""
    return specialise(_mark_choices, module.replace(".", "_"), cpus=import_module(module))
