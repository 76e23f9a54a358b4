"""A recipe's network as a policy of Stable-Baselines3."""

from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from pigpen.train.algos.distribution import draw_actions, entropy_of, masked_log_probs


class NetworkPolicy(MaskableActorCriticPolicy):
    """Its methods do what the inherited ones do, without the slow `MaskableCategorical`."""

    def __init__(self, observations: Any, actions: Any, schedule: Any, network: nn.Module) -> None:
        super().__init__(observations, actions, schedule, net_arch=[], ortho_init=False)
        layers: Any = _WholeNetwork(network)
        identity: Any = nn.Identity()
        self.mlp_extractor, self.action_net, self.value_net = layers, identity, identity
        self.optimizer = torch.optim.Adam(self.parameters(), eps=1e-5, fused=True)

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
        if masks is None:
            return logits.log_softmax(dim=1), values
        masks = torch.as_tensor(masks, device=logits.device).reshape(-1, logits.shape[1])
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
