"""One agent against a table of opponents, and what has been measured of it so far."""

from collections import defaultdict
from typing import Any

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_opponents
from pigpen.arena.intervals import Rate
from pigpen.arena.progress import Progress
from pigpen.arena.rounds import Round, batches, deal_seeds, play_round
from pigpen.envs.game import Game
from pigpen.games.table import Table


class Matchup:
    def __init__(self, agent: Agent, table: Table, vs: Any, seed: int) -> None:
        self.agent, self.game, self.table, self.seed = agent, agent.game, table, seed
        self._opponents, self._lineup = load_opponents(vs, self.game, table.players)
        self._statistics = self.game.part("statistics")
        # The agent's mean share of the win on each deal: all that grows with the games.
        self.scores = np.empty(0)
        self._rates: dict[tuple[str, str | None], Rate] = defaultdict(Rate)
        self._illegal = np.zeros(table.players, np.int64)
        self._truncated = 0

    def play_until(self, deals: int, progress: Progress) -> None:
        agents, lineup = [*self._opponents, self.agent], [len(self._opponents), *self._lineup]
        scores = [self.scores]
        for batch in batches(range(len(self.scores), deals), self.table.players):
            seeds = deal_seeds(self.seed, batch)
            played = play_round(self.game, self.table, agents, np.array(lineup), seeds)
            scores.append(played.shares[:, :, 0].mean(axis=1))
            self._count(played)
            progress.advance(len(played.states))
        self.scores = np.concatenate(scores)

    def result(self) -> dict[str, Any]:
        return {
            **describe_table(self.game, self.table),
            "vs": [self._opponents[index].name for index in self._lineup],
            "seed": self.seed,
            "deals": len(self.scores),
            "games": len(self.scores) * self.table.players,
            **win_rate(self.scores),
            "illegal_actions": int(self._illegal[0]),
            "opponent_illegal_actions": int(self._illegal[1:].sum()),
            "truncated": self._truncated,
            **self._figures(),
        }

    def _count(self, played: Round) -> None:
        deals, turns, _ = played.shares.shape
        self._illegal += played.illegal.sum(axis=0)
        self._truncated += played.truncated
        seats, shares = np.tile(np.arange(turns), deals), played.shares[:, :, 0].ravel()
        for name, key, hits, trials in self._statistics.tallies(played.states, seats, shares):
            hits, trials = (part.reshape(deals, turns).sum(1, float) for part in (hits, trials))
            self._rates[name, key] += Rate.of(hits / self._statistics.FIGURES[name].most, trials)

    def _figures(self) -> dict[str, Any]:
        """The game's own figures. One that had no trials is left out, or is `None`."""
        found: dict[str, Any] = {}
        for name, figure in self._statistics.FIGURES.items():
            rates = {key: r for (of, key), r in self._rates.items() if of == name and r.trials}
            values = {key: figure.most * rate.value for key, rate in rates.items()}
            ends = {key: [figure.most * end for end in r.interval()] for key, r in rates.items()}
            found[name] = values if figure.by else values.get(None)
            found[f"{name}_ci"] = ends if figure.by else ends.get(None)
        return found


def win_rate(scores: np.ndarray) -> dict[str, Any]:
    rate = Rate.of(scores)
    return {"win_rate": rate.value, "win_rate_ci": rate.interval()}


def describe_table(game: Game, table: Table) -> dict[str, Any]:
    return {
        "table": table.label(),
        "rules": table.model_dump(mode="json"),
        "fair_share": game.winners / table.players,
    }
