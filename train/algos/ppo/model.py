"""The model that callbacks see: MaskablePPO, run one update at a time."""

import io
from typing import Any

import cloudpickle
import sb3_contrib
import torch
from stable_baselines3.common.callbacks import BaseCallback

_NUMPY_SEEDS = 2**32


class MaskablePPO(sb3_contrib.MaskablePPO):
    """sb3-contrib's class with `learn` taken apart, so that a run can act between two updates.

    Calling `learn` for each update would tell the callbacks that each is a whole run. The class
    keeps its parent's name, because loggers record that as the algorithm.
    """

    def set_random_seed(self, seed: int | None = None) -> None:
        """Do nothing, because the run seeds the generators itself before each update."""

    def start(self, steps: int, total_steps: int) -> None:
        """Prepare to learn from `steps` on, as `learn` does before it calls any callback."""
        self.num_timesteps = steps
        self._setup_learn(total_steps - steps, reset_num_timesteps=False)
        self._note_progress()

    def collect(self, callback: BaseCallback) -> bool:
        """Play one rollout. Return `False` if a callback has stopped it."""
        assert self.env is not None
        finished = self.collect_rollouts(self.env, callback, self.rollout_buffer, self.n_steps)
        self._note_progress()
        return finished

    def _note_progress(self) -> None:
        """Tell the schedules how far the run is. `learning_rate` follows its own."""
        steps = min(self.num_timesteps, self._total_timesteps)
        self._update_current_progress_remaining(steps, self._total_timesteps)
        # It stays a number, because callbacks hand it to loggers that take nothing else.
        self.learning_rate = self.lr_schedule(self._current_progress_remaining)
        self.policy.optimizer.param_groups[0]["lr"] = self.learning_rate

    def _excluded_save_params(self) -> list[str]:
        # A model that is loaded and trained further must not write into the run's log.
        excluded = [*super()._excluded_save_params(), "tensorboard_log"]
        # Loading gives the seed to NumPy's global generator, which refuses a large one.
        if self.seed is not None and self.seed >= _NUMPY_SEEDS:
            excluded.append("seed")
        return excluded


class PolicyKwargs(dict[str, Any]):
    """A model's `policy_kwargs`, whose tensors are on the processor after unpickling.

    Stable-Baselines3 pickles them into a `.zip` as they are, so a network from a GPU could be
    loaded only where there is one.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        content = io.BytesIO()
        torch.save(dict(self), content, pickle_module=cloudpickle)
        return load_policy_kwargs, (content.getvalue(),)


def load_policy_kwargs(content: bytes) -> PolicyKwargs:
    """Unpickle a `PolicyKwargs`. Saved models name this function, so it must stay here."""
    return PolicyKwargs(torch.load(io.BytesIO(content), map_location="cpu", weights_only=False))
