"""Rewards that are added in training only. Reports show the game's own."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import Field, field_validator
from stable_baselines3.common.vec_env import VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from pigpen.agents.loader import IMPORT_PATH, import_attribute
from pigpen.core.errors import InputError, brief
from pigpen.core.validation import Settings
from pigpen.train.vec_env import SingleAgentVecEnv


class ShapingSettings(Settings):
    actions: dict[str, float] = Field({})
    function: str | None = None
    final_share: float = Field(1.0, ge=0, le=1)

    @field_validator("function")
    @classmethod
    def _named(cls, function: str | None) -> str | None:
        if function is not None and not IMPORT_PATH.fullmatch(function):
            raise ValueError(f"must be module:attribute, not {brief(function)}")
        return function


def shaping_function(settings: ShapingSettings) -> Callable[..., Any] | None:
    function = import_attribute(settings.function) if settings.function else None
    if settings.function and not callable(function):
        raise InputError(f"shaping.function {settings.function} is not a function")
    return function


class Shaped(VecEnvWrapper):
    venv: SingleAgentVecEnv

    def __init__(self, venv: SingleAgentVecEnv, settings: ShapingSettings) -> None:
        super().__init__(venv)
        self.share = 1.0  # how much of the shaping is added now
        self._name, self._function = settings.function, shaping_function(settings)
        self._bonuses = np.array([settings.actions.get(one, 0) for one in venv.config.game.actions])

    def reset(self) -> np.ndarray:
        self._observations = np.asarray(self.venv.reset())
        return self._observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions
        self._real = self.venv.real_actions()[np.arange(self.num_envs), actions]
        self.venv.step_async(actions)

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = self.venv.step_wait()
        assert isinstance(observations, np.ndarray)
        bonuses = self._bonuses[self._real]
        if self._function:
            reached = observations.copy()
            for row in np.flatnonzero(dones):
                reached[row] = infos[row]["terminal_observation"]
            # Copies keep the rollout safe from a function that works in place.
            given = (part.copy() for part in (self._observations, self._actions, rewards, dones))
            bonuses = bonuses + self._own_bonuses(*given, reached)
        self._observations = observations
        return observations, (rewards + self.share * bonuses).astype(np.float32), dones, infos

    def _own_bonuses(self, *transition: np.ndarray) -> np.ndarray:
        assert self._function is not None
        try:
            bonuses = np.asarray(self._function(*transition), np.float64)
        except Exception as error:
            raise InputError(f"shaping.function {self._name} failed: {brief(error)}") from error
        if bonuses.shape != (self.num_envs,) or not np.isfinite(bonuses).all():
            raise InputError(
                f"shaping.function {self._name} must return one finite number for each of the "
                f"{self.num_envs:,} games, not {brief(bonuses.tolist())}"
            )
        return bonuses
