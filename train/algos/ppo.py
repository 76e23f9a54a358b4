"""Training against CPUs: sb3-contrib's MaskablePPO as it comes, with a policy and a callback."""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import LinearSchedule, get_device
from torch import Tensor, nn

from pigpen.core.errors import InputError, brief
from pigpen.train.distribution import draw_actions, entropy_of, masked_log_probs, spread_by_kind
from pigpen.train.networks import build_network
from pigpen.train.opponents.league import League
from pigpen.train.recipes.schema import Recipe
from pigpen.train.shaping import Shaped


def make_model(recipe: Recipe, league: League) -> MaskablePPO:
    ppo, shaping = recipe.ppo, recipe.shaping
    model = MaskablePPO(
        Policy,
        Shaped(league, shaping) if shaping.actions or shaping.function else league,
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
    model.set_logger(Logger(None, []))
    return model


class Policy(MaskableActorCriticPolicy):
    """A recipe's network as a policy.

    The two methods below do what the inherited ones do, without `MaskableCategorical`.
    """

    def __init__(self, observations: Any, actions: Any, schedule: Any, recipe: Recipe) -> None:
        super().__init__(observations, actions, schedule, net_arch=[], ortho_init=False)
        layers: Any = _WholeNetwork(build_network(recipe.config(), recipe.network))
        identity: Any = nn.Identity()
        self.mlp_extractor, self.action_net, self.value_net = layers, identity, identity
        self.optimizer = torch.optim.Adam(self.parameters(), eps=1e-5, fused=True)

    @property
    def network(self) -> nn.Module:
        return self.mlp_extractor.get_submodule("network")

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self._log_probs(obs, action_masks)
        uniforms = torch.rand(len(obs), device=obs.device)
        actions = log_probs.argmax(dim=1) if deterministic else draw_actions(log_probs, uniforms)
        return actions, values, log_probs.gather(1, actions[:, None])[:, 0]

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self._log_probs(obs, action_masks)
        return values, log_probs.gather(1, actions[:, None])[:, 0], entropy_of(log_probs)

    def _log_probs(self, obs: Tensor, masks: Any) -> tuple[Tensor, Tensor]:
        logits, values = self.mlp_extractor(obs)
        masks = torch.as_tensor(1 if masks is None else masks, device=logits.device)
        return masked_log_probs(logits, masks), values


class _WholeNetwork(nn.Module):
    """The place of SB3's hidden layers, filled by a network that has its own heads."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.network(observations)
        return logits, values[:, None]

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[0]

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[1]


class RecipeCallback(BaseCallback):
    """What a recipe asks of PPO that its arguments cannot say."""

    model: MaskablePPO

    def __init__(self, recipe: Recipe, league: League) -> None:
        super().__init__()
        self.recipe, self.league = recipe, league
        self._equal_weight = bool(recipe.league and recipe.league.equal_weight)
        self._kinds: list[np.ndarray] = []

    def _on_rollout_start(self) -> None:
        # Seeding each update afresh lets a resumed run go on exactly as an unbroken one would.
        entropy = [self.recipe.seed, self.model.num_timesteps]
        seed = np.random.SeedSequence(entropy).generate_state(1)
        np.random.seed(seed)  # noqa: NPY002
        torch.manual_seed(int(seed[0]))
        if isinstance(env := self.model.env, Shaped):
            env.share = self._annealed(1, self.recipe.shaping.final_share)
        self._kinds = [self.league.kinds()]

    def _on_step(self) -> bool:
        if self._equal_weight:
            self._kinds.append(self.league.kinds())
        return True

    def _on_rollout_end(self) -> None:
        buffer, ppo = self.model.rollout_buffer, self.recipe.ppo
        if not np.isfinite(buffer.advantages).all():
            raise InputError("training has diverged; try a lower ppo.learning_rate")
        if self._equal_weight:
            buffer.advantages /= spread_by_kind(buffer.advantages, np.array(self._kinds[:-1]))
        self.model.ent_coef = self._annealed(ppo.ent_coef, ppo.final_ent_coef)

    def _annealed(self, first: float, last: float) -> float:
        return first + (last - first) * min(self.model.num_timesteps / self.recipe.steps, 1)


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
