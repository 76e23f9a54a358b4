"""Judging moves by the solution of a two-player table."""

import numpy as np

from pigpen.arena.buta.review.judge import Advice, Mistake, of_movers
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta.values import Solution

# Above twice the solver's rounding error on the full deck, so equal moves never count as unequal.
_TOLERANCE = 0.001


class ExactJudge:
    estimated_by = None

    def __init__(self, solution: Solution) -> None:
        self._solution = solution

    def evaluate(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own = self._solution.move_values(states)
        is_mover = states["mover"][:, None, None] == np.arange(2)
        after = np.where(is_mover, own[..., None], 1 - own[..., None])
        return after[np.arange(len(states)), _best(own)], after

    def glance(self, states: np.ndarray) -> np.ndarray:
        return self.evaluate(states)[0]

    def mistakes(self, states: np.ndarray, played: np.ndarray, after: np.ndarray) -> list[Mistake]:
        rows, values = np.arange(len(states)), of_movers(states, after)
        best = _best(values)
        costs = values[rows, best] - values[rows, played]
        wrong = np.flatnonzero(costs > _TOLERANCE).tolist()
        return [Mistake(row, int(best[row]), float(costs[row]), 0.0) for row in wrong]

    def advise(self, state: np.ndarray, actions: np.ndarray) -> Advice:
        values = self._solution.move_values(state)[0, actions]
        return Advice(values, np.zeros(len(values)), values < values.max() - _TOLERANCE)


def _best(values: np.ndarray) -> np.ndarray:
    """Of equally good actions this takes the flip, since only a flip brings the end nearer."""
    best: np.ndarray = FLIP - np.nanargmax(values[:, ::-1], axis=1)
    return best
