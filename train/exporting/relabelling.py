"""The relative encoding as a torch module, which is how it goes into an exported CPU."""

import torch
from torch import nn

from pigpen.envs.relative import relative_encoding
from pigpen.envs.spec import GameSpec


class Relabel(nn.Module):
    """From observations of the cards encoding to relative ones.

    It also gives the relative number of each real action, so `logits.gather(1, places)` turns a
    network's logits into those of the real actions.
    """

    units: torch.Tensor
    saturates: torch.Tensor

    def __init__(self, game: GameSpec, memory: str) -> None:
        super().__init__()
        self.game, self.memory = game, memory
        encoding = relative_encoding(game, memory)
        self.register_buffer("units", torch.tensor(encoding.units), persistent=False)
        self.register_buffer("saturates", torch.tensor(encoding.saturates), persistent=False)

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        relabelling = self.game.relabelling
        assert relabelling is not None
        fields = self.game.layout.split(observations.long(), self.memory)
        places = relabelling.places(torch, fields)
        for name in filter(fields.__contains__, relabelling.RELABELLED):
            field = fields[name]
            fields[name] = torch.zeros_like(field).scatter(1, places[:, : field.shape[1]], field)
        tallies = relabelling.tallies(torch, fields)
        parts = [field if field.ndim == 2 else field[:, None] for field in fields.values()]
        parts += [tallies[field.name] for field in relabelling.TALLIES.fields(self.memory)]
        numbers = torch.cat(parts, dim=1).float()
        return numbers / (self.units + self.saturates * numbers), places
