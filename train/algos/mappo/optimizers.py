"""Which of the weights Adam trains, and which Muon does."""

from collections.abc import Collection
from typing import Any

import torch
from torch import nn

from pigpen.train.algos.muon import Muon

_MAX_GRAD_NORM = 0.5
# A narrower matrix has too few singular values for Muon to even out.
_NARROWEST_FOR_MUON = 8


def hidden_matrices(network: nn.Module, policy: Any) -> list[str]:
    """The names of the weights that suit Muon. The policy's heads do not: they must stay small."""
    in_heads = {weights for head in policy.heads() for weights in head.parameters()}
    return [
        name
        for name, weights in network.named_parameters()
        if weights.ndim == 2
        and min(weights.shape) >= _NARROWEST_FOR_MUON
        and weights not in in_heads
    ]


class Optimizers:
    """Muon for the weights that are named in `for_muon`, and Adam for all others."""

    def __init__(self, network: nn.Module, for_muon: Collection[str]) -> None:
        trained = {name: one for name, one in network.named_parameters() if one.requires_grad}
        self._weights, self._for_muon = list(trained.values()), list(for_muon)
        matrices = [weights for name, weights in trained.items() if name in for_muon]
        others = [weights for name, weights in trained.items() if name not in for_muon]
        # The keys are those under which a checkpoint holds their states.
        self._by_key: dict[str, Any] = {
            "optimizer": torch.optim.Adam([{"params": others}], eps=1e-5, fused=True)
        }
        if matrices:
            self._by_key["muon"] = Muon(matrices)

    def set_learning_rate(self, rate: float) -> None:
        for optimizer in self._by_key.values():
            optimizer.param_groups[0]["lr"] = rate

    def step(self) -> None:
        """Clip the gradients, and apply them."""
        nn.utils.clip_grad_norm_(self._weights, _MAX_GRAD_NORM)
        for optimizer in self._by_key.values():
            optimizer.step()

    def snapshot(self) -> dict[str, Any]:
        states = {key: one.state_dict()["state"] for key, one in self._by_key.items()}
        return states | {"for_muon": self._for_muon}

    @classmethod
    def restored(cls, network: nn.Module, snapshot: dict[str, Any]) -> "Optimizers":
        """Each weight stays with the optimiser that holds its state."""
        optimizers = cls(network, snapshot["for_muon"])
        for key, optimizer in optimizers._by_key.items():
            optimizer.load_state_dict(optimizer.state_dict() | {"state": snapshot[key]})
        return optimizers
