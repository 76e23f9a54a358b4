"""Plain networks on the whole observation."""

from torch import Tensor, nn

from pigpen.envs.encodings import Encoding
from pigpen.train.networks.layers import Layer, input_scale, stack
from pigpen.train.networks.settings import NetworkSettings


class Mlp(nn.Module):
    """Hidden layers of one width, with a head for the logits and one for the value."""

    def __init__(self, encoding: Encoding, settings: NetworkSettings) -> None:
        super().__init__()
        self.scale = input_scale(encoding)
        hidden_widths = [settings.width] * settings.depth
        self.trunk = stack(encoding.size, *hidden_widths, batch_first=True)
        self.logits = Layer(settings.width, encoding.n_actions, gain=0.01, batch_first=True)
        self.value = Layer(settings.width, 1, gain=0.1, batch_first=True)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        scaled = observations if self.scale is None else observations.float() * self.scale
        summary = self.trunk(scaled)
        return self.logits(summary), self.value(summary).view(-1)

    def heads(self) -> list[nn.Module]:
        return [self.logits, self.value]


class Critic(nn.Module):
    """An MLP that gives only a value."""

    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.layers = stack(*widths).append(Layer(widths[-1], 1, gain=0.1))

    def forward(self, inputs: Tensor) -> Tensor:
        values: Tensor = self.layers(inputs.T.float())[0]
        return values
