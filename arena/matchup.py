"""One agent against its opponents at one table, played in this process."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.opponents import load_opponents
from pigpen.agents.tables import is_untrained
from pigpen.arena.results import Result
from pigpen.arena.rounds import batches, deal_seeds, play_round
from pigpen.arena.stats.scorecard import Scorecard, describe_table, measure
from pigpen.core.errors import AgentError
from pigpen.core.progress import Progress
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules


class Matchup:
    """It can be played on for more deals. `vs` is one opponent, or one for each other seat.

    Attributes:
        scores: The agent's mean share of the win on each deal. No more is kept of a game.
    """

    def __init__(self, game: GameSpec, agent: Agent, table: Rules, vs: Any, seed: int) -> None:
        self.game, self.table, self.seed = game, table, seed
        opponents, opponents_lineup = load_opponents(vs, game, table.players)
        self._agents = [*opponents, agent]
        self._lineup = np.array([len(opponents), *opponents_lineup])
        require_fit(self._agents, table)
        self._scorecard = Scorecard(game)
        self.scores = np.empty(0)

    def play_until(self, deals: int, progress: Progress) -> None:
        """Play the deals that are still missing from this total."""
        missing = range(len(self.scores), deals)
        self.scores = np.pad(self.scores, (0, len(missing)))
        for batch in batches(missing, self.table.players):
            seeds = deal_seeds(self.seed, batch)
            played = play_round(self.game, self.table, self._agents, self._lineup, seeds)
            self.scores[batch.start : batch.stop] = played.scores
            self._scorecard.add(measure(self.game, played))
            progress.advance(len(played.states))

    def result(self, names: Sequence[str]) -> Result:
        """`names` has the agent's name, and then that of its one opponent or of each."""
        own_name, *vs = names
        if len(vs) == 1:
            vs *= self.table.players - 1
        seated = [self._agents[index] for index in self._lineup]
        by_name = dict(zip([own_name, *vs], seated, strict=True))
        return {
            **describe_table(self.table),
            "vs": vs,
            "vs_model_hash": [opponent.model_hash for opponent in seated[1:]],
            "seed": self.seed,
            "untrained": [name for name, one in by_name.items() if is_untrained(one, self.table)],
            **self._scorecard.result(),
        }


def require_fit(agents: Iterable[Agent], table: Rules) -> None:
    """Raise an error that blames the first agent that cannot sit at `table`."""
    for agent in agents:
        if problem := agent.why_not(table):
            raise AgentError(agent.name, f"cannot play at {table.label()}: {problem}")


def describe_agent(agent: Agent, name: str) -> Result:
    """The keys that say whose result it is."""
    return {"agent": name, "model_hash": agent.model_hash, "memory": agent.memory}
