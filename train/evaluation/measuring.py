"""Playing a network on fixed deals.

The arena would give the same figures, but asks the network on every turn of any seat. From seat 0
it is asked once a round, which is what lets a short run afford a curve.
"""

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pigpen.agents.agent import Agent
from pigpen.agents.custom import guarded
from pigpen.arena.exploitability import exploitability
from pigpen.arena.isolation import isolated
from pigpen.arena.report.curves import EXPLOITABILITY, REGRET, TABLE, WIN_RATE
from pigpen.arena.stats.intervals import Interval, Rate, mean_interval
from pigpen.envs.batch.single_agent import SingleAgentBatch
from pigpen.games.chance import spawn_seeds
from pigpen.train.algos.base import Row
from pigpen.train.algos.distribution import MaskedDistribution
from pigpen.train.algos.recipe import Recipe
from pigpen.train.algos.regret import RegretMeter, regret_part
from pigpen.train.evaluation.sizing import sizes
from pigpen.train.exporting.model_agent import ModelAgent
from pigpen.train.exporting.models import snapshot
from pigpen.train.networks.recurrent import Recurrent

# Neither training nor the arena has this stream, and all runs share it, whatever their seeds.
EVALUATION_DEALS = 2**30
_ROWS_AT_ONCE = 1024


class Played(NamedTuple):
    """The network's games."""

    win_shares: np.ndarray  # (opponents, deals)
    regrets: np.ndarray | None  # by deal, against the opponent for which the game is solved


class Evaluation:
    """A recipe's evaluation, which is due whenever a run has taken another `interval` steps.

    `opponents` are the agents of `recipe.evaluation_opponent_names()`, in that order.
    """

    def __init__(self, recipe: Recipe, opponents: Sequence[Agent]) -> None:
        assert recipe.evaluation is not None
        self._config, self._sample = recipe.evaluation_config(), recipe.sample
        # The same object may be an opponent in training, whose games it has to remember.
        self._opponents = [
            guarded(one.name, copy.deepcopy, one) if one.stateful else one for one in opponents
        ]
        self._solved: int | None = None  # This is the index of the opponent that has the solution.
        if recipe.evaluation.regret:
            self._regret = regret_part(self._config.game)
            names = recipe.evaluation_opponent_names()
            self._solved = [self._regret.has_solution(name) for name in names].index(True)
        self._has_exploitability = recipe.evaluation.exploitability
        points, self.games = sizes(recipe.evaluation, recipe.steps)
        self.interval = math.ceil(recipe.steps / points)
        self.seeds = spawn_seeds(0, EVALUATION_DEALS, self.games)

    def measure(self, player: nn.Module) -> Row:
        """The columns of the log. `player` and the global generators stay as they are."""
        with isolated(self._opponents, 0), torch.inference_mode():
            played = self.play(snapshot(player))
        row: Row = {}
        for index, opponent in enumerate(self._opponents):
            wins = Rate.of(played.win_shares[index])
            row |= _columns(WIN_RATE + opponent.name, wins.value, wins.interval())
        if played.regrets is not None:
            row |= _regret_columns(played.regrets)
        if self._has_exploitability:
            row[EXPLOITABILITY] = self._exploitability(player)
        return row | {"evaluation/games": self.games, TABLE: self._config.table.label()}

    def _exploitability(self, player: nn.Module) -> float:
        """That of the CPU which would be exported now."""
        config, rules = self._config, self._config.table.options()
        with isolated([], 0):
            agent = ModelAgent.of(
                "the network",
                player,
                config.game.id,
                memory=config.memory,
                encoding=config.encoding,
                rules=rules,
                sample=self._sample,
            )
        return exploitability(agent, **rules)["exploitability"]

    def play(self, network: nn.Module) -> Played:
        """All opponents are met in one batch, since most of the time goes on a call, not a row."""
        batch = self._deal(every_turn=isinstance(network, Recurrent))
        rng = np.random.default_rng(0)
        state = torch.zeros(batch.size, getattr(network, "state_size", 0))
        win_shares, meter = np.zeros(batch.size), self._regret_meter()
        actions, running = np.zeros(batch.size, np.int64), batch.engine.all_rows()
        while len(running):
            observations, masks = batch.observe()
            for first in range(0, len(running), _ROWS_AT_ONCE):
                rows = running[first : first + _ROWS_AT_ONCE]
                logits = _logits(network, observations, state, rows)
                actions[rows] = self._choose(logits, masks[rows], rng)
            if meter is not None:
                rows = running[running // self.games == self._solved]
                real_actions = batch.real_actions()[rows, actions[rows]]
                meter.add(rows % self.games, batch.engine.states[rows], real_actions)
            outcome = batch.step(actions)
            win_shares += outcome.win_shares[:, 0]
            ended = outcome.terminated | outcome.truncated
            running = running[~ended[running]]
        regrets = None
        if meter is not None:
            regrets = meter.totals(batch.engine.states.reshape(-1, self.games)[self._solved])
        return Played(win_shares.reshape(-1, self.games), regrets)

    def _regret_meter(self) -> RegretMeter | None:
        if self._solved is None:
            return None
        return self._regret.meter(self._opponents[self._solved], self._config.table, self.games)

    def _choose(
        self, logits: np.ndarray, masks: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        if self._sample:
            return MaskedDistribution(logits, masks).draw(rng.random(len(logits), np.float32))
        best: np.ndarray = np.where(masks, logits, -np.inf).argmax(axis=1)
        return best

    def _deal(self, *, every_turn: bool) -> SingleAgentBatch:
        """A batch with all deals against the first opponent, then the second, and so on."""
        count, lineup = len(self._opponents), [0] * (self._config.table.players - 1)
        batch = SingleAgentBatch(self._config, count * self.games, self._opponents, lineup)
        batch.lineup.seats[:, 1:] = np.arange(count).repeat(self.games)[:, None]
        # While one game skips its forced turns, an opponent that is asked would wait in all others.
        if every_turn or batch.lineup.asks_agents:
            batch.max_forced_turns = 0
        batch.reset(batch.engine.all_rows(), np.tile(self.seeds, count))
        return batch


def _logits(
    network: nn.Module, observations: np.ndarray, state: Tensor, rows: np.ndarray
) -> np.ndarray:
    """The network's logits for `rows`. This also moves their `state` on."""
    seen = torch.from_numpy(observations[rows]).float()
    if isinstance(network, Recurrent):
        logits, _, state[rows] = network(seen, state[rows])
    else:
        logits = network(seen)[0]
    return np.asarray(logits)


def _regret_columns(by_game: np.ndarray) -> Row:
    interval = mean_interval(by_game)
    assert interval is not None  # An evaluation has at least two games.
    # Against a plan that is not the very best, a move can gain, so a regret can be negative.
    if by_game.min() >= 0:
        interval = [max(end, 0.0) for end in interval]
    return _columns(REGRET, float(by_game.mean()), interval)


def _columns(name: str, value: float, interval: Interval) -> Row:
    low, high = interval
    return {name: value, f"{name}_low": low, f"{name}_high": high}
