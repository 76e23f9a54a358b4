"""The exact value and best play of two-player Buta no Shippo on a small deck."""

from collections.abc import Callable
from fractions import Fraction
from math import factorial
from typing import NamedTuple

import numpy as np

from pigpen.core.jit import kernel
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta.graph import NO_MOVE, Graph
from pigpen.solver.buta.limits import MAX_CARDS
from pigpen.solver.buta.states import flags

OnProgress = Callable[[int], object]  # It is told how many more positions are done.

_FACTORIALS = np.array([factorial(cards) for cards in range(MAX_CARDS + 1)])


class GeneralSolution(NamedTuple):
    graph: Graph
    # The opener's share of the win when both play perfectly. A draw is half a win.
    value: Fraction
    moves: np.ndarray  # a best action for each position
    values: np.ndarray  # whole numbers, as `solve` explains

    def move_values(self, states: np.ndarray) -> np.ndarray:
        """The mover's win rate after each action, and NaN where the action is illegal."""
        links = self.graph.links(states)
        leads = self.values[links >> 1] * (1 - 2 * (links & 1))
        in_tail = flags(states["tail"])
        plays = np.where((links != NO_MOVE) & ~in_tail, leads, np.nan)
        flips = (leads * in_tail).sum(axis=1)
        orders = _FACTORIALS[in_tail.sum(axis=1), None]
        values: np.ndarray = 0.5 + np.column_stack([plays, flips]) / (2 * orders)
        return values

    def policy(self, states: np.ndarray) -> np.ndarray:
        """Weights for the actions, with all of it on one best move."""
        moves = self.moves[self.graph.numbers(states)]
        weights: np.ndarray = np.eye(FLIP + 1, dtype=np.float32)[moves]
        return weights


def solve(table: ButaRules, progress: OnProgress = lambda _: None) -> GeneralSolution:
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
    return GeneralSolution(graph, (1 + lead) / 2, moves, values)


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
