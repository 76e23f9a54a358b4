"""The pieces into which a tournament is cut, and the jobs that play them."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np

from pigpen.arena.entrants import CUSTOM, Entrant
from pigpen.arena.rounds import PlayedDeals, batches, deal_seeds, play_round
from pigpen.arena.stats.habits import HabitRecorder
from pigpen.arena.stats.intervals import Rate
from pigpen.arena.stats.ratings import pairwise_wins
from pigpen.arena.stats.scorecard import measure
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import draw
from pigpen.games.options import Rules
from pigpen.jobs.runner import Job

_LINEUP = 1 << 41  # No game draws with this counter, so lineups are independent of the cards.
_UNUSED_DEAL = 1 << 32  # No matchup plays this many deals.


class MatchJob(NamedTuple):
    """Some deals of the first entrant against a table of the second, or of all of them, mixed."""

    game: GameSpec
    table: Rules
    entrants: tuple[Entrant, ...]
    mixed: bool
    seed: int
    deals: range

    def job(self) -> Job:
        key = {
            "env_id": self.game.env_id,
            "rules": self.table.model_dump(mode="json"),
            "agents": [entrant.identity for entrant in self.entrants],
            "mixed": self.mixed,
            "seed": self.seed,
            "deals": [self.deals.start, self.deals.stop],
        }
        custom = any(entrant.kind == CUSTOM for entrant in self.entrants)
        return Job(key, play_mixed if self.mixed else play_matchup, (self,), custom)


def pairings(entrants: Sequence[Entrant], table: Rules) -> list[tuple[Entrant, ...]]:
    """With two players, A against B and B against A are the same games, so they are played once."""
    return list((combinations if table.players == 2 else permutations)(entrants, 2))


def plan(entrants: Sequence[Entrant], table: Rules, seed: int, deals: int) -> Iterator[MatchJob]:
    game, players = entrants[0].game, table.players
    for pair in pairings(entrants, table):
        for batch in batches(range(deals), players):
            yield MatchJob(game, table, pair, False, seed, batch)
    if players == 2 or len(entrants) == 1:  # The matchups already hold every mixed table.
        return
    # Two agents in three seats make the same tables as their matchups, so those need new deals.
    first = _UNUSED_DEAL if (len(entrants), players) == (2, 3) else 0
    # Where some must sit out, more deals give each agent as many games as in a matchup.
    count = deals * max(len(entrants), players) // players
    for batch in batches(range(first, first + count), players):
        yield MatchJob(game, table, tuple(entrants), True, seed, batch)


def play_matchup(match: MatchJob) -> dict[str, Any]:
    """`sides` has the figures of the first agent, and with two players those of the second too."""
    game, players = match.game, match.table.players
    agents = [entrant.load() for entrant in match.entrants]
    recorders = [HabitRecorder(agent) for agent in agents[: 2 if players == 2 else 1]]
    lineup, seeds = np.minimum(np.arange(players), 1), deal_seeds(match.seed, match.deals)
    played = play_round(game, match.table, [*recorders, *agents[len(recorders) :]], lineup, seeds)
    return {
        **_totals(match, played, lineup),
        "sides": [
            {"measured": measure(game, played.from_chair(chair)), "habit": recorder.counts}
            for chair, recorder in enumerate(recorders)
        ],
    }


def play_mixed(match: MatchJob) -> dict[str, Any]:
    agents = [entrant.load() for entrant in match.entrants]
    seeds = deal_seeds(match.seed, match.deals)
    lineups = mixed_lineups(seeds, len(agents), match.table.players)
    played = play_round(match.game, match.table, agents, lineups, seeds)
    scores, chairs = played.shares.mean(axis=1), [lineups == one for one in range(len(agents))]
    return {
        **_totals(match, played, lineups),
        "rates": [Rate.of((scores * own).sum(axis=1), own.sum(axis=1)).sums for own in chairs],
    }


def _totals(match: MatchJob, played: PlayedDeals, lineups: np.ndarray) -> dict[str, Any]:
    agents = len(match.entrants)
    return {
        "games": len(played.states),
        "truncated": played.truncated,
        "illegal_actions": [(played.illegal * (lineups == one)).sum() for one in range(agents)],
        "wins": pairwise_wins(played.shares, lineups, match.deals, agents),
    }


def mixed_lineups(seeds: np.ndarray, agents: int, players: int) -> np.ndarray:
    """For each deal, as many different agents as fit, as evenly as can be, in a random order."""
    counters = range(_LINEUP, _LINEUP + agents + players)
    keys = np.array([[draw(seed, counter) for counter in counters] for seed in seeds.tolist()])
    chosen = keys[:, :agents].argsort(axis=1)[:, np.arange(players) % agents]
    return np.take_along_axis(chosen, keys[:, agents:].argsort(axis=1), axis=1)
