"""The suite `buta-memory-v0`: whole games against `perfect`, on decks that can be solved."""

from typing import NamedTuple

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.agents.tables import is_untrained
from pigpen.arena.buta.exact.own_games import OwnGames, regret_per_game
from pigpen.arena.results import Result, all_untrained, difference
from pigpen.arena.stats.intervals import Rate
from pigpen.arena.stats.scorecard import describe_table, win_rate
from pigpen.core.progress import Progress
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta.values import solution_for


class MemorySuite(NamedTuple):
    name: str = "buta-memory-v0"
    game: str = "buta"
    ranks: tuple[int, ...] = (4, 6, 8)
    # An agent that never flips may keep a game going for ever, which counts as a draw.
    max_turns: int = 300
    games_a_deck: int = 10_000
    # The first deck's seed. Each later deck adds 1, so that their deals are independent.
    seed: int = 3000

    @property
    def tables(self) -> list[ButaRules]:
        rules = {"players": 2, "match": "suit", "suits": 4, "max_turns": self.max_turns}
        return [ButaRules.parse(rules | {"ranks": ranks}) for ranks in self.ranks]

    @property
    def work(self) -> tuple[str, int]:
        return "games", self.games_a_deck * len(self.ranks)

    def play(self, agent: Agent, name: str, progress: Progress) -> tuple[Result, np.ndarray]:
        perfect, rows, shares, regrets = load_agent("perfect", self.game), [], [], []
        for seed, table in enumerate(self.tables, self.seed):
            played = OwnGames(table, agent, perfect, self.games_a_deck, seed)
            lost = played.regrets(solution_for(table).move_values)
            about = {"vs": [perfect.name], "untrained": [name] * is_untrained(agent, table)}
            rows.append(describe_table(table) | about | played.summary(lost))
            shares.append(played.shares)
            regrets.append(played.by_game(lost))
            progress.advance(self.games_a_deck)
        # The games with the same number, one from each deck, make one independent sample.
        scores = np.mean(shares, axis=0)
        rate = Rate.of(scores)
        counts = ("games", "decisions", "illegal_actions", "truncated")
        return {
            "score": rate.value,
            "score_ci": rate.interval(),
            **win_rate(rate),
            "fair_share": rows[0]["fair_share"],
            **regret_per_game(np.mean(regrets, axis=0)),
            **{count: sum(row[count] for row in rows) for count in counts},
            **all_untrained(rows),
            "matchups": rows,
        }, scores

    def difference(self, own: np.ndarray, other: np.ndarray) -> Result:
        return difference(own, other)
