"""sb3-contrib's MaskablePPO, fitted to thousands of games at once.

The gradient update is inherited. Rollout collection and the masked distribution are replaced,
because at this batch size sb3-contrib's cost several times as much as the network itself.
"""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import LinearSchedule, get_device
from torch import Tensor

from pigpen.core.errors import InputError, brief
from pigpen.train.league import League
from pigpen.train.networks import MASKED, build_network
from pigpen.train.recipe import Recipe

_LEAST_SPREAD = 1e-3


class Policy(MaskableActorCriticPolicy):
    def __init__(self, *spaces_and_schedule: Any, recipe: Recipe) -> None:
        self.recipe = recipe
        super().__init__(*spaces_and_schedule)

    def _build(self, lr_schedule: Schedule) -> None:
        config = self.recipe.config()
        self.network = build_network(config, self.recipe.network)
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self._log_probs(obs, action_masks)
        reached = _probs(log_probs).cumsum(dim=1)
        targets = torch.rand_like(reached[:, -1:]) * reached[:, -1:]
        drawn = torch.searchsorted(reached, targets, right=True).clamp_(max=reached.shape[1] - 1)
        actions = log_probs.argmax(dim=1, keepdim=True) if deterministic else drawn
        return actions[:, 0], values, log_probs.gather(1, actions)[:, 0]

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self._log_probs(obs, action_masks)
        entropy = -(_probs(log_probs) * log_probs).sum(dim=1)
        return values, log_probs.gather(1, actions[:, None])[:, 0], entropy

    def predict_values(self, obs: Any) -> Tensor:
        values: Tensor = self.network(obs)[1]
        return values

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self.action_dist.proba_distribution(self._log_probs(obs, action_masks)[0])

    def _log_probs(self, obs: Tensor, masks: Any) -> tuple[Tensor, Tensor]:
        logits, values = self.network(obs)
        if masks is not None:
            blocked = 1 - torch.as_tensor(masks, device=logits.device).float()
            # This is faster than `masked`, and gives the same probabilities.
            logits = logits.add(blocked, alpha=MASKED)
        return logits.log_softmax(dim=1), values


def _probs(log_probs: Tensor) -> Tensor:
    """The same as `exp`, which is many times slower on the huge negatives of masked actions."""
    return log_probs.softmax(dim=1)


class LeaguePPO(MaskablePPO):
    def __init__(self, recipe: Recipe, league: League) -> None:
        self.recipe, self.league, ppo = recipe, league, recipe.ppo
        super().__init__(
            Policy,
            league,
            learning_rate=LinearSchedule(ppo.learning_rate, ppo.final_learning_rate, 1),
            n_steps=ppo.n_steps,
            batch_size=ppo.batch_size,
            n_epochs=ppo.epochs,
            gamma=ppo.gamma,
            gae_lambda=ppo.gae_lambda,
            clip_range=ppo.clip,
            vf_coef=ppo.value_weight,
            policy_kwargs={"recipe": recipe},
            seed=int(np.random.SeedSequence(recipe.seed).generate_state(1)[0]),
            device=check_device(recipe.device),
        )
        self._entropy = LinearSchedule(ppo.ent_coef, ppo.final_ent_coef, 1)
        self._shaping = LinearSchedule(1, recipe.shaping.final_share, 1)
        bonuses = recipe.shaping.actions
        self._bonuses = np.array([bonuses.get(name, 0) for name in league.config.game.actions])

    @property
    def network(self) -> torch.nn.Module:
        assert isinstance(self.policy, Policy)
        return self.policy.network

    def collect_rollouts(  # type: ignore[override]
        self, env: League, callback: BaseCallback, buffer: Any, steps: int, use_masking: bool = True
    ) -> bool:
        callback.on_rollout_start()
        buffer.reset()
        shaping = self._shaping(1 - self.num_timesteps / self.recipe.steps)
        observations, masks = env.batch.observe()
        kinds = []
        for _ in range(steps):
            kinds.append(env.kinds())
            with torch.no_grad():
                seen = torch.as_tensor(observations, device=self.device)
                drawn, values, log_probs = self.policy(seen, action_masks=masks)
            actions = drawn.cpu().numpy()
            outcome, done = env.play(actions)
            # Truncation is a draw, so unlike a time limit it is not bootstrapped.
            rewards = outcome.rewards + shaping * self._bonuses[actions] - env.overtime_costs()
            step = observations, actions, rewards, self._last_episode_starts, values, log_probs
            buffer.add(*step, action_masks=masks)
            if (ended := np.flatnonzero(done)).size:
                env.record(ended, outcome.truncated)
                env.restart(ended)
            (observations, masks), self._last_episode_starts = env.batch.observe(), done
        with torch.no_grad():
            values = self.policy.predict_values(torch.as_tensor(observations, device=self.device))
        if not values.isfinite().all():
            raise InputError("training has diverged; try a lower ppo.learning_rate")
        buffer.compute_returns_and_advantage(last_values=values, dones=done)
        if self.recipe.league and self.recipe.league.equal_weight:
            buffer.advantages /= spread_by_kind(buffer.advantages, np.array(kinds))
        self.num_timesteps += steps * env.num_envs
        return True

    def train(self) -> None:
        self.ent_coef = self._entropy(self._current_progress_remaining)
        super().train()

    def resume(self, callback: BaseCallback) -> None:
        """Train from the games' current states, up to the recipe's number of steps."""
        self._last_obs = self.league.batch.observe()[0]
        self._last_episode_starts = np.zeros(self.n_envs, np.bool_)
        remaining = self.recipe.steps - self.num_timesteps
        self.learn(remaining, callback, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]


def spread_by_kind(advantages: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """For each advantage, the root mean square of all those of its kind."""
    squares = np.bincount(kinds.ravel(), np.square(advantages).ravel())
    counts = np.bincount(kinds.ravel())
    spreads: np.ndarray = np.sqrt(squares[kinds] / counts[kinds]) + _LEAST_SPREAD
    return spreads


def check_device(name: str) -> str:
    """The device that `name` stands for, once a small computation has worked on it."""
    device = str(get_device(name)) if name == "auto" else name
    try:
        torch.ones(1, device=device).add(1).item()
    except Exception as error:  # Each kind of device raises its own type of error.
        chosen = ", which 'auto' chose," if name == "auto" else ""
        raise InputError(
            f"device {device!r}{chosen} is not available: {brief(error)}; try --set device=cpu"
        ) from None
    return device
