"""The value networks: from a position's tallies to each seat's share of the win."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
from torch import Tensor, nn

from pigpen.agents.buta.tallies import ALL_TALLIES, RANK_TALLIES, SUIT_TALLIES
from pigpen.games.buta.options import MAX_PLAYERS

# Each kind of table has a network of its own, which costs no time: a position needs only one.
SUIT_DUEL, RANK_DUEL, CROWD = range(3)
TALLIES = {SUIT_DUEL: SUIT_TALLIES, RANK_DUEL: RANK_TALLIES, CROWD: ALL_TALLIES}
SCALES = 4
# These bring each of the `raw_scales` near to the range from -1 to 1.
SCALE_FACTORS, SCALE_OFFSETS = (1 / 8, 1 / 4, 1.0, 1.0), (0.0, -0.5, -0.5, -0.5)
# A seat has two values: against the best play, and against `safe` in every other seat.
VS_BEST, VS_SAFE = range(2)
OUTPUTS = (2, MAX_PLAYERS)
_UNSEATED = -1e4  # This logit gives no share to a seat that the table does not have.

Array = TypeVar("Array", np.ndarray, Tensor)


class TallyNetwork(nn.Module):
    """Gives logits, flat in the order of `OUTPUTS`, from the seat that has just moved leftwards."""

    def __init__(self, tallies: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.tallies = tallies
        sizes = pairwise([SCALES * tallies, *widths])
        self.hidden = nn.ModuleList(nn.Linear(inputs, outputs) for inputs, outputs in sizes)
        self.head = nn.Linear(widths[-1], 2 * MAX_PLAYERS)

    def hidden_matrices(self) -> list[Tensor]:
        """The weights that Muon trains."""
        return [layer.get_parameter("weight") for layer in self.hidden]

    def other_weights(self) -> list[Tensor]:
        """The weights that Adam trains."""
        return [*(layer.get_parameter("bias") for layer in self.hidden), *self.head.parameters()]

    def forward(self, inputs: Tensor) -> Tensor:
        for layer in self.hidden:
            inputs = layer(inputs).relu_()
        logits: Tensor = self.head(inputs)
        return logits


def shares(logits: Tensor, seated: Tensor) -> tuple[Tensor, Tensor]:
    """The values against the best play and against `safe`, with a row for each seat.

    `logits` has a column for each position, and `seated` is 1 for each real seat.

    Against the best play the shares add up to 1. Each seat picks the move that it overrates most,
    so without that bound the sum drifts upwards (to 2, with four players), and play suffers.
    """
    vs_best, vs_safe = logits.split(MAX_PLAYERS)
    vs_best = vs_best + _UNSEATED * (1 - seated)
    odds = (vs_best - vs_best.amax(0)).exp()  # Onnxruntime's softmax is slow along the first axis.
    return odds / odds.sum(0), vs_safe.sigmoid()


def kind_of_table(players: Array, match_rank: Array) -> Array:
    """`CROWD` for more than two players, else `RANK_DUEL` if ranks match, else `SUIT_DUEL`."""
    # It is a sum of products, so that one expression serves NumPy and the exported graph.
    kinds: Array = (players > 2) * CROWD + (players == 2) * match_rank * RANK_DUEL
    return kinds


def raw_scales(tallies: Tensor) -> list[Tensor]:
    """A tally's size, its size up to 4, its sign, and its parity.

    In a race to shed cards, the last few and their parity decide.
    """
    parity = tallies - 2 * (0.5 * tallies).floor()
    return [tallies, tallies.clamp(-4, 4), tallies.clamp(-1, 1), parity]


def scales(tallies: Tensor) -> list[Tensor]:
    """A tally's `SCALES` inputs."""
    parts = zip(raw_scales(tallies), SCALE_FACTORS, SCALE_OFFSETS, strict=True)
    return [raw * factor + offset for raw, factor, offset in parts]
