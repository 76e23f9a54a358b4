"""A network's weights as `sparse.py` reads them, and the way back for their gradient.

Both ways are needed for every minibatch. Through autograd they would take as long as all the rest
of a small network's training.
"""

import numpy as np
import torch

from pigpen.core.jit import kernel
from pigpen.core.jit.lanes import LANES, add_times, load, store
from pigpen.games.cards import CARDS
from pigpen.train.algos.buta_td.network import SCALES, TallyNetwork, scales
from pigpen.train.algos.buta_td.sparse import VALUES, row_of_tally, sparse_network

# Row `CARDS + n` holds the inputs of a tally of n.
_INPUTS = torch.stack(scales(torch.arange(-CARDS, CARDS + 1.0)), dim=1).numpy()
_INPUTS_OF_ZERO = _INPUTS[CARDS].copy()
_INPUTS_BEYOND_ZERO = _INPUTS - _INPUTS_OF_ZERO


class SparseCopy:
    """Each layer has a matrix with a row for each input and then the bias, in whole blocks.

    The first layer's matrix is turned into a *table*, with a row for each value of each tally. That
    row holds what the value adds beyond a tally of 0, and the bias holds what all the zeros add.

    Attributes:
        network: The weights as of the last `refresh`.
        gradients: An array in the shape of each of its matrices, for `sparse.backward` to add to.
    """

    def __init__(self, network: TallyNetwork) -> None:
        self._layers = [tuple(layer.parameters()) for layer in (*network.hidden, network.head)]
        widths = [_in_whole_blocks(len(bias)) for _, bias in self._layers]
        inputs = [SCALES * network.tallies, *widths[:-1]]
        shapes = [(rows + 1, width) for rows, width in zip(inputs, widths, strict=True)]
        self._matrices = [_zeros(shape) for shape in shapes]
        self._gradients = [_zeros(shape) for shape in shapes]
        table_shape = VALUES * network.tallies + 1, widths[0]
        self.network = sparse_network([_zeros(table_shape), *self._matrices[1:]])
        self.gradients = (_zeros(table_shape), *self._gradients[1:])
        # The lowest and the highest value of each tally for which the table is kept up to date.
        self._spans = np.zeros((2, network.tallies), np.int8)
        self.cover_all()

    def cover_all(self) -> None:
        """From the next `refresh` on, keep the whole table up to date."""
        self._spans[0], self._spans[1] = -CARDS, CARDS

    def cover_only(self, positions: np.ndarray) -> None:
        """Keep up to date only the rows that a rollout's positions need: about one in six."""
        self._spans[0] = positions.min(axis=0).min(axis=0, initial=0)
        self._spans[1] = positions.max(axis=0).max(axis=0, initial=0)

    def refresh(self) -> None:
        """Copy the network's weights."""
        for (weight, bias), matrix in zip(self._layers, self._matrices, strict=True):
            outputs, inputs = weight.shape
            matrix[:inputs, :outputs] = weight.detach().numpy().T
            matrix[-1, :outputs] = bias.detach().numpy()
        _tabulate(self._matrices[0], self._spans, self.network.matrices[0])

    def move_gradients(self, targets: list[np.ndarray]) -> None:
        """Write `gradients` into an array for each of the network's parameters, and clear them."""
        _fold_table(self.gradients[0], self._spans, self._gradients[0])
        for gradient, weight, bias in zip(
            self._gradients, targets[::2], targets[1::2], strict=True
        ):
            outputs, inputs = weight.shape
            weight[:], bias[:] = gradient[:inputs, :outputs].T, gradient[-1, :outputs]
            gradient.fill(0)


def _in_whole_blocks(units: int) -> int:
    return units + -units % LANES


def _zeros(shape: tuple[int, int]) -> np.ndarray:
    """Torch starts an array at a cache line, which NumPy does not."""
    return torch.zeros(shape).numpy()


@kernel
def _tabulate(matrix: np.ndarray, spans: np.ndarray, table: np.ndarray) -> None:
    """Fill the table's bias, and its rows for the values within `spans`."""
    for column in range(0, table.shape[1], LANES):
        zeros = load(table, row_of_tally(0, 0), column)
        bias = load(matrix, len(matrix) - 1, column)
        for tally in range(spans.shape[1]):
            for scale in range(SCALES):
                weights = load(matrix, SCALES * tally + scale, column)
                bias = add_times(bias, _INPUTS_OF_ZERO[scale], weights)
            for value in range(spans[0, tally], spans[1, tally] + 1):
                total = zeros
                for scale in range(SCALES):
                    weights = load(matrix, SCALES * tally + scale, column)
                    total = add_times(total, _INPUTS_BEYOND_ZERO[CARDS + value, scale], weights)
                store(table, row_of_tally(tally, value), column, total)
        store(table, len(table) - 1, column, bias)


@kernel
def _fold_table(table: np.ndarray, spans: np.ndarray, matrix: np.ndarray) -> None:
    """`_tabulate` backwards: from the table's gradient, which this clears, to the matrix's."""
    for column in range(0, table.shape[1], LANES):
        zeros = load(table, row_of_tally(0, 0), column)
        bias = load(table, len(table) - 1, column)
        store(table, len(table) - 1, column, zeros)
        store(matrix, len(matrix) - 1, column, bias)
        for tally in range(spans.shape[1]):
            values = range(spans[0, tally], spans[1, tally] + 1)
            for scale in range(SCALES):
                total = add_times(zeros, _INPUTS_OF_ZERO[scale], bias)
                for value in values:
                    row = load(table, row_of_tally(tally, value), column)
                    total = add_times(total, _INPUTS_BEYOND_ZERO[CARDS + value, scale], row)
                store(matrix, SCALES * tally + scale, column, total)
            for value in values:
                store(table, row_of_tally(tally, value), column, zeros)
