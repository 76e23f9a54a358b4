"""The training games, as quickly as MaskablePPO can take them."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from pigpen.train.vec_env import SingleAgentVecEnv


class BareVecEnv(SingleAgentVecEnv):
    """For a run with no code of the user's that could read the infos or the masks.

    With a dict and a mask for each game, a step of `ppo` takes over a tenth longer.
    """

    def step_wait(self) -> VecEnvStepReturn:
        outcome = self.batch.step(self._actions)
        self.batch.reset(outcome.terminated.nonzero()[0])
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        return self._observe(), outcome.rewards.astype(np.float32), outcome.terminated, infos

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        """All the masks come as one item, because MaskablePPO stacks the items one by one."""
        return [super().env_method(method_name, *args, indices=indices, **kwargs)]
