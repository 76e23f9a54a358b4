"""From a tournament's finished jobs to its result."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pigpen.arena.entrants import EXPORTED, Entrant
from pigpen.arena.report.curves import read_curves
from pigpen.arena.results import all_untrained
from pigpen.arena.stats.habits import zero_counts
from pigpen.arena.stats.intervals import TAIL, Rate
from pigpen.arena.stats.ratings import BUNDLES, cycles, rate
from pigpen.arena.stats.scorecard import Scorecard, describe_table, fair_shares_won, win_rate
from pigpen.arena.tournament.match_jobs import MatchJob
from pigpen.games.options import Rules


class _Totals:
    """The games, the truncated games and each agent's illegal actions in some jobs."""

    def __init__(self, agents: int) -> None:
        self.counts = Counter(games=0, truncated=0)
        self.illegal = np.zeros(agents, np.int64)

    def add(self, who: list[int], answer: dict[str, Any]) -> None:
        self.counts.update({name: answer[name] for name in self.counts})
        self.illegal[who] += answer["illegal_actions"]


class Standings:
    """What happened at one table. Adding jobs in a fixed order makes the sums repeatable."""

    def __init__(self, entrants: Sequence[Entrant], table: Rules, untrained: Sequence[str]) -> None:
        self._game, self._table = entrants[0].game, table
        self._names = [entrant.name for entrant in entrants]
        self._untrained = [name for name in self._names if name in untrained]
        self._scorecards: dict[tuple[int, ...], Scorecard] = defaultdict(
            lambda: Scorecard(self._game)
        )
        self._mixed = [Rate()] * len(entrants)
        self._totals, self._mixed_totals = _Totals(len(entrants)), _Totals(len(entrants))
        self.wins = np.zeros((BUNDLES, len(entrants), len(entrants)))
        self.habits = np.array([zero_counts(self._game) for _ in entrants])

    def add(self, match: MatchJob, answer: dict[str, Any]) -> None:
        """Add what a job returned."""
        who = [self._names.index(entrant.name) for entrant in match.entrants]
        self.wins[np.ix_(range(BUNDLES), who, who)] += answer["wins"]
        self._totals.add(who, answer)
        if match.mixed or self._table.players == 2:
            self._mixed_totals.add(who, answer)
        for agent, sums in enumerate(answer.get("rates", ())):
            self._mixed[agent] += Rate(*sums)
        # A matchup has the first agent's side, and with two players the second's too.
        for pair, side in zip((who, who[::-1]), answer.get("sides", ()), strict=False):
            self._scorecards[tuple(pair)].add(side["measured"])
            self.habits[pair[0]] += side["habit"]

    def margins(self) -> Iterator[float]:
        """How far the interval of each win rate reaches."""
        yield from (card.wins.margin() for card in self._scorecards.values())
        yield from (wins.margin() for wins in self._mixed if wins.trials)

    def illegal_actions(self, agent: int) -> int:
        return int(self._totals.illegal[agent])

    def result(self, anchor: int, seed: int) -> dict[str, Any]:
        names = self._names
        matchups = [
            {"agent": names[agent], "vs": names[opponent], **card.result()}
            for (agent, opponent), card in sorted(self._scorecards.items())
        ]
        mixed = [
            {"agent": name, **wins, "illegal_actions": int(self._mixed_totals.illegal[agent])}
            for agent, name in enumerate(names)
            if (wins := self._mixed_win_rate(agent))
        ]
        ratings = _ratings([self], anchor, seed)
        return {
            **describe_table(self._table),
            "untrained": self._untrained,
            **self._totals.counts,
            "matchups": matchups,
            "mixed": {**self._mixed_totals.counts, "agents": mixed},
            "ratings": [{"agent": name, **one} for name, one in zip(names, ratings, strict=True)],
            "cycles": [[names[agent] for agent in cycle] for cycle in cycles(self._beats())],
        }

    def _mixed_win_rate(self, agent: int) -> dict[str, Any] | None:
        """With two players every game is in a matchup, so this is the mean of the agent's own."""
        if self._table.players > 2:
            return win_rate(self._mixed[agent]) if self._mixed[agent].trials else None
        if not (own := [one.wins for pair, one in self._scorecards.items() if pair[0] == agent]):
            return None
        # The matchups share their deals. Averaging the ends is safe however they are correlated.
        value, *interval = np.mean([[one.value, *one.interval()] for one in own], axis=0).tolist()
        return {"win_rate": value, "win_rate_ci": interval}

    def _beats(self) -> np.ndarray:
        """Who is above a fair share against copies of whom, in 95% intervals that hold jointly."""
        beats = np.zeros((len(self._names),) * 2, bool)
        for pair, card in self._scorecards.items():
            least, _ = card.wins.interval(TAIL / len(self._scorecards))  # Bonferroni's correction.
            beats[pair] = least > self._table.fair_share
        return beats


def summarise(
    entrants: Sequence[Entrant], standings: Sequence[Standings], anchor: int, seed: int
) -> dict[str, Any]:
    """The keys of a tournament's result that come from its games."""
    tables = [one.result(anchor, seed) for one in standings]
    ratings, agents = _ratings(standings, anchor, seed), []
    for index, entrant in enumerate(entrants):
        habit = np.sum([one.habits[index] for one in standings], axis=0)
        agents.append(
            {
                "agent": entrant.name,
                "model_hash": entrant.model_hash,
                "kind": entrant.kind,
                "memory": entrant.memory,
                **ratings[index],
                "worst_matchup": _worst_matchup(entrant.name, tables),
                "illegal_actions": sum(one.illegal_actions(index) for one in standings),
                "habit": {"taken": habit[..., 1].tolist(), "turns": habit.sum(axis=2).tolist()},
                "curves": read_curves(entrant.source) if entrant.kind == EXPORTED else {},
            }
        )
    return {
        "games": sum(table["games"] for table in tables),
        "illegal_actions": sum(agent["illegal_actions"] for agent in agents),
        "truncated": sum(table["truncated"] for table in tables),
        **all_untrained(tables),
        "agents": sorted(agents, key=lambda agent: -agent["rating"]),
        "tables": tables,
    }


def _worst_matchup(name: str, tables: Sequence[dict[str, Any]]) -> dict[str, Any] | None:
    keys = "table", "vs", "win_rate", "win_rate_ci", "fair_share"
    own = [table | one for table in tables for one in table["matchups"] if one["agent"] == name]
    if not own:
        return None
    worst = min(own, key=fair_shares_won)
    return {key: worst[key] for key in keys}


def _ratings(standings: Sequence[Standings], anchor: int, seed: int) -> list[dict[str, Any]]:
    wins = np.sum([one.wins for one in standings], axis=0)
    if wins.any():  # With few deals some bundles are empty, and must not be resampled.
        wins = wins[wins.any(axis=(1, 2))]
    ratings, intervals = rate(wins, anchor, seed)
    # They are rounded, because the last digits differ between linear algebra libraries.
    return [
        {"rating": rating, "rating_ci": interval}
        for rating, interval in zip(
            ratings.round(2).tolist(), intervals.round(2).tolist(), strict=True
        )
    ]
