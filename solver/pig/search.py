"""Finding a plan by point-based value iteration.

Each round draws beliefs for each tick, by following the last plan with some random actions. It
then builds a new plan from the last of those ticks back to the first, with a level for each.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pigpen.solver.pig.look_ahead import look_ahead
from pigpen.solver.pig.model import Model, Situation
from pigpen.solver.pig.plan import (
    Nodes,
    Plan,
    Values,
    always_sorting,
    new_values,
    value_at_start,
    values_of,
)


class _Round(NamedTuple):
    beliefs: int  # about how many are drawn, for a model of the usual size
    exploration: float  # the chance of a random action while they are drawn


ROUNDS = (
    _Round(1000, 0.5),
    _Round(1500, 0.3),
    _Round(2000, 0.15),
    _Round(3000, 0.15),
    _Round(6000, 0.1),
    _Round(8000, 0.1),
    _Round(12000, 0.05),
)
_USUAL_SIZE = 3000  # Four players with equal chances of noticing have about this many states.
# Long deals lead to many nodes. Past this many, a further round is slow and gains little.
_ENOUGH_NODES = 8000
_TICKS_DEEP = 48
_FEWEST_BELIEFS = 20  # for a tick that hardly a deal reaches
# A node costs time for each hidden state, and must take this much off the loss rate for each.
_LEAST_GAIN = 2.5e-10
# Each belief gives this share to every state, so that even an unforeseen card has a good node.
_DOUBT = 1e-9

Beliefs = list[np.ndarray]  # by situation. Each belief's sum is the chance of meeting it.


def find_plan(model: Model, advance: Callable[[], None] = lambda: None) -> Plan:
    """The best plan of the `ROUNDS` that are run, after each of which `advance` is called."""
    rng = np.random.default_rng(0)
    best = plan = always_sorting(model)
    sorting_values = values = values_of(model, plan)
    least_loss = value_at_start(model, values)
    # A round's time grows with the states, the beliefs and the nodes, and beliefs lead to nodes.
    effort = np.sqrt(_USUAL_SIZE / sum(situation.size for situation in model))
    for beliefs, exploration in ROUNDS:
        by_tick = _draw_beliefs(model, plan, values, effort * beliefs, exploration, rng)
        plan, values = _build_plan(model, sorting_values, by_tick)
        if (loss := value_at_start(model, values)) < least_loss:
            best, least_loss = plan, loss
        advance()
        if sum(len(nodes.actions) for nodes in plan) > _ENOUGH_NODES:
            break
    return best


def _draw_beliefs(
    model: Model,
    plan: Plan,
    values: Values,
    count: float,
    exploration: float,
    rng: np.random.Generator,
) -> list[Beliefs]:
    """Beliefs for each tick, of a seat that has neither noticed a nose nor got four of a kind.

    There are about `count` in all. A tick's share goes by the square root of the chance of
    reaching it, which a small first draw measures.
    """
    trial = _follow(model, plan, values, _FEWEST_BELIEFS, exploration, rng)
    shares = sum(np.sqrt(_chance_of(beliefs)) for beliefs in trial)
    return _follow(model, plan, values, count / shares, exploration, rng)


def _follow(
    model: Model,
    plan: Plan,
    values: Values,
    most: float,
    exploration: float,
    rng: np.random.Generator,
) -> list[Beliefs]:
    """A tick that every deal reaches gets about `most` beliefs."""
    by_tick = [[one.start[None] if one.start.any() else np.zeros((0, one.size)) for one in model]]
    while len(by_tick) < _TICKS_DEEP:
        following = [[np.zeros((0, situation.size))] for situation in model]
        for situation, nodes, own, beliefs in zip(model, plan, values, by_tick[-1], strict=True):
            if situation.has_four or not len(beliefs):
                continue
            planned = nodes.actions[(beliefs @ own.T).argmin(axis=1)]
            at_random = exploration / (1 + np.count_nonzero(situation.hand))
            for link in situation.links:
                if model[link.target].has_four:
                    continue
                arrived = link.after(beliefs)
                for action, attention, chance in situation.ways_along(link):
                    taken = np.where(planned == action, 1 - exploration, 0) + at_random
                    unaware = arrived * model[link.target].missed[attention]
                    following[link.target].append(chance * taken[:, None] * unaware)
        by_tick.append(_thinned([np.concatenate(one) for one in following], most, rng))
    return by_tick


def _chance_of(beliefs: Beliefs) -> float:
    return float(sum(part.sum() for part in beliefs))


def _thinned(beliefs: Beliefs, most: float, rng: np.random.Generator) -> Beliefs:
    """Keep the likely beliefs, and a sample of the others that is weighted to stand for them."""
    chance_of_tick = _chance_of(beliefs)
    least = chance_of_tick / max(most * np.sqrt(chance_of_tick), _FEWEST_BELIEFS)
    kept_beliefs = []
    for part in beliefs:
        chances = part.sum(axis=1)
        kept = chances > least * rng.random(len(part))
        kept_beliefs.append(part[kept] * np.maximum(least / chances[kept], 1)[:, None])
    return kept_beliefs


def _build_plan(
    model: Model, sorting_values: Values, by_tick: list[Beliefs]
) -> tuple[Plan, Values]:
    plan, values = always_sorting(model), list(sorting_values)
    for level, beliefs in enumerate(reversed(by_tick), start=1):
        later = list(values)
        for index, situation in enumerate(model):
            if len(beliefs[index]) and not situation.has_four:
                nodes = _useful_nodes(model, later, situation, later[index], beliefs[index], level)
                added = new_values(model, later, situation, nodes)
                plan[index] = plan[index].followed_by(nodes)
                values[index] = np.concatenate([later[index], added])
    return plan, values


def _useful_nodes(
    model: Model,
    values: Values,
    situation: Situation,
    known: np.ndarray,
    beliefs: np.ndarray,
    level: int,
) -> Nodes:
    """The distinct best nodes for the beliefs, where they beat the nodes with `known` values."""
    doubt = _DOUBT * beliefs.sum(axis=1, keepdims=True)
    prospects = look_ahead(model, values, situation, beliefs + doubt)
    gains = ((beliefs + doubt) @ known.T).min(axis=1) - prospects.losses.min(axis=1)
    nodes = prospects.best_nodes(level)
    contents = np.column_stack([nodes.actions, nodes.successors.reshape(len(beliefs), -1)])
    _, examples, node_of_belief = np.unique(
        contents, axis=0, return_index=True, return_inverse=True
    )
    least_gain = _LEAST_GAIN * situation.size
    return nodes.rows(examples[np.bincount(node_of_belief.ravel(), gains) > least_gain])
