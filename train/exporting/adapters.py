"""Users' models as one kind of module: float observations in, logits and perhaps a value out."""

from collections.abc import Callable
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.qrdqn.policies import QRDQNPolicy
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor, nn

from pigpen.core.errors import InputError


def adapt(policy: nn.Module) -> tuple[nn.Module, Callable[[Tensor], Any]]:
    """The module to export, and the model's own route to its logits, to check that against."""
    return _adapt_sb3(policy) if isinstance(policy, BasePolicy) else (policy, policy)


def logits_and_value(answer: Any) -> tuple[Tensor, ...]:
    """A module's answer as `(logits,)` or `(logits, value)`."""
    logits, *rest = answer if isinstance(answer, tuple | list) else (answer,)
    if not isinstance(logits, Tensor):
        raise InputError(f"the model must return a tensor of logits, not {type(logits).__name__}")
    values = [part for part in rest if part is not None]
    shapes = (logits.shape[:1], (*logits.shape[:1], 1))
    if not torch.jit.is_tracing() and (
        len(values) > 1 or any(getattr(value, "shape", None) not in shapes for value in values)
    ):
        raise InputError(
            "after its logits the model may return only None or one value for each observation; "
            "a CPU cannot carry a hidden state"
        )
    return logits.float(), *(value.float().flatten() for value in values)


def _adapt_sb3(policy: BasePolicy) -> tuple[nn.Module, Callable[[Tensor], Any]]:
    if not isinstance(policy.observation_space, spaces.Box):
        raise InputError(
            "the model must take the plain observation vector, as the Gymnasium view gives it "
            'and PettingZoo does with mask_in="info"'
        )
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
