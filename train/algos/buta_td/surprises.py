"""After each rollout, a scattered game may go back to the position that its network misjudged most.

A forced line is learned from its end, one move with each visit, and chance alone seldom leads to
the same line twice.
"""

import numpy as np

from pigpen.core.jit import kernel
from pigpen.core.jit.rows import overwrite
from pigpen.games.chance import NEXT_GAME, draw, fraction
from pigpen.games.state import seats_from
from pigpen.train.algos.buta_td.network import VS_BEST
from pigpen.train.algos.buta_td.successors import Moves

# A game surely goes back after an error of this size, and after a smaller one in proportion.
_SURE_TO_GO_BACK = 0.15


class Surprises:
    """For each of the `rows` of `games`, the position with the largest error in this rollout."""

    def __init__(self, games: np.ndarray, rows: np.ndarray) -> None:
        self._games, self._rows = games, rows
        self._positions, self._errors = games[rows], np.zeros(len(rows))

    def note(self, expected: np.ndarray, moves: Moves) -> None:
        """Compare each game's best move with the values that were `expected` a turn earlier."""
        _note(self._games, self._rows, expected, moves, self._positions, self._errors)

    def go_back(self) -> None:
        """End the rollout. Nothing is kept for the next, so a checkpoint needs none of this."""
        _go_back(self._games, self._rows, self._positions, self._errors)
        self._errors.fill(0)


@kernel
def _note(
    games: np.ndarray,
    rows: np.ndarray,
    expected: np.ndarray,
    moves: Moves,
    positions: np.ndarray,
    errors: np.ndarray,
) -> None:
    for index, row in enumerate(rows):
        game = games[row]
        if game.clock == 0:  # What was expected belongs to the game before.
            continue
        best = 0.0
        for move in range(moves.starts[row], moves.flips[row] + 1):
            best = max(best, moves.values[move, VS_BEST, 0])
        error = abs(best - expected[row, VS_BEST, seats_from(game, game.last_seat, game.mover)])
        if error > errors[index]:
            errors[index] = error
            overwrite(positions[index], game)


@kernel
def _go_back(
    games: np.ndarray, rows: np.ndarray, positions: np.ndarray, errors: np.ndarray
) -> None:
    for index, row in enumerate(rows):
        next_seed = draw(games[row].seed, NEXT_GAME)
        if fraction(next_seed) < errors[index] / _SURE_TO_GO_BACK:
            overwrite(games[row], positions[index])
            # With a new seed the game explores other moves.
            games[row].seed, games[row].clock = next_seed, 0
