"""The regret of moves in Buta no Shippo, by the solver. This module is a `RegretPart`."""

import re

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.buta.perfect import Perfect
from pigpen.arena.buta.exact.decisions import regrets as regrets_of_all_moves
from pigpen.games.buta.options import ButaRules
from pigpen.games.options import Rules
from pigpen.solver.buta.values import solution_for

OPPONENT = "perfect"
_ITS_NAMES = re.compile(r"perfect(:\s*keep\s*=.*)?", re.IGNORECASE)


def has_solution(name: str) -> bool:
    return _ITS_NAMES.fullmatch(name) is not None


def regrets(opponent: Agent, table: Rules, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
    assert isinstance(opponent, Perfect)
    assert isinstance(table, ButaRules)
    move_values = solution_for(table, opponent.kept).move_values(states)
    lost: np.ndarray = regrets_of_all_moves(move_values)[np.arange(len(states)), actions]
    return lost
