"""The networks that recipes can ask for. Each maps observations to logits and a value.

Inside the built-in ones the batch axis comes last: see `pigpen.envs.features`.
"""

from itertools import pairwise
from typing import Any

import torch
from gymnasium import spaces
from torch import Tensor, nn

from pigpen.agents.loader import import_attribute
from pigpen.core.errors import InputError, brief
from pigpen.envs.config import Config
from pigpen.envs.spec import GameSpec
from pigpen.train.recipes.schema import NetworkSettings

# What a masked action's logit becomes. It is finite so that no gradient or product is NaN.
MASKED = -1e9
_TRIAL_ROWS = 3


def build_network(config: Config, settings: NetworkSettings) -> nn.Module:
    if settings.kind == "shared":
        return SharedNetwork(config.game, config.memory, settings)
    return (PlainNetwork if settings.kind == "mlp" else OwnNetwork)(config, settings)


def masked(logits: Tensor, masks: Tensor) -> Tensor:
    return torch.where(masks != 0, logits, MASKED)


class OwnNetwork(nn.Module):
    """The user's module, which a recipe names as `module:attribute`. It is tried once made."""

    def __init__(self, config: Config, settings: NetworkSettings) -> None:
        super().__init__()
        make, name = import_attribute(str(settings.kind)), f"the network {settings.kind}"
        space, actions = config.observation_space(), len(config.game.actions)
        try:
            self.module = make(space, spaces.Discrete(actions), **settings.options or {})
            with torch.no_grad():
                answer = self.module.eval()(torch.zeros(_TRIAL_ROWS, len(space.low)))
        except Exception as error:
            raise InputError(f"{name} failed: {brief(error)}") from error
        parts = answer if isinstance(answer, tuple | list) else [answer]
        shapes = [tuple(getattr(part, "shape", ())) for part in parts]
        logits = _TRIAL_ROWS, actions
        if shapes not in ([logits, (_TRIAL_ROWS,)], [logits, (_TRIAL_ROWS, 1)]):
            raise InputError(
                f"{name} must return {actions} logits and a value for each observation, "
                f"but for {_TRIAL_ROWS} observations it gave the shapes {shapes}"
            )
        if not any(weights.requires_grad for weights in self.parameters()):
            raise InputError(f"{name} has no weights to train")
        self.train()

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.module(observations.float())
        return logits, values.flatten()


class PlainNetwork(nn.Module):
    """An MLP on the observation."""

    def __init__(self, config: Config, settings: NetworkSettings) -> None:
        super().__init__()
        high = torch.tensor(config.observation_space().high, dtype=torch.float32)
        self.scale = None if config.relative else nn.Buffer(high.rsqrt())
        self.trunk = _stack(len(high), *[settings.width] * settings.depth)
        self.logits = _Layer(settings.width, len(config.game.actions), gain=0.01)
        self.value = _Layer(settings.width, 1, gain=0.1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        scaled = observations if self.scale is None else observations.float() * self.scale
        summary = self.trunk(scaled.T)
        return self.logits(summary).T, self.value(summary)[0]


class Critic(nn.Module):
    """An MLP that gives only a value."""

    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.layers = _stack(*widths).append(_Layer(widths[-1], 1, gain=0.1))

    def forward(self, inputs: Tensor) -> Tensor:
        values: Tensor = self.layers(inputs.T)[0]
        return values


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
        position, groups = self._describe(torch.tensor(game.layout.space(memory).high)[None])
        widths = [round(group.width * settings.item_width) for group in part.groups]
        self.groups: Any = nn.ModuleList(
            _EncodedGroup(len(members), width, settings)
            if width
            else _WeighedGroup(len(members), settings)
            for members, width in zip(groups, widths, strict=True)
        )
        self.trunk = _stack(len(position) + sum(widths), *[settings.width] * settings.depth)
        self.others = _Layer(settings.width, len(part.others), gain=0.01)
        self.value = _Layer(settings.width, 1, gain=0.1)
        scored = [*(actions for group in part.groups for actions in group.actions), *part.others]
        members = [[action in actions for action in range(len(game.actions))] for actions in scored]
        self.members = nn.Buffer(torch.tensor(members).float(), persistent=False)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        position, features = self._describe(observations)
        codes = [group.encode(one) for group, one in zip(self.groups, features, strict=True)]
        pools = [pool for _, pool in codes if pool is not None]
        summary = self.trunk(torch.cat([position, *pools]))
        scores = [group(code, summary) for group, (code, _) in zip(self.groups, codes, strict=True)]
        logits = torch.cat([*scores, self.others(summary)]).T @ self.members
        return logits, self.value(summary)[0]

    def _describe(self, observations: Tensor) -> Any:
        columns = observations.T.to(torch.float32, memory_format=torch.contiguous_format, copy=True)
        fields = self.game.layout.split(columns.T, self.memory)
        return self.features(torch, {name: field.t() for name, field in fields.items()})


class _EncodedGroup(nn.Module):
    def __init__(self, features: int, width: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.encoder = _stack(features, *[width] * settings.item_depth)
        self.own = _Layer(width, width)
        self.guide = _Layer(settings.width, width, gain=1)
        self.score = _Layer(width, 1, gain=0.1)

    def encode(self, features: Tensor) -> tuple[Tensor, Tensor]:
        members = features.shape[1]
        code = self.encoder(features.flatten(1))
        return code, code.unflatten(1, (members, -1)).sum(dim=1) * members**-0.5

    def forward(self, code: Tensor, summary: Tensor) -> Tensor:
        hidden = self.own(code).unflatten(1, (-1, summary.shape[1])) + self.guide(summary)[:, None]
        scores: Tensor = self.score(hidden.relu_().flatten(1))
        return scores.view(hidden.shape[1:])


class _WeighedGroup(nn.Module):
    def __init__(self, features: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.weights = _Layer(settings.width, features, gain=0.01)

    def encode(self, features: Tensor) -> tuple[Tensor, None]:
        return features, None

    def forward(self, features: Tensor, summary: Tensor) -> Tensor:
        return torch.sum(features * self.weights(summary)[:, None], dim=0)


class _Layer(nn.Module):
    """A linear layer for inputs whose batch axis comes last."""

    def __init__(self, inputs: int, outputs: int, gain: float = 2**0.5) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.orthogonal_(torch.empty(outputs, inputs)) * gain)
        self.bias = nn.Parameter(torch.zeros(outputs, 1))

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, self.weight, inputs)


def _stack(*widths: int) -> nn.Sequential:
    pairs = ((_Layer(*sizes), nn.ReLU(inplace=True)) for sizes in pairwise(widths))
    return nn.Sequential(*(layer for pair in pairs for layer in pair))
