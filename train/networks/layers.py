"""The layers that the built-in networks are made of."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from pigpen.envs.encodings import Encoding


class Layer(nn.Module):
    """A linear layer. Its inputs have their batch axis last, unless `batch_first`."""

    def __init__(
        self, inputs: int, outputs: int, gain: float = 2**0.5, batch_first: bool = False
    ) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.orthogonal_(torch.empty(outputs, inputs)) * gain)
        self.bias = nn.Parameter(torch.zeros(outputs, 1))
        self.batch_first = batch_first

    def forward(self, inputs: Tensor) -> Tensor:
        if self.batch_first:
            return nn.functional.linear(inputs, self.weight, self.bias.view(-1))
        return torch.addmm(self.bias, self.weight, inputs)


def stack(*widths: int, batch_first: bool = False) -> nn.Sequential:
    """Linear layers from each of the `widths` to the next, with a ReLU after each."""
    layers = nn.Sequential()
    for inputs, outputs in pairwise(widths):
        layers.append(Layer(inputs, outputs, batch_first=batch_first))
        layers.append(nn.ReLU(inplace=True))
    return layers


def input_scale(encoding: Encoding) -> Tensor | None:
    """A factor for each number of an observation, or `None` if the encoding has scaled them."""
    space = encoding.observation_space()
    if space.low.dtype.kind == "f":
        return None
    return nn.Buffer(torch.tensor(space.high, dtype=torch.float32).rsqrt())
