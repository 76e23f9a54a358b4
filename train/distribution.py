"""The masked distribution over actions, and the scaling of advantages."""

import numpy as np
import torch
from torch import Tensor

from pigpen.train.networks import MASKED

_LEAST_SPREAD = 1e-3


def masked_log_probs(logits: Tensor, masks: Tensor) -> Tensor:
    # Adding is faster than `torch.where`, and gives the same probabilities.
    return logits.add(1 - masks.float(), alpha=MASKED).log_softmax(dim=1)


def draw_actions(log_probs: Tensor, uniforms: Tensor) -> Tensor:
    """An action for each row, given a number in [0, 1) for each."""
    reached = _probs(log_probs).cumsum(dim=1)
    drawn = torch.searchsorted(reached, uniforms[:, None] * reached[:, -1:], right=True)
    return drawn.clamp_(max=reached.shape[1] - 1)[:, 0]


def entropy_of(log_probs: Tensor) -> Tensor:
    return -(_probs(log_probs) * log_probs).sum(dim=1)


def _probs(log_probs: Tensor) -> Tensor:
    """The same as `exp`, which is many times slower on the huge negatives of masked actions."""
    return log_probs.softmax(dim=1)


def spread_by_kind(advantages: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """For each advantage, the root mean square of all those of its kind."""
    squares = np.bincount(kinds.ravel(), np.square(advantages).ravel())
    counts = np.bincount(kinds.ravel())
    spreads: np.ndarray = np.sqrt(squares[kinds] / counts[kinds]) + _LEAST_SPREAD
    return spreads
