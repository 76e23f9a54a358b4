"""The network that treats all suits, ranks or cards of the cards encoding alike."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from pigpen.core.errors import InputError
from pigpen.envs.spec import GameSpec
from pigpen.train.networks.layers import Layer, stack
from pigpen.train.networks.settings import NetworkSettings


class Described(NamedTuple):
    """The features of a batch of observations, with the batch axis last. They have no weights."""

    position: Tensor
    groups: list[Tensor]


class SharedNetwork(nn.Module):
    """Scores all suits, ranks or cards with the same weights, so relabelling them changes nothing.

    Each group's members are encoded and pooled. The pools join the position's features in a trunk,
    which gives the value and guides the scoring. An action's logit adds up the scores of what it
    belongs to, such as a card's suit and its rank.
    """

    def __init__(self, game: GameSpec, memory: str, settings: NetworkSettings) -> None:
        super().__init__()
        self.game, self.memory = game, memory
        if (part := game.features) is None:
            raise InputError(f"{game.title} has no shared network; set network.kind to 'mlp'")
        self.features = part.compute
        # The features of any one observation tell how many there are.
        example = torch.tensor(game.layout.space(memory).high)[None]
        position, groups = self.describe(example)
        widths = [round(group.width * settings.item_width) for group in part.groups]
        self.groups: Any = nn.ModuleList(
            _EncodedGroup(len(features), width, settings)
            if width
            else _WeighedGroup(len(features), settings)
            for features, width in zip(groups, widths, strict=True)
        )
        hidden_widths = [settings.width] * settings.depth
        self.trunk = stack(len(position) + sum(widths), *hidden_widths)
        self.others = Layer(settings.width, len(part.others), gain=0.01)
        self.value = Layer(settings.width, 1, gain=0.1)
        # This matrix has a row for each score, with a 1 for each action that the score counts for.
        scored = [actions for group in part.groups for actions in group.actions]
        scored += part.others
        members = [[action in actions for action in range(len(game.actions))] for actions in scored]
        self.members = nn.Buffer(torch.tensor(members).float(), persistent=False)

    def forward(self, seen: Tensor | Described) -> tuple[Tensor, Tensor]:
        position, features = seen if isinstance(seen, Described) else self.describe(seen)
        codes = [group.encode(one) for group, one in zip(self.groups, features, strict=True)]
        pools = [pool for _, pool in codes if pool is not None]
        summary = self.trunk(torch.cat([position, *pools]))
        scores = [group(code, summary) for group, (code, _) in zip(self.groups, codes, strict=True)]
        logits = torch.cat([*scores, self.others(summary)]).T @ self.members
        return logits, self.value(summary)[0]

    def heads(self) -> list[nn.Module]:
        return [*(group.head() for group in self.groups), self.others, self.value]

    def describe(self, observations: Tensor) -> Described:
        """The game's features of the observations. `forward` takes these in their place."""
        # In this copy each column of the observations lies together in memory.
        columns = observations.T.to(torch.float32, memory_format=torch.contiguous_format, copy=True)
        fields = self.game.layout.split(columns.T, self.memory)
        return Described(*self.features(torch, {name: one.t() for name, one in fields.items()}))


class _EncodedGroup(nn.Module):
    """Scores each member by a hidden layer over its own code and the trunk's summary."""

    def __init__(self, features: int, width: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.encoder = stack(features, *[width] * settings.item_depth)
        self.own = Layer(width, width)
        self.guide = Layer(settings.width, width, gain=1)
        self.score = Layer(width, 1, gain=0.1)

    def encode(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Each member's code, and their pool."""
        members = features.shape[1]
        code = self.encoder(features.flatten(1))
        return code, code.unflatten(1, (members, -1)).sum(dim=1) * members**-0.5

    def forward(self, code: Tensor, summary: Tensor) -> Tensor:
        by_member = self.own(code).unflatten(1, (-1, summary.shape[1]))
        hidden = by_member + self.guide(summary)[:, None]
        scores: Tensor = self.score(hidden.relu_().flatten(1))
        return scores.view(hidden.shape[1:])

    def head(self) -> nn.Module:
        return self.score


class _WeighedGroup(nn.Module):
    """Scores each member by a weighted sum of its features, with weights from the summary."""

    def __init__(self, features: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.weights = Layer(settings.width, features, gain=0.01)

    def encode(self, features: Tensor) -> tuple[Tensor, None]:
        return features, None

    def forward(self, features: Tensor, summary: Tensor) -> Tensor:
        return torch.sum(features * self.weights(summary)[:, None], dim=0)

    def head(self) -> nn.Module:
        return self.weights
