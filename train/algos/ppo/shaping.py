"""Rewards that are added in training only. Reports show the game's own."""

import numpy as np
from pydantic import Field
from stable_baselines3.common.vec_env import VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from pigpen.core.errors import InputError, brief
from pigpen.core.validation import Settings
from pigpen.train.user_code import FunctionName, UserFunction
from pigpen.train.vec_env import SingleAgentVecEnv


class ShapingSettings(Settings):
    """The section `[shaping]` of a recipe."""

    actions: dict[str, float] = Field(
        {},
        description="A bonus for an action, by its name in the cards encoding, as in "
        "`{ flip = 0.004 }`.",
    )
    function: FunctionName | None = Field(
        None,
        description="Your own addition to the reward, as `module:attribute`. It is called with "
        "`(observations, actions, rewards, dones, next_observations)` for one step of all games, "
        "and returns a number for each game.",
    )
    final_share: float = Field(
        1.0,
        ge=0,
        le=1,
        description="How much of the shaping is left at the end of the run. The share falls to "
        "this from 1 in a straight line.",
    )

    def load_function(self) -> UserFunction | None:
        return UserFunction("shaping.function", self.function) if self.function else None


class Shaped(VecEnvWrapper):
    """The games with `share` times the bonuses added to their rewards."""

    venv: SingleAgentVecEnv

    def __init__(self, venv: SingleAgentVecEnv, settings: ShapingSettings) -> None:
        super().__init__(venv)
        self.share = 1.0
        self._function = settings.load_function()
        names = venv.config.game.actions
        self._action_bonuses = np.array([settings.actions.get(name, 0) for name in names])

    def reset(self) -> np.ndarray:
        self._observations = np.asarray(self.venv.reset())
        return self._observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions
        self._real_actions = self.venv.real_actions()[np.arange(self.num_envs), actions]
        self.venv.step_async(actions)

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = self.venv.step_wait()
        assert isinstance(observations, np.ndarray)
        bonuses = self._action_bonuses[self._real_actions]
        if self._function:
            reached = observations.copy()
            for row in np.flatnonzero(dones):
                reached[row] = infos[row]["terminal_observation"]
            # Copies keep the rollout safe from a function that works in place.
            copies = (part.copy() for part in (self._observations, self._actions, rewards, dones))
            bonuses = bonuses + self._checked_bonuses(self._function, *copies, reached)
        self._observations = observations
        return observations, (rewards + self.share * bonuses).astype(np.float32), dones, infos

    def _checked_bonuses(self, function: UserFunction, *transition: np.ndarray) -> np.ndarray:
        answer = function(*transition)
        try:
            bonuses = np.asarray(answer, np.float64)
            if bonuses.shape == (self.num_envs,) and np.isfinite(bonuses).all():
                return bonuses
        except (TypeError, ValueError, RuntimeError):
            pass  # It is not an array of numbers at all.
        raise InputError(
            f"{function.label} must return one finite number for each of the "
            f"{self.num_envs:,} games, not {brief(answer)}"
        )
