"""Gymnasium's vector interface, on the native batch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from pigpen.core.errors import InputError, brief, pick
from pigpen.envs.batch.single_agent import SingleAgentBatch
from pigpen.envs.render.modes import METADATA, render

Infos = dict[str, Any]
_TIMINGS = {"nextstep": AutoresetMode.NEXT_STEP, "samestep": AutoresetMode.SAME_STEP}


class SingleAgentVectorEnv(VectorEnv[np.ndarray, np.ndarray, np.ndarray]):
    def __init__(self, batch: SingleAgentBatch, autoreset_mode: AutoresetMode | str) -> None:
        timing = str(getattr(autoreset_mode, "value", autoreset_mode)).replace("_", "")
        self.autoreset_mode = _TIMINGS[pick("autoreset_mode", timing, _TIMINGS)]
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.config, self.render_mode = batch.config, batch.config.render_mode
        self.num_envs = batch.size
        self.single_observation_space = self.config.game.layout.space(self.config.memory)
        self.single_action_space = spaces.Discrete(len(self.config.game.actions))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._batch = batch
        self._ended = np.zeros(self.num_envs, np.bool_)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, Infos]:
        if not isinstance(options, Mapping | None):
            raise InputError(f"reset options must be a dict, not {brief(options)}")
        deal = dict(options or {})
        chosen = np.asarray(deal.pop("reset_mask", np.ones(self.num_envs, np.bool_)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise InputError(f"reset_mask must be {self.num_envs} booleans")
        if not chosen.all():
            self._batch.engine.require_started()
        self._batch.reset(np.flatnonzero(chosen), seed, deal)
        super().reset(seed=seed if isinstance(seed, int) else None)
        self._ended[chosen] = False
        return self._look(turns=np.zeros(self.num_envs, np.int64))

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Infos]:
        outcome = self._batch.step(actions, np.flatnonzero(~self._ended))
        ended = outcome.terminated | outcome.truncated
        told = {"turns": outcome.turns, "illegal_action": outcome.illegal}
        finals: Infos = {}
        if self.autoreset_mode == AutoresetMode.NEXT_STEP:
            ended, self._ended = self._ended, ended
        elif ended.any():
            finals = self._finals(ended, told)
        if ended.any():
            self._batch.reset(np.flatnonzero(ended))
        observations, infos = self._look(**told)
        return observations, outcome.rewards, outcome.terminated, outcome.truncated, infos | finals

    def action_masks(self) -> np.ndarray:
        return self._batch.observe()[1]

    def render(self) -> tuple[Any, ...]:
        self._batch.engine.require_started()
        return tuple(render(self.config, state) for state in self._batch.engine.states)

    def _look(self, **told: np.ndarray) -> tuple[np.ndarray, Infos]:
        if self.render_mode == "human":
            self.render()
        observations, masks = self._batch.observe()
        everywhere = np.ones(self.num_envs, np.bool_)
        return observations, _present_in(everywhere, action_mask=masks, **told)

    def _finals(self, ended: np.ndarray, told: Infos) -> Infos:
        observations, masks = self._batch.observe()
        last = np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended):
            last[row] = observations[row]
        last_infos = _present_in(ended, action_mask=masks, **told)
        return _present_in(ended, final_obs=last, final_info=last_infos)


def _present_in(rows: np.ndarray, **infos: Any) -> Infos:
    """Gymnasium pairs each key with `_key`, which says in which games it holds."""
    return infos | {f"_{name}": rows.copy() for name in infos}
