"""The point-based backup: what each action is worth at a belief, if the best node follows."""

from typing import NamedTuple

import numpy as np

from pigpen.solver.pig.model import ATTENTIONS, BUSY, LOOKING, Model, Situation
from pigpen.solver.pig.plan import Nodes, Values


class Prospects(NamedTuple):
    """What lies one tick ahead of some beliefs.

    Attributes:
        losses: The chance of losing, by belief and action. It is infinite for a rank not held.
        successors: The best next node, by belief, attention, rank passed and rank received.
    """

    losses: np.ndarray
    successors: np.ndarray

    def best_nodes(self, level: int) -> Nodes:
        """For each belief, a node of that level with the best action."""
        count, look = len(self.losses), self.losses.shape[1] - 1
        actions = self.losses.argmin(axis=1)
        successors = self.successors[np.arange(count), np.where(actions == look, LOOKING, BUSY)]
        # A node that passes one rank has no use for the successors of the others.
        may_pass = (actions[:, None] == np.arange(look)) | (actions[:, None] == look)
        return Nodes(actions, np.where(may_pass[:, :, None], successors, 0), np.full(count, level))


def look_ahead(
    model: Model, values: Values, situation: Situation, beliefs: np.ndarray
) -> Prospects:
    """The prospects of a seat that has not noticed a nose, and does not touch in this tick."""
    count, ranks = len(beliefs), len(situation.hand)
    losses = (beliefs @ situation.left_last)[:, None] + situation.barred_actions
    successors = np.zeros((count, len(ATTENTIONS), ranks, ranks), np.int64)
    for link in situation.links:
        target, arrived = model[link.target], link.after(beliefs)
        for action, attention, chance in situation.ways_along(link):
            by_node = (arrived * target.missed[attention]) @ values[link.target].T
            best = by_node.argmin(axis=1)
            successors[:, attention, link.passed, link.received] = best
            if_noticed = arrived @ target.loss_by_noticing[attention]
            losses[:, action] += chance * (by_node[np.arange(count), best] + if_noticed)
    return Prospects(losses, successors)
