"""The regret of moves in Buta no Shippo, by the solver. This module is a `RegretPart`."""

import re

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.buta.perfect import Perfect
from pigpen.arena.buta.exact.decisions import regrets
from pigpen.games.buta.options import ButaRules
from pigpen.games.options import Rules
from pigpen.solver.buta.values import Solution, solution_for

OPPONENT = "perfect"
_ITS_NAMES = re.compile(r"perfect(:\s*keep\s*=.*)?", re.IGNORECASE)


def has_solution(name: str) -> bool:
    return _ITS_NAMES.fullmatch(name) is not None


def why_not(table: Rules) -> None:
    """It is the opponent that refuses a table, because it may bring a kept solution."""


class Meter:
    """The `RegretMeter` of games against `perfect`."""

    def __init__(self, solution: Solution, games: int) -> None:
        self._solution, self._totals = solution, np.zeros(games)

    def add(self, games: np.ndarray, states: np.ndarray, actions: np.ndarray) -> None:
        by_action = regrets(self._solution.move_values(states))
        self._totals[games] += by_action[np.arange(len(states)), actions]

    def totals(self, states: np.ndarray) -> np.ndarray:
        return self._totals


def meter(opponent: Agent, table: Rules, games: int) -> Meter:
    assert isinstance(opponent, Perfect)
    assert isinstance(table, ButaRules)
    return Meter(solution_for(table, opponent.kept), games)
