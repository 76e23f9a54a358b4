"""The exact best response to copies of an agent on a small deck.

The copies cannot adapt, so the responder faces an ordinary Markov decision problem. Its states are
*nodes*: a position, and the responder's seat as counted from the mover's. Arrays of values have the
shape (positions, seats), and hold the responder's share of the win less a fair share.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, gmres, spilu

from pigpen.core.errors import InputError
from pigpen.core.jit import kernel
from pigpen.core.memory import require_memory
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta.general import OnProgress
from pigpen.solver.buta.graph import Graph, Stage
from pigpen.solver.buta.links import NO_MOVE
from pigpen.solver.buta.states import AskedAgent, observe_movers, require_no_history

PURPOSE = "an exact best response"
_MOVER = 0  # the responder's seat when it is to move
# Each card from a hand ends the game in a draw with a tiny chance. That makes endless play a draw,
# gives the equations one solution, and has the responder win by the shortest way.
_DISCOUNT = 1 - 1e-9
# A stage is solved once a sweep changes no value by this much.
_SETTLED = 1e-14
_SWEEPS = 100
_MOST_ROUNDS = 200
_ROWS_ASKED_TWICE = 8
_ROWS_AT_ONCE = 16_384
# This covers the values, and the working arrays of the largest stage.
_BYTES_A_NODE = 16


class Response(NamedTuple):
    """The strategy that wins most against copies of an agent."""

    win_rates: list[float]  # when it opens, when it moves second, and so on
    moves: np.ndarray  # its action for each position


class _Plays(NamedTuple):
    """The legal plays from the hand in a stage. All arrays but `starts` have an entry for each."""

    starts: np.ndarray  # where each position's plays begin, and where the last one's end
    positions: np.ndarray
    cards: np.ndarray
    links: np.ndarray
    chances: np.ndarray  # that the agent makes the play


def best_response(
    table: ButaRules, agent: AskedAgent, progress: OnProgress = lambda _: None
) -> Response:
    """Solve the game against this agent, which is asked about every position."""
    require_no_history(agent, PURPOSE)
    graph = Graph(table)
    require_memory(PURPOSE, graph.size * table.players * _BYTES_A_NODE)
    values = np.zeros((graph.size, table.players))
    moves = np.full(graph.size, FLIP, np.int8)
    shares = graph.final_shares()
    values[: len(shares)] = shares - table.fair_share
    progress(len(shares))
    for stage in graph.stages():
        plays = _ask(graph, stage, agent)
        chosen = _respond(stage, plays, _flip_values(values, stage.flips), values[stage.span])
        # NO_MOVE is -1, so it picks the flip from the end.
        moves[stage.span] = np.append(plays.cards, FLIP)[chosen]
        progress(len(chosen))
    return Response((table.fair_share + values[graph.opening]).tolist(), moves)


def _ask(graph: Graph, stage: Stage, agent: AskedAgent) -> _Plays:
    """Find the agent's chance of each play. The rest, masked actions too, is a flip."""
    legal = stage.plays != NO_MOVE
    chances, choices = np.zeros(legal.shape), np.flatnonzero(legal.any(axis=1))
    for start in range(0, len(choices), _ROWS_AT_ONCE):
        asked = choices[start : start + _ROWS_AT_ONCE]
        observations, masks = observe_movers(graph.states(stage, asked), agent.memory)
        chances[asked] = agent.probabilities(observations, masks)[:, stage.cards]
        sample = observations[:_ROWS_ASKED_TWICE], masks[:_ROWS_ASKED_TWICE]
        if not np.allclose(agent.probabilities(*sample), agent.probabilities(*sample)):
            raise InputError(
                f"{agent.name} answers the same observation in different ways; for an exact best "
                "response give it a method probabilities(observations, masks)"
            )
    positions, columns = np.nonzero(legal)
    starts = np.append(0, np.cumsum(legal.sum(axis=1)))
    return _Plays(starts, positions, stage.cards[columns], stage.plays[legal], chances[legal])


