"""The exact value and best play of two-player Buta no Shippo on a small deck.

A position's stored value is the mover's *lead*: its chance to win less its chance to lose, times
the number of orders that the tail can have. That is a whole number, so equal moves tie exactly, and
value iteration ends exactly.
"""

from collections.abc import Callable
from fractions import Fraction
from math import factorial
from typing import NamedTuple

import numpy as np

from pigpen.core.errors import InputError
from pigpen.core.jit import kernel
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta.graph import Graph
from pigpen.solver.buta.limits import MAX_CARDS, why_no_general_solution
from pigpen.solver.buta.links import NO_MOVE, values_after
from pigpen.solver.buta.states import flags

OnProgress = Callable[[int], object]  # It is told how many more positions are done.

_FACTORIALS = np.array([factorial(cards) for cards in range(MAX_CARDS + 1)])


class GeneralSolution(NamedTuple):
    graph: Graph
    # The opener's share of the win when both play perfectly. A draw is half a win.
    value: Fraction
    moves: np.ndarray  # a best action for each position
    values: np.ndarray  # the mover's lead in each position

    def move_values(self, states: np.ndarray) -> np.ndarray:
        """The mover's win rate after each action, and NaN where the action is illegal."""
        links = self.graph.links(states)
        leads = values_after(self.values, links)
        in_tail = flags(states["tail"])
        plays = np.where((links != NO_MOVE) & ~in_tail, leads, np.nan)
        # The orders of a tail are those of the tails after each flip, so the leads simply add up.
        flips = leads.sum(axis=1, where=in_tail)
        orders = _FACTORIALS[in_tail.sum(axis=1), None]
        values: np.ndarray = 0.5 + np.column_stack([plays, flips]) / (2 * orders)
        return values

    def policy(self, states: np.ndarray) -> np.ndarray:
        """Weights for the actions, with all of it on one best move."""
        moves = self.moves[self.graph.numbers(states)]
        weights: np.ndarray = np.eye(FLIP + 1, dtype=np.float32)[moves]
        return weights


def solve(table: ButaRules, progress: OnProgress = lambda _: None) -> GeneralSolution:
    """Solve by value iteration, a stage at a time. Endless play is a draw, whatever `max_turns`."""
    if problem := why_no_general_solution(table):
        raise InputError(problem)
    graph = Graph(table)
    values = np.zeros(graph.size, np.int32)
    moves = np.full(graph.size, FLIP, np.int8)
    scores = 2 * graph.final_shares()[:, 0] - 1  # Shares of 1, 1/2 and 0 give 1, 0 and -1.
    values[: len(scores)] = scores
    progress(len(scores))
    for stage in graph.stages():
        flip_values = np.zeros(len(stage.flips), np.int64)
        _add_flips(values, stage.flips, flip_values)
        stage_values, stage_moves = values[stage.span], moves[stage.span]
        while _sweep(stage.order, stage.cards, stage.plays, flip_values, stage_values, stage_moves):
            pass
        progress(len(flip_values))
    lead = Fraction(int(values[graph.opening]), factorial(table.deck_size))
    return GeneralSolution(graph, (1 + lead) / 2, moves, values)


@kernel
def _value_after(values: np.ndarray, link: int) -> int:
    """`values_after` for one link."""
    reached, turn_passes = link >> 1, link & 1
    value: int = -values[reached] if turn_passes else values[reached]
    return value


@kernel
def _add_flips(values: np.ndarray, flips: np.ndarray, flip_values: np.ndarray) -> None:
    """The orders of a tail are those of the tails after each flip, so the leads simply add up."""
    for position in range(len(flips)):
        for column in range(flips.shape[1]):
            flip_values[position] += _value_after(values, flips[position, column])


@kernel
def _sweep(
    order: np.ndarray,
    cards: np.ndarray,
    plays: np.ndarray,
    flip_values: np.ndarray,
    values: np.ndarray,
    moves: np.ndarray,
) -> bool:
    """Update every position of a stage once, and say whether any value changed.

    Values start at a draw, and move away from it as far as a player can force a flip.
    """
    changed = False
    for position in order:
        best, move = flip_values[position], FLIP
        for column, link in enumerate(plays[position]):
            if link != NO_MOVE:
                value = _value_after(values, link)
                if value > best:
                    best, move = value, cards[column]
        # Whoever is ahead keeps the move that first proved it. One that ties later may only lead
        # round in a circle, and throw the lead away.
        if best != values[position] or best <= 0:
            moves[position] = move
        changed |= best != values[position]
        values[position] = best
    return changed
