"""Writing a belief as the best mixture of given ones, which is a small linear program."""

import numpy as np
from scipy.sparse import csr_array

from pigpen.core.jit import kernel

_MOST_PIVOTS = 100
_SMALL = 1e-7
_SLACK = 1e-9
_LARGEST_ERROR = 1e-5


def best_mixtures(points: np.ndarray, values: np.ndarray, beliefs: np.ndarray) -> csr_array:
    """Weights of at least 0 that make `weights @ values` large, and add up to the beliefs.

    `weights @ points` can miss a belief by a little, which the caller has to allow for.
    The first rows of `points` must be the identity matrix, so that every belief has a mixture.
    """
    count, size = beliefs.shape
    chosen, weights = np.empty((count, size), np.int64), np.empty((count, size))
    by_state, beliefs = np.ascontiguousarray(points.T), np.ascontiguousarray(beliefs)
    scratch = np.empty((size, size)), np.empty(size), np.empty(len(points))
    _solve_each(by_state, values, beliefs, chosen, weights, *scratch)

    # Nearly equal points can make the simplex method fail. Sure beliefs then take their place.
    weights = np.maximum(np.nan_to_num(weights, posinf=0), 0)
    mixed = np.einsum("bk,bks->bs", weights, points[chosen])
    is_off = abs(mixed - beliefs).sum(axis=1) > _LARGEST_ERROR
    chosen[is_off], weights[is_off] = np.arange(size), beliefs[is_off]
    rows = np.arange(count).repeat(size)
    return csr_array((weights.ravel(), (rows, chosen.ravel())), (count, len(points)))


@kernel
def _solve_each(
    by_state: np.ndarray,
    values: np.ndarray,
    beliefs: np.ndarray,
    chosen: np.ndarray,
    weights: np.ndarray,
    inverse: np.ndarray,
    column: np.ndarray,
    gains: np.ndarray,
) -> None:
    """The revised simplex method. SciPy's would take some thirty times as long for each belief."""
    size = len(by_state)
    for row in range(len(beliefs)):
        basis, amounts = chosen[row], weights[row]
        for place in range(size):
            basis[place], amounts[place] = place, beliefs[row, place]
            for state in range(size):
                inverse[place, state] = place == state
        for _ in range(_MOST_PIVOTS):
            entering = _best_point(by_state, values, basis, inverse, gains)
            if gains[entering] < _SMALL:
                break
            basis[_pivot(by_state, entering, amounts, inverse, column)] = entering


@kernel
def _best_point(
    by_state: np.ndarray,
    values: np.ndarray,
    basis: np.ndarray,
    inverse: np.ndarray,
    gains: np.ndarray,
) -> int:
    """Fill `gains` with each point's value above the basis's plane, and return the highest."""
    for point in range(len(gains)):
        gains[point] = values[point]
    for state in range(len(basis)):
        price = 0.0
        for place in range(len(basis)):
            price += values[basis[place]] * inverse[place, state]
        for point in range(len(gains)):
            gains[point] -= price * by_state[state, point]
    best, highest = 0, gains[0]
    for point in range(len(gains)):
        if gains[point] > highest:
            best, highest = point, gains[point]
    return best


@kernel
def _pivot(
    by_state: np.ndarray,
    entering: int,
    amounts: np.ndarray,
    inverse: np.ndarray,
    column: np.ndarray,
) -> int:
    """Mix in as much of the entering point as fits, and return the place that it takes."""
    size, leaving, least_room = len(amounts), 0, np.inf
    for place in range(size):
        column[place] = 0
        for state in range(size):
            column[place] += inverse[place, state] * by_state[state, entering]
        # The slack settles ties for the largest pivot, which keeps the inverse accurate.
        room = (max(amounts[place], 0) + _SLACK) / column[place]
        if column[place] > _SMALL and room < least_room:
            leaving, least_room = place, room
    step = max(amounts[leaving], 0) / column[leaving]
    for state in range(size):
        inverse[leaving, state] /= column[leaving]
    for place in range(size):
        if place != leaving:
            amounts[place] -= step * column[place]
            for state in range(size):
                inverse[place, state] -= column[place] * inverse[leaving, state]
    amounts[leaving] = step
    return leaving
