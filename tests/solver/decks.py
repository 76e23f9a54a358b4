import numpy as np

import pigpen
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta.states import rebuild


def suit_only(suits, ranks, **rules):
    return ButaRules(players=2, match="suit", suits=suits, ranks=ranks, **rules)


def turns(rules, games=50, steps=30):
    """The positions of some random play."""
    batch = pigpen.make_batch("buta", games, memory="perfect", encoding="cards", **rules.options())
    step, player, seen = batch.reset(0), pigpen.load_agent("random", "buta"), []
    for _ in range(steps):
        seen.append(step.observations.copy())
        step = batch.step(player.act(step.observations, step.masks))
    return rebuild(np.concatenate(seen))
