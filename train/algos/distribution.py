"""The masked distribution over actions, with its gradient.

Most actions are masked, so these loops visit only the legal ones. With torch's operations on all
of them, a step of `mappo` takes over a tenth longer. They run on the processor, as the games do.

The legal actions of all rows lie in flat arrays, in which those of a row run from `starts[row]` up
to `starts[row + 1]`. The kernels index these with unsigned numbers, because Numba tests each signed
index for being negative.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pigpen.core.jit import kernel

Array = np.ndarray


class MaskedDistribution:
    """The softmax of each row of `logits` over the actions that its mask allows, at least one."""

    def __init__(self, logits: Array, masks: Array) -> None:
        if masks.shape != logits.shape:
            raise ValueError(f"masks must have shape {logits.shape}, not {masks.shape}")
        self._shape = logits.shape
        self._starts = np.zeros(len(logits) + 1, np.int64)
        # `_list_legal` writes one place past the last legal action.
        self._actions = np.empty(logits.size + 1, np.uint8)
        self._log_probs = np.empty(logits.size + 1, np.float32)
        logits = np.ascontiguousarray(logits, np.float32)
        masks = np.ascontiguousarray(masks, np.int8)
        _list_legal(logits, masks, self._starts, self._actions, self._log_probs)
        self._probs = np.exp(self._log_probs[: self._starts[-1]])
        self.entropies = np.empty(len(logits), np.float32)
        _normalise(self._starts, self._log_probs, self._probs, self.entropies)

    def draw(self, uniforms: Array) -> Array:
        """An action for each row, given a number in [0, 1) for each."""
        drawn = np.empty(len(uniforms), np.int64)
        _draw(self._starts, self._actions, self._probs, uniforms, drawn)
        return drawn

    def log_probs(self, chosen: Array) -> Array:
        """The log-probability of one legal action in each row."""
        found = np.empty(len(chosen), np.float32)
        _look_up(self._starts, self._actions, self._log_probs, chosen, found)
        return found

    def gradient(self, chosen: Array, log_prob_grads: Array, entropy_grads: Array) -> Array:
        """A loss's gradient at the logits, from those at `log_probs(chosen)` and `entropies`."""
        logit_grads = np.zeros(self._shape, np.float32)
        _gradient(
            self._starts,
            self._actions,
            self._log_probs,
            self._probs,
            self.entropies,
            chosen,
            log_prob_grads,
            entropy_grads,
            logit_grads,
        )
        return logit_grads


def log_probs_and_entropies(logits: Tensor, masks: Array, chosen: Array) -> tuple[Tensor, Tensor]:
    """Those of a `MaskedDistribution`, as tensors that autograd can go back through."""
    return _Differentiable.apply(logits, masks, chosen)  # type: ignore[no-any-return, no-untyped-call]


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, masks: Array, chosen: Array) -> tuple[Tensor, Tensor]:
        ctx.distribution, ctx.chosen = MaskedDistribution(to_numpy(logits), masks), chosen
        log_probs = torch.from_numpy(ctx.distribution.log_probs(chosen))
        entropies = torch.from_numpy(ctx.distribution.entropies)
        return log_probs.to(logits.device), entropies.to(logits.device)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, None, None]:
        log_prob_grads, entropy_grads = (to_numpy(grad.contiguous()) for grad in grads)
        logit_grads = ctx.distribution.gradient(ctx.chosen, log_prob_grads, entropy_grads)
        return torch.from_numpy(logit_grads).to(grads[0].device), None, None


def to_numpy(tensor: Tensor) -> Array:
    return tensor.numpy(force=True)


@kernel
def _list_legal(logits: Array, masks: Array, starts: Array, actions: Array, shifted: Array) -> None:
    """List each legal action with its logit, less the highest legal logit of its row."""
    at = np.uintp(0)
    for row in range(len(logits)):
        first = at
        for action in range(logits.shape[1]):
            # The next action overwrites a masked one, which saves a branch that is hard to predict.
            actions[at], shifted[at] = action, logits[row, action]
            at += np.uintp(masks[row, action] != 0)
        highest = shifted[first]
        for index in range(first, at):
            highest = max(highest, shifted[index])
        for index in range(first, at):
            shifted[index] -= highest
        starts[row + 1] = at


@kernel
def _normalise(starts: Array, shifted: Array, odds: Array, entropies: Array) -> None:
    """Turn shifted logits into log-probabilities, and their exponentials into probabilities."""
    for row in range(len(entropies)):
        legal = range(np.uintp(starts[row]), np.uintp(starts[row + 1]))
        total = weighted = np.float32(0)
        for index in legal:
            total += odds[index]
            weighted += odds[index] * shifted[index]
        log_total, scale = math.log(total), np.float32(1) / total
        entropies[row] = log_total - weighted * scale
        for index in legal:
            shifted[index] -= log_total
            odds[index] *= scale


@kernel
def _draw(starts: Array, actions: Array, probs: Array, uniforms: Array, drawn: Array) -> None:
    for row in range(len(drawn)):
        at = starts[row]
        remaining = uniforms[row] - probs[at]
        while remaining >= 0 and at + 1 < starts[row + 1]:
            at += 1
            remaining -= probs[at]
        drawn[row] = actions[at]


@kernel
def _look_up(starts: Array, actions: Array, log_probs: Array, chosen: Array, found: Array) -> None:
    for row in range(len(chosen)):
        at = starts[row]
        while actions[at] != chosen[row] and at + 1 < starts[row + 1]:
            at += 1
        found[row] = log_probs[at]


@kernel
def _gradient(
    starts: Array,
    actions: Array,
    log_probs: Array,
    probs: Array,
    entropies: Array,
    chosen: Array,
    log_prob_grads: Array,
    entropy_grads: Array,
    logit_grads: Array,
) -> None:
    """Apply the chain rule at the logit of each legal action `a`.

    The derivative of the chosen action's log-probability is `1 - p(a)` if `a` is that action, and
    otherwise `-p(a)`. That of the entropy `H` is `-p(a) * (log p(a) + H)`.
    """
    for row in range(len(chosen)):
        log_prob_grad, entropy_grad = log_prob_grads[row], entropy_grads[row]
        entropy = entropies[row]
        for at in range(np.uintp(starts[row]), np.uintp(starts[row + 1])):
            if_chosen = log_prob_grad if actions[at] == chosen[row] else np.float32(0)
            per_probability = log_prob_grad + entropy_grad * (log_probs[at] + entropy)
            logit_grads[row, actions[at]] = if_chosen - probs[at] * per_probability
