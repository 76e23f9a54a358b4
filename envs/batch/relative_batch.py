"""The all-seats batch in the relative encoding."""

import numpy as np
from numpy.typing import ArrayLike

from pigpen.core.jit.recycling import Recycler
from pigpen.envs.actions import checked_actions, to_real
from pigpen.envs.batch.all_seats import Batch, Step
from pigpen.envs.batch.engine import Deal
from pigpen.envs.config import Config
from pigpen.envs.relative import relative_encoding


class RelativeBatch(Batch):
    def __init__(self, config: Config, num_envs: int, threads: int = 1) -> None:
        super().__init__(config, num_envs, threads)
        most = self.num_envs * (self.players if config.game.simultaneous else 1)
        self._relative_arrays = Recycler(relative_encoding(config.game, config.memory).forms(most))
        # What each action of the current turns means, or `None` while that is not known.
        self._real_actions: np.ndarray | None = None

    def reset(self, seed: int | None = None, options: Deal | None = None) -> Step:
        return self._relabelled(super().reset(seed, options))

    def step(self, actions: ArrayLike) -> Step:
        real = self.real_actions()
        chosen = to_real(real, checked_actions(self.config.game, actions, len(real)))
        self._real_actions = None
        return self._relabelled(super().step(chosen))

    def real_actions(self) -> np.ndarray:
        if self._real_actions is None:
            self.engine.require_started()
            self._relabelled(self._current_turns())
        return np.array(self._real_actions)

    def _relabelled(self, step: Step) -> Step:
        encoding = relative_encoding(self.config.game, self.config.memory)
        into = (array[: len(step.masks)] for array in self._relative_arrays.take())
        observations, masks, self._real_actions = encoding.from_cards(
            step.observations, step.masks, *into
        )
        return step._replace(observations=observations, masks=masks)

    def _report_illegal_action(self, who: str, action: int, turn: int) -> None:
        mask, real = self._relabelled(self._current_turns()).masks[turn], self.real_actions()[turn]
        self._mask_checker.report_illegal_action(who, real.tolist().index(action), mask, real)
