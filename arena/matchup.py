"""One agent against a table of opponents, played in this process."""

from typing import Any

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.opponents import load_opponents
from pigpen.arena.rounds import batches, deal_seeds, play_round
from pigpen.arena.stats.record import Record, describe_table, measure
from pigpen.core.progress import Progress
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules


class Matchup:
    def __init__(self, game: GameSpec, agent: Agent, table: Rules, vs: Any, seed: int) -> None:
        self.game, self.agent, self.table, self.seed = game, agent, table, seed
        self._opponents, self._lineup = load_opponents(vs, self.game, table.players)
        self._record = Record(self.game)
        self.scores = np.empty(0)  # One score a deal is all that is stored of the games.

    def play_until(self, deals: int, progress: Progress) -> None:
        agents, lineup = [*self._opponents, self.agent], [len(self._opponents), *self._lineup]
        new = range(len(self.scores), deals)
        self.scores = np.pad(self.scores, (0, len(new)))
        for batch in batches(new, self.table.players):
            seeds = deal_seeds(self.seed, batch)
            played = play_round(self.game, self.table, agents, np.array(lineup), seeds)
            self.scores[batch.start : batch.stop] = played.scores
            self._record.add(measure(self.game, played))
            progress.advance(len(played.states))

    def result(self) -> dict[str, Any]:
        return {
            **describe_table(self.table),
            "vs": [self._opponents[index].name for index in self._lineup],
            "seed": self.seed,
            **self._record.result(),
        }
