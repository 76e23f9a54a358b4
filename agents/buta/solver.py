"""The exact value and best play of two-player Buta no Shippo on a small deck."""

import logging
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import factorial
from typing import NamedTuple

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.buta.graph import NO_MOVE, Graph
from pigpen.agents.buta.position import rebuild
from pigpen.envs.game import Game
from pigpen.errors import AgentError, InputError
from pigpen.games.buta.rules import FLIP
from pigpen.games.buta.table import ButaTable
from pigpen.jit import State, kernel

Progress = Callable[[int], object]  # is told how many more positions are done

_RULES = ["players", "match_rank", "play_from_hand", "again", "jokers", "suits", "ranks"]
_QUICK = 2_000_000  # positions


class Solution(NamedTuple):
    graph: Graph
    # The opener's share of the win when both play perfectly. A draw is half a win.
    value: Fraction
    moves: np.ndarray  # a best action for each position


def solve(table: ButaTable, progress: Progress = lambda _: None) -> Solution:
    """Value iteration, a stage at a time. Endless play is a draw, so `max_turns` plays no part."""
    graph = Graph(table)
    # The mover's chance to win less its chance to lose, times the number of orders of the tail.
    # That is a whole number, so equal moves tie exactly, and the iteration ends exactly.
    values, moves = np.zeros(graph.size, np.int32), np.full(graph.size, FLIP, np.int8)
    scores = graph.final_scores()
    values[: len(scores)] = scores
    progress(len(scores))
    for stage in graph.stages():
        flipping = (values[stage.flips >> 1] * (1 - 2 * (stage.flips & 1))).sum(axis=1)
        own = values[stage.span], moves[stage.span]
        while _sweep(stage.order, stage.cards, stage.plays, flipping, *own):
            pass
        progress(len(flipping))
    lead = Fraction(int(values[graph.opening]), factorial(table.deck_size))
    return Solution(graph, (1 + lead) / 2, moves)


@kernel
def _sweep(
    order: np.ndarray,
    cards: np.ndarray,
    plays: np.ndarray,
    flipping: np.ndarray,
    values: np.ndarray,
    moves: np.ndarray,
) -> bool:
    """Values start at a draw, and move away from it as far as a player can force a flip."""
    changed = False
    for position in order:
        best, move = flipping[position], FLIP
        for slot, link in enumerate(plays[position]):
            if link != NO_MOVE:
                value = -values[link >> 1] if link & 1 else values[link >> 1]
                if value > best:
                    best, move = value, cards[slot]
        # Whoever is ahead keeps the move that first proved it. One that ties later may only lead
        # round in a circle, and throw the lead away.
        if best != values[position] or best <= 0:
            moves[position] = move
        changed |= best != values[position]
        values[position] = best
    return changed


class Perfect(Agent):
    """Solves the table that it finds itself at, the first time that it has a choice there."""

    def __init__(self, name: str, game: Game, seed: int | None) -> None:
        super().__init__(name, game, "perfect", seed)

    def weigh(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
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
def _solution(table: ButaTable) -> Solution:
    if (size := Graph(table).size) > _QUICK:
        logging.getLogger("pigpen").info(f"Solving the {size:,} positions of this table.")
    return solve(table)


def _table_of(game: State) -> ButaTable:
    return ButaTable.parse(
        {name: game[name] for name in ("players", "jokers", "suits", "ranks")}
        | {
            "match": "suit_or_rank" if game["match_rank"] else "suit",
            "hand": bool(game["play_from_hand"]),
            "after_take": "again" if game["again"] else "next",
        }
    )
