"""The exact best response to an agent on a small deck, which measures its exploitability.

A *node* is a position with the side that is to move there. Its number is twice the position's, plus
the side. A link has the same form, with 1 for a turn that passes, so `link ^ side` is the node that
a move of `side` leads to. Values are always the responder's: 1 is won, and -1 is lost.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from pigpen.core.errors import InputError
from pigpen.core.jit import kernel
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta.general import OnProgress
from pigpen.solver.buta.graph import Graph, Stage
from pigpen.solver.buta.links import NO_MOVE
from pigpen.solver.buta.states import AskedAgent, observe_movers, require_no_history

_RESPONDER, _AGENT = 0, 1
_SIDES = (_RESPONDER, _AGENT)
# Each card from a hand ends the game in a draw with a tiny chance. That makes endless play a draw,
# gives the equations one solution, and has the responder win by the shortest way.
_DISCOUNT = 1 - 1e-9
_SETTLED = 1e-14
_SWEEPS = 30
_ROWS_ASKED_TWICE = 8
_ROWS_AT_ONCE = 16_384


class Response(NamedTuple):
    """The responder's share of the win, a draw being half, when it opens and when it does not."""

    first: float
    second: float
    moves: np.ndarray  # its action for each position


def best_response(
    table: ButaRules, agent: AskedAgent, progress: OnProgress = lambda _: None
) -> Response:
    """The strategy that wins most against this agent, which is asked about every position."""
    require_no_history(agent, "an exact best response")
    graph = Graph(table)
    values = np.zeros(2 * graph.size)  # by node
    moves = np.full(graph.size, FLIP, np.int8)
    scores = graph.final_scores()  # They are the mover's, so they count against it as the agent.
    values[: 2 * len(scores)] = np.outer(scores, [1, -1]).ravel()
    progress(len(scores))
    for stage in graph.stages():
        flip_values = np.column_stack([values[stage.flips ^ side].mean(axis=1) for side in _SIDES])
        nodes = slice(2 * stage.span.start, 2 * stage.span.stop)
        probs = _policy(graph, stage, agent)
        moves[stage.span] = _respond(stage, probs, flip_values, values[nodes])
        progress(len(flip_values))
    first, second = (1 + values[2 * graph.opening :]) / 2
    return Response(float(first), float(second), moves)


def _policy(graph: Graph, stage: Stage, agent: AskedAgent) -> np.ndarray:
    """The agent's chance of each of the stage's plays. The rest, masked actions too, is a flip."""
    legal = stage.plays != NO_MOVE
    probs, choices = np.zeros(legal.shape), np.flatnonzero(legal.any(axis=1))
    for start in range(0, len(choices), _ROWS_AT_ONCE):
        positions = choices[start : start + _ROWS_AT_ONCE]
        observations, masks = observe_movers(graph.states(stage, positions), agent.memory)
        probs[positions] = agent.probabilities(observations, masks)[:, stage.cards]
        sample = observations[:_ROWS_ASKED_TWICE], masks[:_ROWS_ASKED_TWICE]
        if not np.allclose(agent.probabilities(*sample), agent.probabilities(*sample)):
            raise InputError(
                f"{agent.name} answers the same observation in different ways; for an exact best "
                "response give it a method probabilities(observations, masks)"
            )
    probs[~legal] = 0
    return probs


def _respond(
    stage: Stage, probs: np.ndarray, flip_values: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """Fill in the stage's `values` by policy iteration, and return the responder's moves.

    Sweeps alone settle most stages. They would take for ever where the responder does best to wait
    in a cycle for a mistake that the agent seldom makes.
    """
    # From here on, the agent's column is the flip's part of its mean, and not the flip's value.
    flip_values[:, _AGENT] *= 1 - probs.sum(axis=1)
    chosen = np.empty(len(probs), np.int64)  # the responder's column of `plays`, or NO_MOVE to flip
    last_total = -np.inf
    while True:
        for _ in range(_SWEEPS):
            change = _sweep(stage.order, stage.plays, probs, flip_values, values, chosen)
            if change < _SETTLED:
                break
        else:
            values[:] = _evaluate(stage, probs, flip_values, chosen)
        if change < _SETTLED or values.sum() <= last_total:
            # NO_MOVE is -1, so it picks the flip from the end.
            return np.append(stage.cards, FLIP)[chosen]
        last_total = values.sum()


@kernel
def _sweep(
    order: np.ndarray,
    plays: np.ndarray,
    probs: np.ndarray,
    flip_values: np.ndarray,
    values: np.ndarray,
    chosen: np.ndarray,
) -> float:
    """Update every node once, noting the responder's best move. Return the largest change."""
    change = 0.0
    for position in order:
        best, mean = flip_values[position, _RESPONDER], flip_values[position, _AGENT]
        chosen[position] = NO_MOVE
        for column, link in enumerate(plays[position]):
            if link != NO_MOVE:
                mean += _DISCOUNT * probs[position, column] * values[link ^ _AGENT]
                if _DISCOUNT * values[link] > best:
                    best, chosen[position] = _DISCOUNT * values[link], column
        node = 2 * position
        change = max(change, abs(best - values[node]), abs(mean - values[node + _AGENT]))
        values[node], values[node + _AGENT] = best, mean
    return change


def _evaluate(
    stage: Stage, probs: np.ndarray, flip_values: np.ndarray, chosen: np.ndarray
) -> np.ndarray:
    """The values of two fixed policies, as the solution of their linear equations."""
    # These are the cards that each side plays from its hand, as the edges of a Markov chain.
    responder_at = np.flatnonzero(chosen != NO_MOVE)
    agent_at, agent_columns = np.nonzero(probs)
    sources = np.append(2 * responder_at + _RESPONDER, 2 * agent_at + _AGENT)
    targets = np.append(
        stage.plays[responder_at, chosen[responder_at]] ^ _RESPONDER,
        stage.plays[agent_at, agent_columns] ^ _AGENT,
    )
    weights = _DISCOUNT * np.append(np.ones(len(responder_at)), probs[agent_at, agent_columns])
    from_flips = flip_values.flatten()
    from_flips[2 * responder_at + _RESPONDER] = 0

    # By rising pile size, with the empty piles last, only their few rows fill in when factored.
    empty_piles = 2 ** len(stage.cards)
    order = np.roll(stage.order[::-1], -empty_piles)
    nodes = (2 * order[:, None] + _SIDES).ravel()
    row_of, size = np.argsort(nodes), len(nodes)
    chain = sparse.csc_array((weights, (row_of[sources], row_of[targets])), shape=(size, size))
    factors = splu(sparse.eye_array(size, format="csc") - chain, "NATURAL", diag_pivot_thresh=0)
    values: np.ndarray = factors.solve(from_flips[nodes])[row_of]
    return values
