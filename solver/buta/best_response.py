"""The exact best response to an agent on a small deck, which measures its exploitability.

A *node* is twice a position's number, plus 1 if the agent is to move there and not the responder.
So `link ^ side` is the node that a move leads to. Values are the responder's: 1 won, -1 lost.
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
from pigpen.solver.buta.graph import NO_MOVE, Graph, Stage
from pigpen.solver.buta.states import AskedAgent, observe_movers, require_no_history

# Each card from a hand ends the game in a draw with a tiny chance. That makes endless play a draw,
# gives the equations one solution, and has the responder win by the shortest way.
_GOES_ON = 1 - 1e-9
_SETTLED = 1e-14
_SWEEPS = 30
_ROWS_AT_ONCE = 16_384


class Response(NamedTuple):
    """The responder's share of the win, a draw being half, when it opens and when it does not."""

    first: float
    second: float
    moves: np.ndarray  # its action for each position


def best_response(
    table: ButaRules, agent: AskedAgent, progress: OnProgress = lambda _: None
) -> Response:
    require_no_history(agent, "an exact best response")
    graph = Graph(table)
    values, moves = np.zeros(2 * graph.size), np.full(graph.size, FLIP, np.int8)
    scores = graph.final_scores()
    values[: 2 * len(scores)] = np.outer(scores, [1, -1]).ravel()
    progress(len(scores))
    for stage in graph.stages():
        flipping = np.stack([values[stage.flips ^ side].mean(axis=1) for side in (0, 1)], axis=1)
        nodes = slice(2 * stage.span.start, 2 * stage.span.stop)
        moves[stage.span] = _respond(stage, _policy(graph, stage, agent), flipping, values[nodes])
        progress(len(flipping))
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
        sample = observations[:8], masks[:8]
        if not np.allclose(agent.probabilities(*sample), agent.probabilities(*sample)):
            raise InputError(
                f"{agent.name} answers the same observation in different ways; for an exact best "
                "response give it a method probabilities(observations, masks)"
            )
    probs[~legal] = 0
    return probs


def _respond(
    stage: Stage, probs: np.ndarray, flipping: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """Fill in the stage's `values` by policy iteration, and return the responder's moves.

    Sweeps alone settle most stages. They would take for ever where the responder does best to wait
    in a cycle for a mistake that the agent seldom makes.
    """
    flipping[:, 1] *= 1 - probs.sum(axis=1)
    slots, before = np.empty(len(probs), np.int64), -np.inf
    while True:
        for _ in range(_SWEEPS):
            change = _sweep(stage.order, stage.plays, probs, flipping, values, slots)
            if change < _SETTLED:
                break
        else:
            values[:] = _evaluate(stage, probs, flipping, slots)
        if change < _SETTLED or values.sum() <= before:
            return np.append(stage.cards, FLIP)[slots]
        before = values.sum()


@kernel
def _sweep(
    order: np.ndarray,
    plays: np.ndarray,
    probs: np.ndarray,
    flipping: np.ndarray,
    values: np.ndarray,
    slots: np.ndarray,
) -> float:
    """Update every node once, noting the responder's best slot. Return the largest change."""
    change = 0.0
    for position in order:
        best, mean, slots[position] = flipping[position, 0], flipping[position, 1], NO_MOVE
        for slot, link in enumerate(plays[position]):
            if link != NO_MOVE:
                mean += _GOES_ON * probs[position, slot] * values[link ^ 1]
                if _GOES_ON * values[link] > best:
                    best, slots[position] = _GOES_ON * values[link], slot
        node = 2 * position
        change = max(change, abs(best - values[node]), abs(mean - values[node + 1]))
        values[node], values[node + 1] = best, mean
    return change


def _evaluate(
    stage: Stage, probs: np.ndarray, flipping: np.ndarray, slots: np.ndarray
) -> np.ndarray:
    """The values of two fixed policies, as the solution of their linear equations."""
    playing, (mixing, mixed) = np.flatnonzero(slots != NO_MOVE), np.nonzero(probs)
    sources = np.append(2 * playing, 2 * mixing + 1)
    targets = np.append(stage.plays[playing, slots[playing]], stage.plays[mixing, mixed] ^ 1)
    weights = _GOES_ON * np.append(np.ones(len(playing)), probs[mixing, mixed])
    ending = flipping.flatten()
    ending[2 * playing] = 0
    # By rising pile size, with the empty piles last, only their few rows fill in when factored.
    order = np.roll(stage.order[::-1], -(2 ** len(stage.cards)))
    nodes = (2 * order[:, None] + [0, 1]).ravel()
    rank, size = np.argsort(nodes), len(nodes)
    moving = sparse.csc_array((weights, (rank[sources], rank[targets])), shape=(size, size))
    factors = splu(sparse.eye_array(size, format="csc") - moving, "NATURAL", diag_pivot_thresh=0)
    values: np.ndarray = factors.solve(ending[nodes])[rank]
    return values
