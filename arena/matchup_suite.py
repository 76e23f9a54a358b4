"""The usual kind of suite: whole games at fixed tables, against built-in CPUs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import Any, ClassVar

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.arena.matchup import Matchup
from pigpen.arena.report.terminal import show_suite
from pigpen.arena.report.wording import percent
from pigpen.arena.results import AnyResult, Result, all_untrained, difference
from pigpen.arena.stats.intervals import Rate
from pigpen.arena.stats.scorecard import COUNTS, void_rate, win_rate
from pigpen.arena.stored_figures import Pairing, StoredScore
from pigpen.arena.suites import SCORE, Measure, Outcome, Work
from pigpen.core.progress import Progress
from pigpen.envs.registry import get_game
from pigpen.games.options import Rules
from pigpen.jobs.threads import share_out


@dataclass(frozen=True)
class MatchupSuite:
    """Every table against every opponent. The score is the mean win rate of these matchups.

    The agent plays every seat of each deal, so among copies of itself it wins exactly a fair share.

    Attributes:
        name: The suite's name in lower case, which ends in a version, as in `nim-v1`.
        game: The name of its game.
        rules: The rule options of each table.
        opponents: The names of built-in CPUs that never change.
        deals: The number of deals in each matchup.
        seed: The first matchup's seed. Each later one adds 1, so that their deals are independent.
    """

    name: str
    game: str
    rules: tuple[dict[str, Any], ...]
    opponents: tuple[str, ...]
    deals: int
    seed: int

    kind: ClassVar[str] = "suite"
    measure: ClassVar[Measure] = SCORE

    @property
    def tables(self) -> list[Rules]:
        return [get_game(self.game).rules.parse(rules) for rules in self.rules]

    @property
    def pairings(self) -> list[Pairing]:
        pairs = product(self.tables, self.opponents)
        return [
            Pairing(table, opponent, seed, games=self.deals * table.players)
            for seed, (table, opponent) in enumerate(pairs, start=self.seed)
        ]

    @property
    def fair_share(self) -> float:
        return fmean(table.fair_share for table in self.tables)

    @property
    def work(self) -> Work:
        return Work("games", sum(pairing.games for pairing in self.pairings))

    @property
    def summary(self) -> str:
        return f"A fair share is {percent(self.fair_share, 1)}."

    def why_not(self, agent: Agent) -> None:
        return None

    def play(self, agent: Agent, name: str, progress: Progress) -> Outcome:
        played = self._play_matchups(agent, progress)
        matchups = [
            matchup.result([name, pairing.opponent])
            for matchup, pairing in zip(played, self.pairings, strict=True)
        ]
        scores = [matchup.scores for matchup in played]
        # The deals with the same number, one from each matchup, make one independent sample.
        samples = np.mean(scores, axis=0)
        wins = Rate.of(samples)
        figures = {
            "score": wins.value,
            "score_ci": wins.interval(),
            **win_rate(wins),
            "fair_share": self.fair_share,
            **{count: sum(matchup[count] for matchup in matchups) for count in COUNTS},
            "void_rate": void_rate(matchups),
            **all_untrained(matchups),
            "opponents": self._by_opponent(matchups, scores),
            "matchups": matchups,
        }
        return Outcome(figures, samples)

    def difference(self, own: np.ndarray, other: np.ndarray) -> Result:
        return difference(own, other)

    def show(self, result: AnyResult) -> None:
        show_suite(result)

    def leaderboard_cells(self, result: AnyResult) -> dict[str, str]:
        stored = StoredScore.parse(result)
        stored.require_matchups(self.pairings)
        cells = stored.score_cells()
        for opponent in self.opponents:
            rates = [one.win_rate for one in stored.matchups if one.vs[0] == opponent]
            cells[f"Against `{opponent}`"] = percent(fmean(rates), 1)
        fair_shares = {table.label(): table.fair_share for table in self.tables}
        worst = min(stored.matchups, key=lambda one: one.win_rate / fair_shares[one.table])
        return cells | {
            "Worst matchup": f"{percent(worst.win_rate, 1)} against `{worst.vs[0]}`, {worst.table}",
            "Illegal": f"{stored.illegal_actions:,}",
            "Truncated": f"{stored.truncated:,}",
        }

    def _play_matchups(self, agent: Agent, progress: Progress) -> list[Matchup]:
        def play(pairing: Pairing, agents: Sequence[Agent]) -> Matchup:
            own, *opponents = agents
            opponent = opponents[self.opponents.index(pairing.opponent)]
            matchup = Matchup(own.game, own, pairing.table, opponent, pairing.seed)
            matchup.play_until(self.deals, Progress("games", shown=False))
            return matchup

        everyone = [agent, *(load_agent(opponent, agent.game.id) for opponent in self.opponents)]
        return share_out(play, self.pairings, everyone, lambda one: progress.advance(one.games))

    def _by_opponent(self, matchups: list[Result], scores: list[np.ndarray]) -> list[Result]:
        shape = len(self.rules), len(self.opponents), self.deals
        over_tables = np.reshape(scores, shape).mean(axis=0)
        at_first_table = matchups[: len(self.opponents)]
        return [
            {
                "vs": matchup["vs"][0],
                "vs_model_hash": matchup["vs_model_hash"][0],
                **win_rate(Rate.of(samples)),
            }
            for matchup, samples in zip(at_first_table, over_tables, strict=True)
        ]
