"""The Muon optimiser, in float32.

`torch.optim.Muon` always multiplies in bfloat16. On a processor without such instructions that
takes over a quarter of the time of `td`. This one takes the same steps and has the same state.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM, WEIGHT_DECAY = 0.9, 0.01
_NEWTON_SCHULZ_STEPS = 5
# Each step maps a singular value `s` to `A * s + B * s**3 + C * s**5`.
_A, _B, _C = 3.4445, -4.775, 2.0315


class Muon(torch.optim.Optimizer):
    """Momentum whose steps are orthogonalised. The caller sets the learning rate of its group."""

    def __init__(self, matrices: Iterable[Tensor]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            momentum = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            update = _orthogonalised(matrix.grad.lerp(momentum, MOMENTUM))
            # This scale makes a step about as large as Adam's, so the two can share one rate.
            scale = 0.2 * max(matrix.shape) ** 0.5
            matrix.mul_(1 - group["lr"] * WEIGHT_DECAY)
            matrix.sub_(update, alpha=group["lr"] * scale)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Bring every singular value near to 1, by the Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=_B, alpha=_C)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=_A)
    return matrix
