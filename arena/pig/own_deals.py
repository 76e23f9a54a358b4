"""An agent's deals against copies of a simple CPU, and what it gives away in them."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.arena.results import Result
from pigpen.arena.rounds import deal_seeds
from pigpen.arena.stats.intervals import Rate, mean_interval
from pigpen.core.progress import Progress
from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import Lineup
from pigpen.envs.pig.spec import PIG
from pigpen.games.pig.options import PigRules
from pigpen.solver.pig.model import Model
from pigpen.solver.pig.plan import Values
from pigpen.solver.pig.regret import RegretMeter

_DEALS_AT_ONCE = 5000


class OwnDeals(NamedTuple):
    """Deals with the agent in seat 0. The arrays have an entry for each.

    Attributes:
        lost: Whether the agent lost it.
        regrets: What its decisions gave away.
        illegal: The masked actions that it chose.
    """

    lost: np.ndarray
    regrets: np.ndarray
    illegal: np.ndarray

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def figures(self) -> Result:
        losses = Rate.of(self.lost)
        return {
            "games": len(self.lost),
            "agent_loss_rate": losses.value,
            "agent_loss_rate_ci": losses.interval(),
            **regret_per_deal(self.regrets),
            "illegal_actions": int(self.illegal.sum()),
        }


def regret_per_deal(regrets: np.ndarray) -> Result:
    return {"regret_per_deal": float(regrets.mean()), "regret_per_deal_ci": mean_interval(regrets)}


def play_deals(
    agent: Agent,
    cpu: str,
    table: PigRules,
    solution: tuple[Model, Values],
    deals: int,
    seed: int,
    progress: Progress,
) -> OwnDeals:
    """Play single deals against `cpu`. The `solution` must be that of this table and CPU."""
    agents, one_deal = [agent, load_agent(cpu, PIG.name)], table.changed({"episode": "deal"})
    parts = []
    for first in range(0, deals, _DEALS_AT_ONCE):
        seeds = deal_seeds(seed, range(first, min(first + _DEALS_AT_ONCE, deals)))
        parts.append(_play(agents, one_deal, RegretMeter(*solution, len(seeds)), seeds))
        progress.advance(len(seeds))
    return OwnDeals.joined(parts)


def _play(agents: list[Agent], table: PigRules, meter: RegretMeter, seeds: np.ndarray) -> OwnDeals:
    seating = [0] + [1] * (table.players - 1)
    lineup = Lineup(PIG, agents, np.tile(seating, (len(seeds), 1)))
    engine = Engine(PIG, table, len(seeds))
    running, states, unused_rewards = engine.all_rows(), engine.states, engine.zero_rewards()
    engine.start(running, seeds)
    lineup.begin(running)
    while len(running):
        lineup.choose(states, running)
        meter.add(running, states[running], states["moves"][running, 0].astype(np.int64))
        running = engine.advance(running, 0, unused_rewards)
    return OwnDeals(states["losses"][:, 0] > 0, meter.totals(states), lineup.illegal[:, 0])
