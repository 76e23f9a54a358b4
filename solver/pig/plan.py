"""A plan for one deal, as a finite-state controller, and its exact chance of losing.

A plan has *nodes* for each situation. A node names an action, and the node that follows for each
rank passed and received. The seat touches as soon as it may, so that needs no node.

Node 0 of every situation just sorts, and leads to node 0 again. Every other node leads to nodes of
lower *levels*, so a plan cannot stall for ever.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from pigpen.games.pig.state import TICKS_IN_A_DEAL
from pigpen.solver.pig.model import Link, Model, Situation

_ROUNDING = 1e-15


class Nodes(NamedTuple):
    """Nodes of one situation.

    Attributes:
        actions: The rank that each node passes. The number of ranks stands for a look.
        successors: A node of the next situation, by node, rank passed and rank received.
        levels: Each node's level. In a plan they are in rising order.
    """

    actions: np.ndarray
    successors: np.ndarray
    levels: np.ndarray

    def rows(self, chosen: np.ndarray) -> Self:
        return type(self)(*(part[chosen] for part in self))

    def followed_by(self, more: Self) -> Self:
        return type(self)(*map(np.concatenate, zip(self, more, strict=True)))


Plan = list[Nodes]  # by situation. A deal begins at the last node of a situation of the first tick.
Values = list[np.ndarray]  # by situation: the chance of losing, by node and hidden state


class Losses(NamedTuple):
    """How the deals of a plan end.

    Attributes:
        loss_rate: The chance that the plan loses, with `time_up_chance` counted as lost.
        time_up_chance: The chance that time runs out with no nose touched.
    """

    loss_rate: float
    time_up_chance: float


def always_sorting(model: Model) -> Plan:
    """The plan that has only node 0, which passes a rank of which the hand holds fewest."""
    ranks = len(model[0].hand)
    successors, levels = np.zeros((1, ranks, ranks), np.int64), np.zeros(1, np.int64)
    return [Nodes(np.flatnonzero(one.hand)[-1:], successors, levels) for one in model]


def losses_of(model: Model, plan: Plan) -> Losses:
    """Follow the chance of every node and hidden state through all the ticks of a deal."""
    # For each situation, the nodes that can be reached in this tick, and the belief at each.
    reached = [np.array([len(nodes.actions) - 1]) for nodes in plan]
    beliefs = [situation.start[None] for situation in model]
    loss = 0.0
    for tick in range(1, TICKS_IN_A_DEAL + 1):
        next_nodes = [[np.zeros(0, np.int64)] for _ in model]
        next_beliefs = [[np.zeros((0, situation.size))] for situation in model]
        for situation, nodes, numbers, belief in zip(model, plan, reached, beliefs, strict=True):
            loss += (belief @ situation.loss_in_this_tick).sum()
            for edge in _edges(situation, nodes.rows(numbers)):
                target = model[edge.link.target]
                arrived = edge.chance * edge.link.after(belief[edge.rows])
                if tick < TICKS_IN_A_DEAL:  # After the last tick it is too late to notice.
                    loss += (arrived @ target.loss_by_noticing[edge.attention]).sum()
                    arrived *= target.missed[edge.attention]
                next_nodes[edge.link.target].append(edge.successors)
                next_beliefs[edge.link.target].append(arrived)
        for index in range(len(model)):
            reached[index], beliefs[index] = _added_up(next_nodes[index], next_beliefs[index])
    left = list(zip(model, beliefs, strict=True))
    loss += sum((belief @ situation.time_up_loss).sum() for situation, belief in left)
    time_up = sum((belief @ situation.nobody_touched).sum() for situation, belief in left)
    return Losses(float(loss), float(time_up))


def values_of(model: Model, plan: Plan) -> Values:
    """The values of all nodes. Those of node 0 are worked back from the time limit."""
    sorting = list(zip(model, always_sorting(model), strict=True))
    values = [situation.time_up_loss[None] for situation in model]
    for _ in range(TICKS_IN_A_DEAL):
        later, values = values, [new_values(model, values, *pair) for pair in sorting]
        if all(abs(new - old).max() < _ROUNDING for new, old in zip(values, later, strict=True)):
            break
    for level in range(1, 1 + max(nodes.levels[-1] for nodes in plan)):
        for index, (situation, nodes) in enumerate(zip(model, plan, strict=True)):
            added = new_values(model, values, situation, nodes.rows(nodes.levels == level))
            values[index] = np.concatenate([values[index], added])
    return values


def value_at_start(model: Model, values: Values) -> float:
    """The plan's loss rate, if no deal came near the time limit."""
    return float(sum(one.start @ own[-1] for one, own in zip(model, values, strict=True)))


def new_values(model: Model, values: Values, situation: Situation, nodes: Nodes) -> np.ndarray:
    """The values of nodes whose successors have these `values`."""
    own = np.tile(situation.loss_in_this_tick, (len(nodes.actions), 1))
    for edge in _edges(situation, nodes):
        target = model[edge.link.target]
        unaware = values[edge.link.target][edge.successors] * target.missed[edge.attention]
        on_arrival = unaware + target.loss_by_noticing[edge.attention]
        own[edge.rows] += edge.chance * edge.link.before(on_arrival)
    return own


class _Edge(NamedTuple):
    """The nodes that take one action, on their way along one link."""

    rows: np.ndarray
    link: Link
    attention: int
    chance: float
    successors: np.ndarray


def _edges(situation: Situation, nodes: Nodes) -> Iterator[_Edge]:
    if situation.has_four or not len(nodes.actions):
        return
    for link in situation.links:
        for action, attention, chance in situation.ways_along(link):
            (rows,) = (nodes.actions == action).nonzero()
            if len(rows):
                successors = nodes.successors[rows, link.passed, link.received]
                yield _Edge(rows, link, attention, chance, successors)


def _added_up(nodes: list[np.ndarray], beliefs: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The distinct nodes, and the sum of the beliefs at each."""
    numbers = np.concatenate(nodes)
    order = np.argsort(numbers)
    distinct, starts = np.unique(numbers[order], return_index=True)
    return distinct, np.add.reduceat(np.concatenate(beliefs)[order], starts)
