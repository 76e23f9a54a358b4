"""A network's forward and backward pass for one position, which skip the units that are off.

A tally has few values, so the first layer's output for each is worked out beforehand. After a ReLU
about two units in three are 0. So every layer only adds up some rows of its matrix. At the default
widths, training takes little more than half the time that it does with torch's matrix products.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pigpen.core.jit import kernel
from pigpen.core.jit.bits import each
from pigpen.core.jit.lanes import LANES, add_times, dot, load, positive, store
from pigpen.games.cards import CARDS

# The first matrix has a row for each value of each tally, from -CARDS to CARDS.
VALUES = 2 * CARDS + 1


class SparseNetwork(NamedTuple):
    """The weights, and room for one position's pass through them. A *block* is `LANES` units.

    Attributes:
        matrices: For each layer, a row for each input and then the bias, padded to whole blocks.
        tallies: The position.
        rows: The rows of the first matrix that the tallies select.
        outputs: Each layer's outputs, before the ReLU.
        active: For each layer and block, the set of the units that are on.
        errors: The gradient at each layer's outputs.
    """

    matrices: tuple[np.ndarray, ...]
    tallies: np.ndarray
    rows: np.ndarray
    outputs: np.ndarray
    active: np.ndarray
    errors: np.ndarray


def sparse_network(matrices: Sequence[np.ndarray]) -> SparseNetwork:
    tallies, widest = len(matrices[0]) // VALUES, max(one.shape[1] for one in matrices)
    return SparseNetwork(
        matrices=tuple(matrices),
        tallies=np.zeros(tallies, np.int8),
        rows=np.zeros(tallies, np.int64),
        outputs=np.zeros((len(matrices), widest), np.float32),
        active=np.zeros((len(matrices), widest // LANES), np.int64),
        errors=np.zeros((len(matrices), widest), np.float32),
    )


@kernel
def forward(network: SparseNetwork, tallies: np.ndarray) -> None:
    """Leave the logits in the last row of `network.outputs`."""
    matrices, outputs, active = network.matrices, network.outputs, network.active
    matrix, selected = matrices[0], network.rows[: _select_rows(tallies, network.rows)]
    for column in range(0, matrix.shape[1], LANES):
        total = load(matrix, len(matrix) - 1, column)
        for row in selected:
            total = add_times(total, 1, load(matrix, row, column))
        store(outputs, 0, column, total)
        active[0, column // LANES] = positive(total)

    for layer in range(1, len(matrices)):
        matrix, inputs = matrices[layer], outputs[layer - 1]
        for column in range(0, matrix.shape[1], LANES):
            total = load(matrix, len(matrix) - 1, column)
            for block in range(len(matrix) // LANES):
                for lane in each(active[layer - 1, block]):
                    unit = LANES * block + lane
                    total = add_times(total, inputs[unit], load(matrix, unit, column))
            store(outputs, layer, column, total)
            active[layer, column // LANES] = positive(total)


@kernel
def backward(
    network: SparseNetwork, tallies: np.ndarray, gradients: tuple[np.ndarray, ...]
) -> None:
    """After `forward`, add what the last row of `network.errors` gives to the `gradients`."""
    matrices, errors = network.matrices, network.errors
    for layer in range(len(matrices) - 1, 0, -1):
        matrix, gradient, inputs = matrices[layer], gradients[layer], network.outputs[layer - 1]
        errors[layer - 1] = 0
        for column in range(0, matrix.shape[1], LANES):
            error = load(errors, layer, column)
            _add_to_row(gradient, len(matrix) - 1, column, 1, error)
            for block in range(len(matrix) // LANES):
                for lane in each(network.active[layer - 1, block]):
                    unit = LANES * block + lane
                    _add_to_row(gradient, unit, column, inputs[unit], error)
                    errors[layer - 1, unit] += dot(load(matrix, unit, column), error)

    gradient, selected = gradients[0], network.rows[: _select_rows(tallies, network.rows)]
    for column in range(0, gradient.shape[1], LANES):
        error = load(errors, 0, column)
        _add_to_row(gradient, len(gradient) - 1, column, 1, error)
        for row in selected:
            _add_to_row(gradient, row, column, 1, error)


@kernel
def row_of_tally(tally: int, value: int) -> int:
    """The row of the first matrix for one value of one tally."""
    return VALUES * tally + CARDS + value


@kernel
def _select_rows(tallies: np.ndarray, rows: np.ndarray) -> int:
    """List the tallies' rows of the first matrix, and return how many there are.

    A tally of 0 needs no row, since the bias holds what it adds. The next row overwrites it, which
    saves a branch that is hard to predict.
    """
    selected = 0
    for index in range(len(tallies)):
        rows[selected] = row_of_tally(index, tallies[index])
        selected += tallies[index] != 0
    return selected


@kernel
def _add_to_row(matrix: np.ndarray, row: int, column: int, factor: float, block: object) -> None:
    store(matrix, row, column, add_times(load(matrix, row, column), factor, block))
