"""The masked distribution over actions, with its gradient.

Most actions are masked, so these loops visit only the legal ones. With torch's operations on all
of them, a step of `mappo` takes over a tenth longer. They run on the processor, as the games do.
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
        self._logits = logits = np.ascontiguousarray(logits, np.float32)
        # The legal actions of all rows lie in one flat array, and `starts` says where each begins.
        starts, actions = np.zeros(len(logits) + 1, np.int64), np.empty(logits.size + 1, np.uint8)
        gaps = np.empty(len(actions), np.float32)
        if masks.shape != logits.shape:
            raise ValueError(f"masks must have shape {logits.shape}, not {masks.shape}")
        _list_legal(logits, np.ascontiguousarray(masks, np.int8), starts, actions, gaps)
        self._legal = starts, actions, gaps, np.exp(gaps[: starts[-1]])
        self.entropies = np.empty(len(logits), np.float32)
        _normalise(*self._legal, self.entropies)

    def draw(self, uniforms: Array) -> Array:
        """An action for each row, given a number in [0, 1) for each."""
        drawn = np.empty(len(uniforms), np.int64)
        _draw(*self._legal, uniforms, drawn)
        return drawn

    def log_probs(self, chosen: Array) -> Array:
        found = np.empty(len(chosen), np.float32)
        _look_up(*self._legal, chosen, found)
        return found

    def gradient(self, chosen: Array, by_log_probs: Array, by_entropies: Array) -> Array:
        """A loss's gradient at the logits, from those at `log_probs(chosen)` and `entropies`."""
        slopes = np.zeros_like(self._logits)
        _gradient(*self._legal, self.entropies, chosen, by_log_probs, by_entropies, slopes)
        return slopes


def log_probs_and_entropies(logits: Tensor, masks: Array, chosen: Array) -> tuple[Tensor, Tensor]:
    """Those of a `MaskedDistribution`, as tensors that autograd can go back through."""
    return _Differentiable.apply(logits, masks, chosen)  # type: ignore[no-any-return, no-untyped-call]


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, masks: Array, chosen: Array) -> tuple[Tensor, ...]:
        ctx.moves, ctx.chosen = MaskedDistribution(to_numpy(logits), masks), chosen
        figures = ctx.moves.log_probs(chosen), ctx.moves.entropies
        return tuple(torch.from_numpy(one).to(logits.device) for one in figures)

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> tuple[Tensor, None, None]:
        gradient = ctx.moves.gradient(ctx.chosen, *(to_numpy(one.contiguous()) for one in slopes))
        return torch.from_numpy(gradient).to(slopes[0].device), None, None


def to_numpy(tensor: Tensor) -> Array:
    return tensor.numpy(force=True)


@kernel
def _list_legal(logits: Array, masks: Array, starts: Array, actions: Array, gaps: Array) -> None:
    """List each legal action, and how far its logit is below the highest of its row."""
    at = np.uintp(0)
    for row in range(len(logits)):
        first = at
        for action in range(logits.shape[1]):
            actions[at], gaps[at] = action, logits[row, action]
            at += np.uintp(masks[row, action] != 0)
        highest = gaps[first]
        for index in range(first, at):
            highest = max(highest, gaps[index])
        for index in range(first, at):
            gaps[index] -= highest
        starts[row + 1] = at


@kernel
def _normalise(starts: Array, actions: Array, gaps: Array, odds: Array, entropies: Array) -> None:
    """Turn the gaps into log-probabilities, and their exponentials into probabilities."""
    for row in range(len(entropies)):
        own = range(np.uintp(starts[row]), np.uintp(starts[row + 1]))
        total = weighted = np.float32(0)
        for index in own:
            total += odds[index]
            weighted += odds[index] * gaps[index]
        log_total, share = math.log(total), np.float32(1) / total
        entropies[row] = log_total - weighted * share
        for index in own:
            gaps[index] -= log_total
            odds[index] *= share


@kernel
def _draw(
    starts: Array, actions: Array, log_probs: Array, probs: Array, uniforms: Array, drawn: Array
) -> None:
    for row in range(len(drawn)):
        at, left = starts[row], uniforms[row] - probs[starts[row]]
        while left >= 0 and at + 1 < starts[row + 1]:
            at += 1
            left -= probs[at]
        drawn[row] = actions[at]


@kernel
def _look_up(
    starts: Array, actions: Array, log_probs: Array, probs: Array, chosen: Array, found: Array
) -> None:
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
    by_log_probs: Array,
    by_entropies: Array,
    slopes: Array,
) -> None:
    for row in range(len(chosen)):
        pull, bonus, entropy = by_log_probs[row], by_entropies[row], entropies[row]
        for at in range(np.uintp(starts[row]), np.uintp(starts[row + 1])):
            own = pull if actions[at] == chosen[row] else np.float32(0)
            slopes[row, actions[at]] = own - probs[at] * (pull + bonus * (log_probs[at] + entropy))
