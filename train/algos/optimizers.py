"""The optimisers Adam and Muon, which take the same steps as torch's and have the same states.

They are not subclasses of `torch.optim.Optimizer`, because making one of those imports torch's
compiler, which takes over a second.
"""

from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam

from pigpen.train.algos.workers import ALONE, Workers

MOMENTUM, WEIGHT_DECAY = 0.9, 0.01
_NEWTON_SCHULZ_STEPS = 5
# Each step maps a singular value `s` to `A * s + B * s**3 + C * s**5`.
_A, _B, _C = 3.4445, -4.775, 2.0315

# What an optimiser keeps for one tensor of weights.
State = dict[str, Tensor]


class Optimizer:
    """Weights, and a state for each. A step passes over those that have no gradient."""

    def __init__(self, states: dict[Tensor, State]) -> None:
        self._states = states

    def snapshot(self, weights: Iterable[Tensor]) -> dict[int, State]:
        """The states of these weights, by their places in that list."""
        return {index: self._states[one] for index, one in enumerate(weights)}

    def restore(self, weights: Sequence[Tensor], snapshot: Mapping[int, State]) -> None:
        """Go back to a `snapshot` of these weights. Any that it lacks has taken no step yet."""
        for index, saved in snapshot.items():
            for name, tensor in self._states[weights[index]].items():
                tensor.copy_(saved[name].view_as(tensor))


class Adam(Optimizer):
    """Adam with its usual betas, in one fused call."""

    def __init__(self, weights: Iterable[Tensor], eps: float = 1e-8) -> None:
        super().__init__({one: _first_adam_state(one) for one in weights})
        self._eps = eps

    @torch.no_grad()
    def step(self, rate: float) -> None:
        gradients = {one: one.grad for one in self._states if one.grad is not None}
        states = [self._states[one] for one in gradients]
        adam(
            params=list(gradients),
            grads=list(gradients.values()),
            exp_avgs=[state["exp_avg"] for state in states],
            exp_avg_sqs=[state["exp_avg_sq"] for state in states],
            max_exp_avg_sqs=[],
            state_steps=[state["step"] for state in states],
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=rate,
            weight_decay=0,
            eps=self._eps,
            maximize=False,
        )


def _first_adam_state(weights: Tensor) -> State:
    return {
        "step": torch.zeros((), device=weights.device),
        "exp_avg": torch.zeros_like(weights),
        "exp_avg_sq": torch.zeros_like(weights),
    }


class Muon(Optimizer):
    """Momentum whose steps are orthogonalised.

    It multiplies in float32, since torch's bfloat16 is slow on processors that have no such
    instructions. `workers` must all have the same gradients. Each orthogonalises some of the
    matrices, and they exchange the results.
    """

    def __init__(
        self, matrices: Sequence[Tensor], workers: Workers = ALONE, momentum: float = MOMENTUM
    ) -> None:
        super().__init__({one: {"momentum_buffer": torch.zeros_like(one)} for one in matrices})
        self._momentum = momentum
        self._workers, self._own = workers, _own_matrices(matrices, workers)
        self._all_updates, updates = zeros_in_one_tensor(matrices)
        self._updates = dict(zip(matrices, updates, strict=True))

    @torch.no_grad()
    def step(self, rate: float) -> None:
        gradients = {one: one.grad for one in self._states if one.grad is not None}
        self._all_updates.zero_()
        for matrix, gradient in gradients.items():
            average = self._states[matrix]["momentum_buffer"].lerp_(gradient, 1 - self._momentum)
            if matrix in self._own:
                self._updates[matrix].copy_(_orthogonalised(gradient.lerp(average, self._momentum)))
        self._workers.sum(self._all_updates)
        for matrix in gradients:
            # This scale makes a step about as large as Adam's, so the two can share one rate.
            scale = 0.2 * max(matrix.shape) ** 0.5
            matrix.mul_(1 - rate * WEIGHT_DECAY).sub_(self._updates[matrix], alpha=rate * scale)


def zeros_in_one_tensor(like: Sequence[Tensor]) -> tuple[Tensor, list[Tensor]]:
    """A flat tensor, which workers can exchange at once, and its parts in the shapes of `like`."""
    sizes = [one.numel() for one in like]
    flat = like[0].new_zeros(sum(sizes))
    return flat, [part.view_as(one) for part, one in zip(flat.split(sizes), like, strict=True)]


def _own_matrices(matrices: Iterable[Tensor], workers: Workers) -> set[Tensor]:
    """From the costliest matrix down, each goes to the worker that has the least to do so far."""

    def cost(matrix: Tensor) -> int:
        return min(matrix.shape) * matrix.numel()

    loads, own = [0] * workers.size, set()
    for matrix in sorted(matrices, key=cost, reverse=True):
        rank = loads.index(min(loads))
        loads[rank] += cost(matrix)
        if rank == workers.rank:
            own.add(matrix)
    return own


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Bring every singular value near to 1, by the Newton-Schulz iteration."""
    rows, columns = matrix.shape
    if rows > columns:
        return _orthogonalised(matrix.T).T
    matrix = matrix / torch.linalg.vector_norm(matrix).clamp(min=1e-7)
    if columns >= 2 * rows:
        return _orthogonalising_factor(matrix @ matrix.T) @ matrix
    for _ in range(_NEWTON_SCHULZ_STEPS):
        matrix = torch.addmm(matrix, _higher_terms(matrix @ matrix.T), matrix, beta=_A)
    return matrix


def _orthogonalising_factor(gram: Tensor) -> Tensor:
    """The product of the factors of all steps, from the small Gram matrix alone.

    For a matrix that is three times as wide as it is high, this saves a third of the time.
    """
    first_term = _A * torch.eye(len(gram), dtype=gram.dtype, device=gram.device)
    product = factor = first_term + _higher_terms(gram)
    for _ in range(_NEWTON_SCHULZ_STEPS - 1):
        gram = factor @ gram @ factor
        factor = first_term + _higher_terms(gram)
        product = factor @ product
    return product


def _higher_terms(gram: Tensor) -> Tensor:
    """A step multiplies a matrix by `A` plus this polynomial in its Gram matrix."""
    return torch.addmm(gram, gram, gram, beta=_B, alpha=_C)
