"""Which of the weights Adam trains, and which Muon does."""

from collections.abc import Collection
from typing import Any

from torch import nn

from pigpen.train.algos.optimizers import Adam, Muon, zeros_in_one_tensor
from pigpen.train.algos.workers import Workers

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
    """Muon for the weights that are named in `for_muon`, with `momentum`, and Adam for all others.

    Every worker takes the same steps, by the mean of their gradients.
    """

    def __init__(
        self, network: nn.Module, for_muon: Collection[str], momentum: float, workers: Workers
    ) -> None:
        trained = {name: one for name, one in network.named_parameters() if one.requires_grad}
        self._weights, self._for_muon = list(trained.values()), list(for_muon)
        self._workers = workers
        self._all_gradients, self._gradients = zeros_in_one_tensor(self._weights)
        matrices = [weights for name, weights in trained.items() if name in for_muon]
        others = [weights for name, weights in trained.items() if name not in for_muon]
        # The keys are those under which a checkpoint holds their states.
        self._by_key: dict[str, tuple[Adam | Muon, list[nn.Parameter]]] = {
            "optimizer": (Adam(others, eps=1e-5), others)
        }
        if matrices:
            self._by_key["muon"] = Muon(matrices, workers, momentum), matrices

    def clear_gradients(self) -> None:
        """Make the gradients parts of one tensor of zeros, which is exchanged and clipped whole."""
        self._all_gradients.zero_()
        for weights, gradient in zip(self._weights, self._gradients, strict=True):
            weights.grad = gradient

    def step(self, rate: float) -> None:
        """Average the workers' gradients, clip them, and apply them."""
        self._workers.mean(self._all_gradients)
        norm = self._all_gradients.norm()
        self._all_gradients *= (_MAX_GRAD_NORM / (norm + 1e-6)).clamp(max=1)
        for optimizer, _ in self._by_key.values():
            optimizer.step(rate)

    def snapshot(self) -> dict[str, Any]:
        states = {key: one.snapshot(weights) for key, (one, weights) in self._by_key.items()}
        return states | {"for_muon": self._for_muon}

    @classmethod
    def restored(
        cls, network: nn.Module, snapshot: dict[str, Any], momentum: float, workers: Workers
    ) -> "Optimizers":
        """Each weight stays with the optimiser that holds its state."""
        optimizers = cls(network, snapshot["for_muon"], momentum, workers)
        for key, (optimizer, weights) in optimizers._by_key.items():
            optimizer.restore(weights, snapshot[key])
        return optimizers