def _respond(
    stage: Stage, plays: _Plays, flip_values: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """Fill in the stage's `values`, and return the responder's play in each position, or NO_MOVE.

    This is policy iteration. Sweeps alone settle most stages, but they would take for ever where
    the responder does best to wait in a cycle for a mistake that the agent seldom makes.
    """
    # From here on, where an agent moves, this is the flip's part of the mean, and not its value.
    flip_chances = 1 - np.bincount(plays.positions, plays.chances, len(values))
    flip_values[:, _MOVER + 1 :] *= flip_chances[:, None]
    chosen = np.empty(len(values), np.int64)
    for _ in range(_MOST_ROUNDS):
        for _ in range(_SWEEPS):
            if _sweep(stage.order, plays, flip_values, values, chosen) < _SETTLED:
                return chosen
        values += _correction(stage, plays, flip_values, values, chosen)
    raise InputError("the agent stalls in so many ways that its best response does not settle")


@kernel
def _seat_after(seat: int, link: int, players: int) -> int:
    """A seat as counted from the next mover's, once the move of this link is made."""
    turn_passes = link & 1
    return seat - turn_passes if seat >= turn_passes else players - 1


def _flip_values(values: np.ndarray, flips: np.ndarray) -> np.ndarray:
    """The value of a flip at each node of a stage."""
    totals = np.zeros((len(flips), values.shape[1]))
    _add_outcomes(values, flips, totals)
    means: np.ndarray = totals / flips.shape[1]
    return means


@kernel
def _add_outcomes(values: np.ndarray, flips: np.ndarray, totals: np.ndarray) -> None:
    players = values.shape[1]
    for position in range(len(flips)):
        for link in flips[position]:
            for seat in range(players):
                totals[position, seat] += values[link >> 1, _seat_after(seat, link, players)]


@kernel
def _sweep(
    order: np.ndarray,
    plays: _Plays,
    flip_values: np.ndarray,
    values: np.ndarray,
    chosen: np.ndarray,
) -> float:
    """Update every node once, noting the responder's best play. Return the largest change."""
    change, players = 0.0, values.shape[1]
    for position in order:
        chosen[position] = NO_MOVE
        for seat in range(players):
            value = flip_values[position, seat]
            for play in range(plays.starts[position], plays.starts[position + 1]):
                link = plays.links[play]
                after = _DISCOUNT * values[link >> 1, _seat_after(seat, link, players)]
                if seat != _MOVER:
                    value += plays.chances[play] * after
                elif after > value:
                    value, chosen[position] = after, play
            change = max(change, abs(value - values[position, seat]))
            values[position, seat] = value
    return change


def _correction(
    stage: Stage, plays: _Plays, flip_values: np.ndarray, values: np.ndarray, chosen: np.ndarray
) -> np.ndarray:
    """What `values` lack of those that the `chosen` plays have, by solving their linear equations.

    A complete factorisation would not fit in memory with more than two players. An incomplete one
    holds the likely plays, which make the long cycles, and GMRES does the rest.
    """
    # By rising pile size, with the empty piles last, only their few rows fill in when factored.
    empty_piles = values.shape[1] ** len(stage.cards)
    order = np.roll(stage.order[::-1], -empty_piles)
    rows = np.empty(values.shape, np.int32)
    rows[order] = np.arange(values.size).reshape(values.shape)
    equations = sparse.eye_array(values.size, format="csc") - _chain(plays, chosen, rows)

    from_flips = flip_values.copy()
    from_flips[chosen != NO_MOVE, _MOVER] = 0
    residuals = from_flips[order].ravel() - equations @ values[order].ravel()
    residuals[abs(residuals) < _SETTLED / 10] = 0  # A long cycle would magnify rounding errors.

    factors = spilu(equations, drop_tol=1e-5, permc_spec="NATURAL", diag_pivot_thresh=0)
    preconditioner = LinearOperator(equations.shape, factors.solve, dtype=float)
    by_row, _ = gmres(equations, residuals, M=preconditioner, rtol=1e-6, maxiter=3)
    corrections: np.ndarray = by_row[rows]
    return corrections


def _chain(plays: _Plays, chosen: np.ndarray, rows: np.ndarray) -> sparse.csc_array:
    """The discounted chances of going from node to node by a card from a hand.

    `rows` has the row and column of each node.
    """
    players = rows.shape[1]
    reached, turn_passes = np.divmod(plays.links, 2)
    is_chosen = chosen[plays.positions] == np.arange(len(plays.links))
    sources, targets, weights = [], [], []
    for seat in range(players):
        chances = is_chosen if seat == _MOVER else plays.chances
        made = np.flatnonzero(chances)
        sources.append(rows[plays.positions[made], seat])
        targets.append(rows[reached[made], (seat - turn_passes[made]) % players])
        weights.append(_DISCOUNT * chances[made])
    edges = np.concatenate(sources), np.concatenate(targets)
    return sparse.csc_array((np.concatenate(weights), edges), shape=(rows.size, rows.size))
