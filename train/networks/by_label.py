"""Networks for an encoding whose labels are alike, such as the suits, and are its first actions.

All labels are scored by the same weights, so what is learnt about one holds for the others.
"""

import numpy as np
import torch
from torch import Tensor, nn

from pigpen.envs.encodings import Encoding
from pigpen.train.networks.recurrent import Recurrent
from pigpen.train.networks.settings import NetworkSettings


class ByLabelNetwork(nn.Module):
    """Encodes each label, pools the codes into a summary, and scores each label beside that.

    `extra` is how many numbers the caller adds to each code between `encode` and `decode`.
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
        """A code for each label, as `(batch, labels, item_width)`."""
        own = self.own(observations[:, self.own_columns])
        codes: Tensor = own + self.common(observations[:, self.common_columns])[:, None]
        return codes.relu_()

    def decode(self, codes: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and the values, from the labels' codes."""
        items = self.item(codes).relu_()
        summary = self.pool(items.mean(dim=1)).relu_()
        hidden = (self.hidden(items) + self.guide(summary)[:, None]).relu_()
        logits = torch.cat([self.score(hidden)[..., 0], self.others(summary)], dim=1)
        return logits, self.value(hidden.mean(dim=1))[:, 0]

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
        width = self.cell.hidden_size
        state = self.cell(inputs.flatten(0, 1), state.reshape(-1, width))
        return state.view(-1, inputs.shape[1], width), state.view(-1, self.state_size)

    def after(self, inputs: Tensor, remembered: Tensor) -> tuple[Tensor, Tensor]:
        return self.body.decode(torch.cat([inputs, remembered], dim=2))

    def heads(self) -> list[nn.Module]:
        return self.body.heads()


def _linear(inputs: int, outputs: int, gain: float = 2**0.5) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer
