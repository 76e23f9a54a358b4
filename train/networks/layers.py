"""Layers whose batch axis comes last, which makes every operation a long, fast row."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from pigpen.envs.encodings import Encoding


class Layer(nn.Module):
    """A linear layer."""

    def __init__(self, inputs: int, outputs: int, gain: float = 2**0.5) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.orthogonal_(torch.empty(outputs, inputs)) * gain)
        self.bias = nn.Parameter(torch.zeros(outputs, 1))

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, self.weight, inputs)


def stack(*widths: int) -> nn.Sequential:
    pairs = ((Layer(*sizes), nn.ReLU(inplace=True)) for sizes in pairwise(widths))
    return nn.Sequential(*(layer for pair in pairs for layer in pair))


def input_scale(encoding: Encoding) -> Tensor | None:
    """A factor for each number of an observation, or `None` if the encoding has scaled them."""
    space = encoding.observation_space()
    if space.low.dtype.kind == "f":
        return None
    return nn.Buffer(torch.tensor(space.high, dtype=torch.float32).rsqrt())
