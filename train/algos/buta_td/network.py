"""The value networks: from a position's tallies to each seat's share of the win."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from pigpen.core.jit.lanes import LANES
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.cards import CARDS
from pigpen.train.algos.buta_td.features import ALL_TALLIES, RANK_TALLIES, SUIT_TALLIES

# Each kind of table has a network of its own, which costs no time: a position needs only one.
SUIT_DUEL, RANK_DUEL, CROWD = range(3)
TALLIES = {SUIT_DUEL: SUIT_TALLIES, RANK_DUEL: RANK_TALLIES, CROWD: ALL_TALLIES}
SCALES = 4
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

    def forward(self, inputs: Tensor) -> Tensor:
        for layer in self.hidden:
            inputs = layer(inputs).relu_()
        logits: Tensor = self.head(inputs)
        return logits


def shares(logits: Tensor, seated: Tensor) -> Tensor:
    """The values for a network's logits, flat as those are. `seated` is 1 for each real seat.

    Against the best play the shares add up to 1. Each seat picks the move that it overrates most,
    so without that bound the sum drifts upwards (to 2, with four players), and play suffers.
    """
    vs_best = (logits[:, :MAX_PLAYERS] + _UNSEATED * (1 - seated)).softmax(dim=1)
    return torch.cat([vs_best, logits[:, MAX_PLAYERS:].sigmoid()], dim=1)


def kind_of_table(players: Array, match_rank: Array) -> Array:
    """`CROWD` for more than two players, else `RANK_DUEL` if ranks match, else `SUIT_DUEL`."""
    # It is a sum of products, so that one expression serves NumPy and the exported graph.
    kinds: Array = (players > 2) * CROWD + (players == 2) * match_rank * RANK_DUEL
    return kinds


def scales(tallies: Tensor) -> list[Tensor]:
    """A tally's `SCALES` inputs: its size, its size up to 4, its sign, and its parity.

    In a race to shed cards, the last few and their parity decide.
    """
    return [
        tallies / 8,
        (tallies / 4).clamp(-1, 1) - 0.5,
        tallies.clamp(-1, 1) - 0.5,
        tallies - 2 * (tallies / 2).floor() - 0.5,
    ]


# Row `CARDS + n` holds the inputs of a tally of n.
_INPUTS = torch.stack(scales(torch.arange(-CARDS, CARDS + 1.0)), dim=1)


def sparse_matrices(network: TallyNetwork) -> list[Tensor]:
    """The weights as `sparse.py` reads them. Gradients flow from these to the network's own."""
    first, *later = (tuple(layer.parameters()) for layer in (*network.hidden, network.head))

    # The first matrix has a row for each value of each tally. It holds what that value adds beyond
    # a tally of 0, and the bias holds what all the zeros add.
    weight, bias = first
    padding, inputs_of_zero = _to_whole_blocks(len(bias)), _INPUTS[CARDS]
    by_tally = pad(weight.T, (0, padding)).unflatten(0, (network.tallies, -1))
    rows = (_INPUTS - inputs_of_zero) @ by_tally
    bias = pad(bias, (0, padding)) + inputs_of_zero @ by_tally.sum(0)
    matrices = [torch.cat([rows.flatten(0, 1), bias[None]])]

    for weight, bias in later:
        outputs, inputs = weight.shape
        rows = torch.cat([pad(weight.T, (0, 0, 0, _to_whole_blocks(inputs))), bias[None]])
        matrices.append(pad(rows, (0, _to_whole_blocks(outputs))).contiguous())
    return matrices


def _to_whole_blocks(units: int) -> int:
    """How many more units it takes to reach a multiple of `LANES`."""
    return -units % LANES
