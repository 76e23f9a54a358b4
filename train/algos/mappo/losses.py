"""The losses of `mappo`: PPO's own with hand-written gradients, and a user's term with autograd."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pigpen.core.errors import InputError, brief
from pigpen.train.algos.distribution import MaskedDistribution
from pigpen.train.user_code import UserFunction

# Minus infinity would turn the product of a probability and its logarithm into NaN.
_MASKED_LOGIT = -1e9


class LossInputs(NamedTuple):
    """One minibatch, as the function that `mappo.extra_loss` names is given it.

    The tensors have a row for each decision, and lie on the networks' device. Gradients flow back
    from `logits`, `log_probs`, `values` and the weights of `policy`. Do not change any in place.

    Attributes:
        observations: What the seats saw, as float32, in the recipe's encoding.
        masks: For each action, whether it was legal.
        actions: The actions that were drawn.
        logits: The policy's logits now, before the mask.
        log_probs: The log-probability of each action now. It is about -1e9 for a masked one.
        old_log_probs: The log-probability that the drawn action had when it was drawn.
        values: The policy's own values now, which become the exported CPU's.
        returns: The λ-returns, which are the targets of the values.
        advantages: The advantages, scaled as the policy loss takes them.
        policy: The policy network. Your own network is its attribute `module`.
        progress: The share of the run's steps that came before this update, from 0 to 1.
    """

    observations: Tensor
    masks: Tensor
    actions: Tensor
    logits: Tensor
    log_probs: Tensor
    old_log_probs: Tensor
    values: Tensor
    returns: Tensor
    advantages: Tensor
    policy: nn.Module
    progress: float


class PolicyLoss(NamedTuple):
    clipped_loss: float
    entropy: float
    # The gradient of `clipped_loss - ent_coef * entropy` at the logits.
    gradient: np.ndarray


def policy_loss(
    distribution: MaskedDistribution,
    actions: np.ndarray,
    old_log_probs: np.ndarray,
    advantages: np.ndarray,
    clip: float,
    ent_coef: float,
) -> PolicyLoss:
    """PPO's clipped loss and the entropy, both as means over the minibatch."""
    count = len(actions)
    ratios = np.exp(distribution.log_probs(actions) - old_log_probs)
    gains = ratios * advantages
    clipped_gains = ratios.clip(1 - clip, 1 + clip) * advantages
    # A gain is its own derivative by the log-probability, and a clipped one has none.
    log_prob_grads = np.where(gains <= clipped_gains, gains, 0) / -count
    entropy_grads = np.full(count, -ent_coef / count, np.float32)
    return PolicyLoss(
        clipped_loss=-np.minimum(gains, clipped_gains).sum() / count,
        entropy=distribution.entropies.sum() / count,
        gradient=distribution.gradient(actions, log_prob_grads, entropy_grads),
    )


def masked_log_probs(logits: Tensor, masks: Tensor) -> Tensor:
    return logits.masked_fill(masks == 0, _MASKED_LOGIT).log_softmax(dim=1)


def checked_term(function: UserFunction, inputs: LossInputs) -> Tensor:
    """The user's term of the loss, if it is one finite number that has a gradient."""
    term = function(inputs)
    if not isinstance(term, Tensor) or term.numel() != 1:
        found = f"one of shape {tuple(term.shape)}" if isinstance(term, Tensor) else brief(term)
        raise InputError(
            f"{function.label} must return a tensor of one number, such as a mean, not {found}"
        )
    if not term.requires_grad:
        raise InputError(
            f"{function.label} has no gradient, so it would change nothing; compute it with torch "
            "from logits, log_probs, values or the weights of policy"
        )
    if not math.isfinite(term.item()):
        raise InputError(f"{function.label} returned {term.item()}")
    return torch.reshape(term, ())
