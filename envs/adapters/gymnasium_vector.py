"""Gymnasium's vector interface, on the native batch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from pigpen.core.errors import InputError, as_array, brief, pick
from pigpen.envs.adapters.inner_envs import InnerEnvs
from pigpen.envs.batch.single_agent import SingleAgentBatch
from pigpen.envs.render.modes import METADATA

Infos = dict[str, Any]
_KEYS = [(key, f"_{key}") for key in ("action_mask", "turns", "illegal_action", "win_shares")]
_AUTORESET_MODES = {mode.value.lower(): mode for mode in AutoresetMode}


class SingleAgentVectorEnv(VectorEnv[np.ndarray, np.ndarray, np.ndarray]):
    def __init__(self, batch: SingleAgentBatch, autoreset_mode: AutoresetMode | str) -> None:
        self.autoreset_mode = _checked_autoreset_mode(autoreset_mode)
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.config, self.render_mode = batch.config, batch.config.render_mode
        self.num_envs, self.tables = batch.size, self.config.describe_tables()
        self.single_observation_space = self.config.encoder.observation_space()
        self.single_action_space = self.config.encoder.action_space()
        self.single_state_space = self.config.game.overview_layout.space("all")
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._batch, self.skips_forced = batch, batch.skips_forced
        self._inner = InnerEnvs(batch, self.single_observation_space, self.single_action_space)
        self._everywhere = np.ones(self.num_envs, np.bool_)
        self._ended = np.zeros(self.num_envs, np.bool_)  # the games that wait for a reset

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, Infos]:
        if not isinstance(options, Mapping | None):
            raise InputError(f"reset options must be a dict, not {brief(options)}")
        deal = dict(options or {})
        chosen = as_array("reset_mask", deal.pop("reset_mask", self._everywhere))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise InputError(f"reset_mask must be {self.num_envs} booleans")
        if not chosen.all():
            self._batch.engine.require_started()
        self._batch.reset(np.flatnonzero(chosen), seed, deal)
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        self._ended[chosen] = False
        turns, shares = np.zeros(self.num_envs, np.int64), self._batch.engine.blank_rewards()
        observations, masks = self._look()
        masks[~chosen] = 0
        return observations, self._infos(chosen, masks, turns, turns > 0, shares)

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Infos]:
        if self.autoreset_mode is AutoresetMode.DISABLED and self._ended.any():
            raise InputError(
                f"game {self._ended.argmax()} is over and autoreset is disabled; "
                "call reset(options={'reset_mask': ...}) first"
            )
        rewards, terminated, truncated, *told = self._batch.step(actions, self._ended)
        done, finals = terminated | truncated, {}
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            self._ended = done
        elif done.any():
            finals = self._restart(done, told)
        observations, masks = self._look()
        infos = self._infos(self._everywhere, masks, *told)
        return observations, rewards, terminated, truncated, infos | finals

    def action_masks(self) -> np.ndarray:
        return self._batch.observe()[1]

    def real_actions(self) -> np.ndarray:
        """What each action now means in each game, as an action of the cards encoding."""
        return self._batch.real_actions()

    def state(self) -> np.ndarray:
        """The whole position of each game, for a central critic."""
        return self._batch.engine.overviews()

    def table_indices(self) -> np.ndarray:
        """Each game's place in `tables`."""
        return self._batch.engine.table_indices()

    def render(self) -> tuple[Any, ...]:
        return tuple(self._inner.render())

    def call(self, name: str) -> tuple[Any, ...]:
        """Each game's attribute, or the result of its method."""
        if name in InnerEnvs.METHODS:
            return tuple(getattr(self._inner, name)())
        return tuple(self._inner.get(name, range(self.num_envs)))

    get_attr = call

    def set_attr(self, name: str, values: Any) -> None:
        each = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(each) != self.num_envs:
            raise InputError(f"set_attr takes one value or {self.num_envs}, not {len(each)}")
        self._inner.set(name, enumerate(each))

    def _look(self) -> tuple[np.ndarray, np.ndarray]:
        if self.render_mode == "human":
            self.render()
        return self._batch.observe()

    def _restart(self, done: np.ndarray, told: list[np.ndarray]) -> Infos:
        """Start new games, and move what is `told` of the old ones into the final infos."""
        rows, last = done.nonzero()[0], np.full(self.num_envs, None, object)
        observations, masks = self._batch.observe(rows)
        last[rows] = np.fromiter(observations, object, len(rows))
        finals = [np.zeros((self.num_envs, masks.shape[1]), np.int8), *map(np.zeros_like, told)]
        finals[0][rows] = masks
        for final, values in zip(finals[1:], told, strict=True):
            final[rows], values[rows] = values[rows], 0
        infos = {"final_obs": last, "final_info": self._infos(done, *finals)}
        self._batch.reset(rows)
        return infos | {f"_{name}": done.copy() for name in infos}

    def _infos(self, rows: np.ndarray, *values: np.ndarray) -> Infos:
        """Gymnasium pairs each key with `_key`, which says in which games it holds."""
        infos = {}
        for (key, flags), value in zip(_KEYS, values, strict=True):
            infos[key], infos[flags] = value, rows.copy()
        if self.config.varied:
            infos["table_index"], infos["_table_index"] = self.table_indices() * rows, rows.copy()
        return infos


def _checked_autoreset_mode(given: object) -> AutoresetMode:
    """The mode itself, or its name as "SameStep" or "same_step"."""
    if isinstance(given, AutoresetMode):
        return given
    name = given.replace("_", "") if isinstance(given, str) else given
    return _AUTORESET_MODES[pick("autoreset_mode", name, _AUTORESET_MODES)]
