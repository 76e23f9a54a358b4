"""Users' models as one kind of module: float observations in, logits and perhaps a value out."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.qrdqn.policies import QRDQNPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.vec_env import VecNormalize
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor, nn

from pigpen.core.errors import InputError

# From observations to logits, by the model's own route, to check an export against.
Reference = Callable[[np.ndarray], Tensor]


def adapt(model: Any) -> tuple[nn.Module, Reference]:
    policy = model.policy if isinstance(model, BaseAlgorithm) else model
    if not isinstance(policy, nn.Module):
        raise InputError(
            f"export takes a Stable-Baselines3 model or a torch module, not {type(model).__name__}"
        )
    module, logits_of = _adapt_sb3(policy) if isinstance(policy, BasePolicy) else (policy, policy)
    scaler = model.get_vec_normalize_env() if isinstance(model, BaseAlgorithm) else None
    if scaler is not None and scaler.norm_obs:
        module = nn.Sequential(_Normalised(scaler), module)

    def reference(observations: np.ndarray) -> Tensor:
        seen = observations if scaler is None else scaler.normalize_obs(observations)
        device = next(policy.parameters(), torch.zeros(0)).device
        modes = {part: part.training for part in policy.modules()}
        try:
            policy.eval()
            with torch.no_grad():
                answer = logits_of(torch.as_tensor(seen, dtype=torch.float32, device=device))
        finally:
            for part, training in modes.items():
                part.training = training
        logits: Tensor = answer[0] if isinstance(answer, tuple) else answer
        return logits.cpu()

    return module, reference


def _adapt_sb3(policy: BasePolicy) -> tuple[nn.Module, Callable[[Tensor], Any]]:
    if not isinstance(policy.observation_space, spaces.Box):
        raise InputError("the model must take the plain observation vector of the Gymnasium view")
    if isinstance(policy, DQNPolicy):
        return policy.q_net, policy.q_net
    if isinstance(policy, QRDQNPolicy):
        mean = _MeanOfQuantiles(policy.quantile_net)
        return mean, mean
    actor_critics = (ActorCriticPolicy, MaskableActorCriticPolicy)
    if isinstance(policy, RecurrentActorCriticPolicy) or not isinstance(policy, actor_critics):
        raise InputError(
            f"cannot export a {type(policy).__name__}; "
            "export takes feed-forward actor-critic policies, DQN and QR-DQN"
        )
    own: Any = policy
    return _ActorCritic(own), lambda seen: own.get_distribution(seen).distribution.logits


class _ActorCritic(nn.Module):
    """The layers alone: the policy's `forward` builds a distribution, which does not export."""

    def __init__(self, policy: Any) -> None:
        super().__init__()
        self.actor_features = policy.pi_features_extractor
        self.critic_features = policy.vf_features_extractor
        self.hidden, self.logits, self.value = (
            policy.mlp_extractor,
            policy.action_net,
            policy.value_net,
        )

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        actor = self.hidden.forward_actor(self.actor_features(observations))
        critic = self.hidden.forward_critic(self.critic_features(observations))
        return self.logits(actor), self.value(critic)


class _MeanOfQuantiles(nn.Module):
    def __init__(self, quantiles: nn.Module) -> None:
        super().__init__()
        self.quantiles = quantiles

    def forward(self, observations: Tensor) -> Tensor:
        return torch.mean(self.quantiles(observations), dim=1)


class _Normalised(nn.Module):
    def __init__(self, scaler: VecNormalize) -> None:
        super().__init__()
        moments: Any = scaler.obs_rms
        self.mean = nn.Buffer(torch.tensor(moments.mean, dtype=torch.float64))
        self.spread = nn.Buffer(torch.tensor(moments.var + scaler.epsilon).sqrt())
        self.limit = scaler.clip_obs

    def forward(self, observations: Tensor) -> Tensor:
        return ((observations - self.mean) / self.spread).float().clamp(-self.limit, self.limit)
