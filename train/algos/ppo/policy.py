"""A recipe's network as a policy of Stable-Baselines3.

Saved models name `NetworkPolicy`, and hold weights under the names of its attributes.
"""

from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from pigpen.train.algos.distribution import MaskedDistribution, log_probs_and_entropies, to_numpy


class NetworkPolicy(MaskableActorCriticPolicy):
    """Its methods do what the inherited ones do, without the slow `MaskableCategorical`."""

    def __init__(self, observations: Any, actions: Any, schedule: Any, network: nn.Module) -> None:
        super().__init__(observations, actions, schedule, net_arch=[], ortho_init=False)
        # The network has its own heads, so the policy's two pass its outputs on as they are.
        layers: Any = _WholeNetwork(network)
        identity: Any = nn.Identity()
        self.mlp_extractor, self.action_net, self.value_net = layers, identity, identity
        self.optimizer = torch.optim.Adam(self.parameters(), eps=1e-5, fused=True)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        if deterministic or action_masks is None:
            return super().forward(obs, deterministic, action_masks)
        logits, values = self.mlp_extractor(obs)
        distribution = MaskedDistribution(to_numpy(logits), action_masks.reshape(logits.shape))
        actions = distribution.draw(torch.rand(len(obs)).numpy())
        log_probs = distribution.log_probs(actions)
        return torch.from_numpy(actions), values, torch.from_numpy(log_probs)

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        if action_masks is None:
            return super().evaluate_actions(obs, actions)
        logits, values = self.mlp_extractor(obs)
        return values, *log_probs_and_entropies(logits, to_numpy(action_masks), to_numpy(actions))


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
