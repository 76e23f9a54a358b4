"""Stable-Baselines3's `VecEnv`, on the native batch."""

from typing import Any

import numpy as np
from gymnasium import Wrapper, spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from pigpen.agents.opponents import make_single_agent_batch
from pigpen.envs.batch.single_agent import Outcome, SingleAgentBatch
from pigpen.envs.render.modes import METADATA, render


def make_vec_env(game: str, num_envs: int = 512, **options: Any) -> "SingleAgentVecEnv":
    """One seat against CPUs in many games. It takes the options of the Gymnasium view."""
    return SingleAgentVecEnv(make_single_agent_batch(game, num_envs, **options))


class SingleAgentVecEnv(VecEnv):
    def __init__(self, batch: SingleAgentBatch) -> None:
        self.batch, self.config = batch, batch.config
        self.render_mode = self.config.render_mode
        game = self.config.game
        super().__init__(
            batch.size, game.layout.space(self.config.memory), spaces.Discrete(len(game.actions))
        )
        self.metadata = METADATA
        self.returns, self.lengths = np.zeros(batch.size), np.zeros(batch.size, np.int64)
        self._actions = np.zeros(0, np.int64)

    def reset(self) -> np.ndarray:
        rows = self.batch.engine.all_rows()
        seeds = None if self._seeds[0] is None else self._seeds
        if all(options == self._options[0] for options in self._options):
            self.batch.reset(rows, seeds, self._options[0])
        else:
            for row, options in enumerate(self._options):
                self.batch.reset(rows[row : row + 1], seeds, options)
        self._reset_seeds()
        self._reset_options()
        self.returns[:], self.lengths[:] = 0, 0
        return self.batch.observe()[0]

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        outcome, done = self.play(self._actions)
        infos: list[dict[str, Any]] = [{"turns": turns} for turns in outcome.turns.tolist()]
        for row in np.flatnonzero(outcome.illegal):
            infos[row]["illegal_action"] = True
        ended = np.flatnonzero(done)
        for row, last in zip(ended, self.batch.observe(ended)[0], strict=True):
            infos[row] |= {
                "terminal_observation": last,
                "TimeLimit.truncated": bool(outcome.truncated[row]),
                "episode": {"r": float(self.returns[row]), "l": int(self.lengths[row])},
            }
        self.restart(ended)
        if self.render_mode == "human":
            self.render()
        return self.batch.observe()[0], outcome.rewards.astype(np.float32), done, infos

    def play(self, actions: np.ndarray) -> tuple[Outcome, np.ndarray]:
        """Step without building infos. The caller then restarts the games that are done."""
        outcome = self.batch.step(actions)
        self.returns += outcome.rewards
        self.lengths += 1
        return outcome, outcome.terminated | outcome.truncated

    def restart(self, rows: np.ndarray) -> None:
        self.returns[rows], self.lengths[rows] = 0, 0
        if len(rows):
            self.batch.reset(rows)

    def action_masks(self) -> np.ndarray:
        return self.batch.observe()[1]

    def get_images(self) -> list[Any]:
        return [render(self.config, state) for state in self.batch.engine.states]

    def render(self, mode: str | None = None) -> Any:
        """Pictures of all games side by side, or the text of the first."""
        if self.render_mode == "rgb_array":
            return super().render(mode)
        return render(self.config, self.batch.engine.states[0])

    def close(self) -> None:
        """There is nothing to release."""

    # There are no inner environments, so the batch answers for each of its games.

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        if method_name != "action_masks":
            raise AttributeError(f"the games have only the method action_masks, not {method_name}")
        masks = self.action_masks()
        return masks if indices is None else masks[list(self._get_indices(indices))]

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
