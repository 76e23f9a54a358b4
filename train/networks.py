"""The networks that recipes can ask for. Each maps observations to logits and a value."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from pigpen.agents.loader import agent_part
from pigpen.envs.game import Game
from pigpen.train.recipe import NetworkSettings

# What a masked action's logit becomes. It is finite so that no gradient or product is NaN.
MASKED = -1e9


def build_network(game: Game, memory: str, settings: NetworkSettings) -> nn.Module:
    kind = SharedNetwork if settings.kind == "shared" else PlainNetwork
    return kind(game, memory, settings)


def masked(logits: Tensor, masks: Tensor) -> Tensor:
    return torch.where(masks != 0, logits, MASKED)


class PlainNetwork(nn.Module):
    """An MLP on the raw observation."""

    def __init__(self, game: Game, memory: str, settings: NetworkSettings) -> None:
        super().__init__()
        high = torch.tensor(game.layout.space(memory).high, dtype=torch.float32)
        self.scale = nn.Buffer(high.rsqrt())
        self.trunk = _stack(len(high), *[settings.width] * settings.depth)
        self.logits = _linear(settings.width, len(game.actions), gain=0.01)
        self.value = _linear(settings.width, 1, gain=0.1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        summary = self.trunk(observations.float() * self.scale)
        return self.logits(summary), self.value(summary)[:, 0]


class SharedNetwork(nn.Module):
    """Scores every item in the hand, a card or a rank, with the same weights.

    Only items that are held are computed, which is several times less work than all of them. Their
    sum joins the features of the position in a trunk, which gives the value, scores the remaining
    actions, and says what to look for in an item.
    """

    def __init__(self, game: Game, memory: str, settings: NetworkSettings) -> None:
        super().__init__()
        self.game, self.memory = game, memory
        part = agent_part(game, "features")
        self.features, self.items = part.features, part.ITEMS
        width, item_width = settings.width, settings.item_width
        _, _, context, items = self._describe(torch.ones(1, game.layout.sizes[memory]))
        self.item = _linear(items.shape[1], item_width)
        self.hint = _linear(context.shape[1], item_width, gain=0.5)
        self.deeper_item = _stack(item_width, item_width)
        self.trunk = _stack(context.shape[1] + item_width, *[width] * settings.depth)
        self.query = _linear(width, item_width, gain=0.01)
        self.other_logits = _linear(width, len(game.actions) - self.items, gain=0.01)
        self.value = _linear(width, 1, gain=0.1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        rows, held, context, items = self._describe(observations.float())
        size = context.shape[0]
        items = (self.item(items) + self.hint(context).index_select(0, rows)).relu_()
        items = self.deeper_item(items)
        pooled = items.new_zeros(size, items.shape[1]).index_add(0, rows, items)
        summary = self.trunk(torch.cat([context, pooled / self.items**0.7], dim=1))
        scores = (items * self.query(summary).index_select(0, rows)).sum(dim=1)
        item_logits = scores.new_zeros(size, self.items).index_put((rows, held), scores)
        logits = torch.cat([item_logits, self.other_logits(summary)], dim=1)
        return logits, self.value(summary)[:, 0]

    def _describe(self, observations: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        fields = self.game.layout.split(observations, self.memory)
        rows, held = fields["hand"].nonzero(as_tuple=True)
        return rows, held, *self.features(torch, fields, rows, held)


def _linear(inputs: int, outputs: int, gain: float = 2**0.5) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)  # type: ignore[arg-type]
    nn.init.zeros_(layer.bias)
    return layer


def _stack(*widths: int) -> nn.Sequential:
    pairs = ((_linear(*sizes), nn.ReLU(inplace=True)) for sizes in pairwise(widths))
    return nn.Sequential(*(layer for pair in pairs for layer in pair))
