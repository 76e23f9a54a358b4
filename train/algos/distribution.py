"""The masked distribution over actions."""

import torch
from torch import Tensor

# What is added to a masked action's logit. It is finite so that no gradient or product is NaN.
MASKED = -1e9


def masked_logits(logits: Tensor, masks: Tensor) -> Tensor:
    # Adding is faster than `torch.where`, and gives the same probabilities.
    return logits.add(1 - masks.float(), alpha=MASKED)


def masked_log_probs(logits: Tensor, masks: Tensor) -> Tensor:
    return masked_logits(logits, masks).log_softmax(dim=1)


def probs_of(log_probs: Tensor) -> Tensor:
    """The same as `exp`, which is many times slower on the huge negatives of masked actions."""
    return log_probs.softmax(dim=1)


def draw_actions(log_probs: Tensor, uniforms: Tensor) -> Tensor:
    """An action for each row, given a number in [0, 1) for each."""
    reached = probs_of(log_probs).cumsum(dim=1)
    drawn = torch.searchsorted(reached, uniforms[:, None] * reached[:, -1:], right=True)
    return drawn.clamp_(max=reached.shape[1] - 1)[:, 0]


def entropy_of(log_probs: Tensor) -> Tensor:
    return -(probs_of(log_probs) * log_probs).sum(dim=1)
