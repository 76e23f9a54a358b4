"""One agent against a table of opponents, played in this process."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.opponents import load_opponents
from pigpen.agents.tables import is_untrained
from pigpen.arena.results import Result
from pigpen.arena.rounds import batches, deal_seeds, play_round
from pigpen.arena.stats.scorecard import Scorecard, describe_table, measure
from pigpen.core.progress import Progress
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules


class Matchup:
    def __init__(self, game: GameSpec, agent: Agent, table: Rules, vs: Any, seed: int) -> None:
        self.game, self.table, self.seed = game, table, seed
        opponents, lineup = load_opponents(vs, game, table.players)
        self._agents, self._lineup = [*opponents, agent], np.array([len(opponents), *lineup])
        self._scorecard = Scorecard(game)
        self.scores = np.empty(0)  # One score a deal is all that is stored of the games.

    def play_until(self, deals: int, progress: Progress) -> None:
        new = range(len(self.scores), deals)
        self.scores = np.pad(self.scores, (0, len(new)))
        for batch in batches(new, self.table.players):
            seeds = deal_seeds(self.seed, batch)
            played = play_round(self.game, self.table, self._agents, self._lineup, seeds)
            self.scores[batch.start : batch.stop] = played.scores
            self._scorecard.add(measure(self.game, played))
            progress.advance(len(played.states))

    def result(self, names: Sequence[str]) -> Result:
        """`names` has the agent's, and then that of its one opponent or of each."""
        own, *others = names
        vs = others * ((self.table.players - 1) // len(others))
        named = dict(zip([own, *vs], self._lineup, strict=True))
        return {
            **describe_table(self.table),
            "vs": vs,
            "seed": self.seed,
            "untrained": [
                name
                for name, index in named.items()
                if is_untrained(self._agents[index], self.table)
            ],
            **self._scorecard.result(),
        }
