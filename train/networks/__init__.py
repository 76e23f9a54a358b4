"""The networks that recipes can ask for. Each maps observations to logits and a value."""

import torch

MASKED = -1e9


def masked(logits: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
    return torch.where(masks != 0, logits, MASKED)
