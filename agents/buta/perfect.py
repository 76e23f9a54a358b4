"""The CPU that plays the exact solution."""

import logging
from functools import lru_cache

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.core.errors import AgentError, InputError
from pigpen.core.jit import State
from pigpen.envs.spec import GameSpec
from pigpen.games.buta.options import ButaRules
from pigpen.solver.general import Solution, solve
from pigpen.solver.graph import Graph
from pigpen.solver.states import rebuild

_RULES = ["players", "match_rank", "play_from_hand", "again", "jokers", "suits", "ranks"]
_QUICK = 2_000_000  # positions


class Perfect(Agent):
    """Solves the table that it finds itself at, the first time that it has a choice there."""

    def __init__(self, name: str, game: GameSpec, seed: int | None) -> None:
        super().__init__(name, game, "perfect", seed)

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        weights: np.ndarray = (masks != 0).astype(np.float32)
        rows = np.flatnonzero(weights.sum(axis=1) > 1)
        weights[rows] = 0
        states = rebuild(observations[rows])
        while len(rows):
            try:
                graph, _, moves = _solution(_table_of(states[0]))
            except InputError as error:
                raise AgentError(self.name, f"cannot play here: {error}") from None
            here = np.all([states[rule] == states[rule][0] for rule in _RULES], axis=0)
            weights[rows[here], moves[graph.numbers(states[here])]] = 1
            rows, states = rows[~here], states[~here]
        return weights


@lru_cache(maxsize=16)
def _solution(table: ButaRules) -> Solution:
    if (size := Graph(table).size) > _QUICK:
        logging.getLogger("pigpen").info(f"Solving the {size:,} positions of this table.")
    return solve(table)


def _table_of(game: State) -> ButaRules:
    return ButaRules.parse(
        {name: game[name] for name in ("players", "jokers", "suits", "ranks")}
        | {
            "match": "suit_or_rank" if game["match_rank"] else "suit",
            "hand": bool(game["play_from_hand"]),
            "after_take": "again" if game["again"] else "next",
        }
    )
