"""Networks for an encoding whose labels are alike, such as the suits, and are its first actions.

All labels are scored by the same weights, so what is learnt about one holds for the others.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pigpen.envs.encodings import Encoding
from pigpen.train.networks.gru_sequences import gru_states
from pigpen.train.networks.recurrent import Recurrent
from pigpen.train.networks.settings import NetworkSettings


class ByLabelNetwork(nn.Module):
    """Encodes each label, pools the codes into a summary, and scores each label beside that.

    The codes have a row for each label of each observation. `extra` is the width of the states
    that the caller gives to `decode` beside them.
    """

    def __init__(self, encoding: Encoding, settings: NetworkSettings, extra: int = 0) -> None:
        super().__init__()
        # Some columns of an observation describe one label, and the rest are common to all.
        own = np.asarray(encoding.columns_by_label)
        common = np.setdiff1d(range(encoding.size), own)
        self.own_columns = nn.Buffer(torch.tensor(own).long(), persistent=False)
        self.common_columns = nn.Buffer(torch.tensor(common), persistent=False)
        width, item_width = settings.width, settings.item_width
        self.own = _linear(own.shape[1], item_width)
        self.common = _linear(len(common), item_width, gain=1)
        self.item = _linear(item_width + extra, width)
        self.pool = _linear(width, width)
        self.hidden = _linear(width, width, gain=1)
        self.guide = _linear(width, width, gain=1)
        self.score = _linear(width, 1, gain=0.01)
        self.others = _linear(width, encoding.n_actions - len(own), gain=0.01)
        self.value = _linear(width, 1, gain=0.1)

    def encode(self, observations: Tensor) -> Tensor:
        """The codes, as `(batch * labels, item_width)`."""
        own = observations.index_select(1, self.own_columns.flatten())
        common = self.common(observations.index_select(1, self.common_columns))
        return self._joined(self.own(own.view(-1, self.own.in_features)), common)

    def decode(self, codes: Tensor, states: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The logits and the values, from the labels' codes."""
        if states is None:
            items = self.item(codes)
        else:
            # Taking the layer's weights apart is quicker than putting its inputs together.
            widths = [self.own.out_features, self.item.in_features - self.own.out_features]
            for_codes, for_states = self.item.weight.split(widths, dim=1)
            items = nn.functional.linear(codes, for_codes, self.item.bias)
            items = items.addmm(states, for_states.T)
        items = items.relu_()
        # The gradient of a sum takes no time, unlike that of a mean.
        pooled = self._by_label(items).sum(dim=1) / self.own_columns.shape[0]
        summary = self.pool(pooled).relu_()
        hidden = self._joined(self.hidden(items), self.guide(summary))
        # One product serves both heads, so that `hidden` gets one gradient and not two.
        weights = torch.cat([self.score.weight, self.value.weight])
        biases = torch.cat([self.score.bias, self.value.bias])
        scores, values = self._by_label(nn.functional.linear(hidden, weights, biases)).unbind(dim=2)
        return torch.cat([scores, self.others(summary)], dim=1), values.mean(dim=1)

    def _joined(self, own: Tensor, common: Tensor) -> Tensor:
        """The ReLU of each label's row plus its observation's row."""
        return (self._by_label(own) + common[:, None]).relu_().flatten(0, 1)

    def _by_label(self, rows: Tensor) -> Tensor:
        return rows.view(-1, self.own_columns.shape[0], rows.shape[1])

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.decode(self.encode(observations))

    def heads(self) -> list[nn.Module]:
        return [self.score, self.others, self.value]


class ByLabelGru(Recurrent):
    """The same network, in which each label also has a state."""

    def __init__(self, encoding: Encoding, settings: NetworkSettings) -> None:
        super().__init__()
        self.body = ByLabelNetwork(encoding, settings, extra=settings.state_width)
        self.cell = nn.GRUCell(settings.item_width, settings.state_width)
        self.state_size = len(self.body.own_columns) * settings.state_width

    def before(self, observations: Tensor) -> Tensor:
        return self.body.encode(observations)

    def remember(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        by_label = self.cell(inputs, state.reshape(-1, self.cell.hidden_size))
        return by_label, by_label.view(-1, self.state_size)

    def remember_sequences(self, inputs: Tensor, sizes: Sequence[int], state: Tensor) -> Tensor:
        labels = len(self.body.own_columns)
        first = state.reshape(-1, self.cell.hidden_size)
        return gru_states(self.cell, inputs, [labels * size for size in sizes], first)

    def after(self, inputs: Tensor, remembered: Tensor) -> tuple[Tensor, Tensor]:
        return self.body.decode(inputs, remembered)

    def heads(self) -> list[nn.Module]:
        return self.body.heads()


def _linear(inputs: int, outputs: int, gain: float = 2**0.5) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer
