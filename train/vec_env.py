"""Stable-Baselines3's `VecEnv`, on the native batch."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np
from gymnasium import Wrapper, spaces
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from pigpen.agents.opponents import make_single_agent_batch
from pigpen.core.jit.recycling import Recycler
from pigpen.envs.adapters.inner_envs import InnerEnvs
from pigpen.envs.batch.single_agent import Outcome, SingleAgentBatch
from pigpen.envs.render.modes import METADATA, render


def make_vec_env(game: str, num_envs: int = 512, **options: Any) -> "SingleAgentVecEnv":
    """Make a Stable-Baselines3 `VecEnv` in which the learner holds seat 0 of many games.

    All games are stepped in one compiled call. A game that ends begins anew in the same step, and
    its info has `terminal_observation`, `episode` and `win_shares`. Observations are float32, and
    `MaskablePPO` finds the action masks by itself.

    Args:
        game: The game's name or id, such as `"buta"` or `"pig-v1"`.
        num_envs: How many games are played at once.
        **options: The options of the Gymnasium environment, such as `opponents`, `memory`,
            `encoding`, `reward` and `vary`, and the game's rule options.

    Returns:
        The environment. Besides the methods of a `VecEnv` it has `action_masks`, `real_actions`,
        `state` and `table_indices`.

    Raises:
        InputError: If an option is unknown or out of range, or an opponent cannot play there.

    Example:
        >>> import pigpen.train
        >>> from sb3_contrib import MaskablePPO
        >>> env = pigpen.train.make_vec_env("buta", 8, players=2, opponents="safe")
        >>> MaskablePPO("MlpPolicy", env, n_steps=16, n_epochs=1).learn(128).num_timesteps
        128
    """
    return SingleAgentVecEnv(make_single_agent_batch(game, num_envs, **options))


class SingleAgentVecEnv(VecEnv):
    """The environment that `make_vec_env` returns."""

    def __init__(self, batch: SingleAgentBatch) -> None:
        self.batch, self.config = batch, batch.config
        self.tables = self.config.describe_tables()
        self.render_mode, self.skips_forced = self.config.render_mode, batch.skips_forced
        # Stable-Baselines3's buffers take the space's type, also for what VecNormalize has scaled.
        own = self.config.encoder.observation_space()
        floats = spaces.Box(0, own.high.astype(np.float32), dtype=np.float32)
        action_space = self.config.encoder.action_space()
        self._inner = InnerEnvs(batch, floats, action_space)
        super().__init__(batch.size, floats, action_space)
        self.metadata = METADATA
        # These add up the rewards and the steps of each game in progress.
        self.returns, self.lengths = np.zeros(batch.size), np.zeros(batch.size, np.int64)
        self._floats = Recycler([((batch.size, *floats.shape), np.float32)])
        self._actions = np.zeros(0, np.int64)
        self._masks: np.ndarray | None = None  # These belong to the observations last returned.
        no_shares = np.zeros(self.config.table.players)
        no_shares.flags.writeable = False  # The infos of all unfinished games share it.
        reset_info = {"turns": 0, "illegal_action": False, "win_shares": no_shares}
        self.reset_infos = [reset_info.copy() for _ in range(batch.size)]
        self._usual_info = reset_info | {"turns": 1, "TimeLimit.truncated": False}

    def seed(self, seed: int | Sequence[int | None] | None = None) -> Sequence[int | None]:
        """Seed the next `reset`: with unrelated seeds from one, or from a list with one a game."""
        self._seeds = [int(one) for one in self.batch.engine.seeds(seed)]
        return self._seeds

    def reset(self) -> np.ndarray:
        rows = self.batch.engine.all_rows()
        seeds = self._seeds if any(seed is not None for seed in self._seeds) else None
        if all(options == self._options[0] for options in self._options):
            self.batch.reset(rows, seeds, self._options[0])
        else:
            for row, options in enumerate(self._options):
                self.batch.reset(rows[row : row + 1], seeds, options)
        self._name_tables(self.reset_infos)
        self._reset_seeds()
        self._reset_options()
        self.returns[:], self.lengths[:] = 0, 0
        return self._observe()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        outcome, self._masks = self.batch.step(self._actions), None
        done = outcome.terminated | outcome.truncated
        self.returns += outcome.rewards
        self.lengths += 1
        # Copying one dict and correcting the few that differ is quicker than building each.
        infos = list(map(dict.copy, repeat(self._usual_info, self.num_envs)))
        longer = (outcome.turns > 1).nonzero()[0]
        for row, turns in zip(longer.tolist(), outcome.turns[longer].tolist(), strict=True):
            infos[row]["turns"] = turns
        for row in outcome.illegal.nonzero()[0].tolist():
            infos[row]["illegal_action"] = True
        self._name_tables(infos)
        if len(ended := done.nonzero()[0]):
            self._describe_endings(ended, outcome, infos)
            self.returns[ended], self.lengths[ended] = 0, 0
            self.batch.reset(ended)
            self._name_tables(self.reset_infos)
        if self.render_mode == "human":
            self.render()
        return self._observe(), outcome.rewards.astype(np.float32), done, infos

    def _name_tables(self, infos: list[dict[str, Any]]) -> None:
        if self.config.varied:
            for info, index in zip(infos, self.table_indices().tolist(), strict=True):
                info["table_index"] = index

    def _observe(self) -> np.ndarray:
        observations, self._masks = self.batch.observe()
        if observations.dtype == np.float32:
            return observations
        (floats,) = self._floats.take()
        floats[:] = observations
        return floats[...]  # The recycler knows by this view when the caller is done with it.

    def _describe_endings(
        self, rows: np.ndarray, outcome: Outcome, infos: list[dict[str, Any]]
    ) -> None:
        last_observations, _ = self.batch.observe(rows)
        endings = zip(
            rows.tolist(),
            last_observations.astype(np.float32),
            outcome.win_shares[rows],
            outcome.terminated[rows].tolist(),
            self.returns[rows].tolist(),
            self.lengths[rows].tolist(),
            strict=True,
        )
        for row, last_observation, win_shares, terminated, total, length in endings:
            info = infos[row]
            info["terminal_observation"] = last_observation
            info["win_shares"] = win_shares
            info["TimeLimit.truncated"] = not terminated
            info["episode"] = {"r": total, "l": length}

    def action_masks(self) -> np.ndarray:
        """The legal actions of each game, as an int8 array with a row for each."""
        return self.batch.observe()[1] if self._masks is None else self._masks.copy()

    def real_actions(self) -> np.ndarray:
        """What each action now means in each game, as an action of the cards encoding."""
        return self.batch.real_actions()

    def state(self) -> np.ndarray:
        """The whole position of each game, for a central critic."""
        return self.batch.engine.overviews()

    def table_indices(self) -> np.ndarray:
        """The index in `tables` of each game that is in progress."""
        return self.batch.engine.table_indices()

    def get_images(self) -> list[Any]:
        return list(self._inner.render())

    def render(self, mode: str | None = None) -> Any:
        """Pictures of all games side by side, or the text of the first."""
        if self.render_mode == "rgb_array":
            return super().render(mode)
        return render(self.config, self.batch.engine.states[0])

    def close(self) -> None:
        """There is nothing to release."""

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return self._inner.get(attr_name, self._get_indices(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._inner.set(attr_name, zip(self._get_indices(indices), repeat(value)))

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        if method_name not in InnerEnvs.METHODS:
            known = ", ".join(InnerEnvs.METHODS)
            raise AttributeError(f"the games have the methods {known}, but not {method_name}")
        owner = self if method_name == "action_masks" else self._inner
        answers = getattr(owner, method_name)(*args, **kwargs)
        return answers if indices is None else [answers[row] for row in self._get_indices(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        """Claim a `Monitor`, because only then does `evaluate_policy` read `info["episode"]`."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]
