"""Networks that carry a state from one turn of a seat to its next."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from pigpen.envs.encodings import Encoding
from pigpen.train.networks.gru_sequences import gru_states
from pigpen.train.networks.layers import Layer, input_scale, stack
from pigpen.train.networks.settings import NetworkSettings


class Recurrent(nn.Module):
    """`forward(observations, state)` gives logits, values and the next state.

    Only `remember` has to go turn by turn, so the work before and after it is done for whole
    sequences at once.
    """

    state_size: int

    def before(self, observations: Tensor) -> Tensor:
        """The inputs of `remember`, which do not depend on the state."""
        return observations

    def remember(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """What `after` needs of this turn, and the next state."""
        raise NotImplementedError

    def remember_sequences(self, inputs: Tensor, sizes: Sequence[int], state: Tensor) -> Tensor:
        """The first result of `remember` for every row of packed sequences."""
        remembered = []
        for turn in inputs.split(list(sizes)):
            output, state = self.remember(turn, state[: len(turn)])
            remembered.append(output)
        return torch.cat(remembered)

    def after(self, inputs: Tensor, remembered: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and the values, from the results of `before` and `remember`."""
        raise NotImplementedError

    def forward(self, observations: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        inputs = self.before(observations)
        remembered, state = self.remember(inputs, state)
        return *self.after(inputs, remembered), state

    def unroll(
        self, observations: Tensor, sizes: Sequence[int], state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits and values for packed sequences, which are sorted from longest to shortest.

        `observations` hold the first turn of every sequence, then the second turn of those that
        have one, and so on. `sizes` count the rows of each turn.
        """
        inputs = self.before(observations)
        return self.after(inputs, self.remember_sequences(inputs, sizes, state[: sizes[0]]))


class Gru(Recurrent):
    """An MLP with a GRU beside its last hidden layer."""

    def __init__(self, encoding: Encoding, settings: NetworkSettings) -> None:
        super().__init__()
        width, self.state_size = settings.width, settings.state_width
        self.scale = input_scale(encoding)
        self.encoder = stack(encoding.size, width)
        self.cell = nn.GRUCell(width, self.state_size)
        hidden_widths = [width] * max(settings.depth - 1, 1)
        self.trunk = stack(width + self.state_size, *hidden_widths)
        self.logits = Layer(width, encoding.n_actions, gain=0.01)
        self.value = Layer(width, 1, gain=0.1)

    def before(self, observations: Tensor) -> Tensor:
        scaled = observations if self.scale is None else observations.float() * self.scale
        inputs: Tensor = self.encoder(scaled.T).T
        return inputs

    def remember(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        state = self.cell(inputs, state)
        return state, state

    def remember_sequences(self, inputs: Tensor, sizes: Sequence[int], state: Tensor) -> Tensor:
        return gru_states(self.cell, inputs, sizes, state)

    def after(self, inputs: Tensor, remembered: Tensor) -> tuple[Tensor, Tensor]:
        summary = self.trunk(torch.cat([inputs, remembered], dim=1).T)
        return self.logits(summary).T, self.value(summary)[0]

    def heads(self) -> list[nn.Module]:
        return [self.logits, self.value]


def step(network: nn.Module, observations: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """One turn of any network. The state of one that is not recurrent has no columns."""
    if isinstance(network, Recurrent):
        return network(observations, state)  # type: ignore[no-any-return]
    logits, values = network(observations)
    return logits, values, state


def initial_state(network: nn.Module, rows: int) -> Tensor:
    """The state with which each of `rows` games begins."""
    size = network.state_size if isinstance(network, Recurrent) else 0
    return torch.zeros(rows, size, device=next(network.parameters()).device)
