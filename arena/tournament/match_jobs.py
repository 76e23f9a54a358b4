"""The pieces into which a tournament is cut, and the jobs that play them."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from pigpen.arena.entrants import Entrant
from pigpen.arena.rounds import batches, deal_seeds, play_round
from pigpen.arena.stats.habits import Watched
from pigpen.arena.stats.intervals import Rate
from pigpen.arena.stats.ratings import pairwise_wins
from pigpen.arena.stats.record import measure
from pigpen.core.version import __version__
from pigpen.games.chance import draw
from pigpen.games.options import Rules
from pigpen.jobs.runner import Job

_LINEUP = 1 << 41  # a counter that no game uses


class MatchJob(NamedTuple):
    """Some deals of the first entrant against a table of the second, or of all of them, mixed."""

    table: Rules
    entrants: tuple[Entrant, ...]
    mixed: bool
    seed: int
    deals: range

    def job(self) -> Job:
        key = {
            "pigpen": __version__,
            "env_id": self.entrants[0].game.env_id,
            "rules": self.table.model_dump(mode="json"),
            "agents": [entrant.identity for entrant in self.entrants],
            "mixed": self.mixed,
            "seed": self.seed,
            "deals": [self.deals.start, self.deals.stop],
        }
        return Job(key, play_mixed if self.mixed else play_matchup, (self,))


def plan(entrants: Sequence[Entrant], table: Rules, seed: int, deals: int) -> Iterator[MatchJob]:
    for pair in permutations(entrants, 2):
        for batch in batches(range(deals), table.players):
            yield MatchJob(table, pair, False, seed, batch)
    # Where some must sit out, more deals give each agent as many games as in a matchup.
    mixed_deals = deals * max(len(entrants), table.players) // table.players
    for batch in batches(range(mixed_deals * (len(entrants) > 1)), table.players):
        yield MatchJob(table, tuple(entrants), True, seed, batch)


def play_matchup(bout: MatchJob) -> dict[str, Any]:
    agent, opponent = (entrant.load() for entrant in bout.entrants)
    watched, lineup = Watched(agent), np.minimum(np.arange(bout.table.players), 1)
    seeds = deal_seeds(bout.seed, bout.deals)
    played = play_round(agent.game, bout.table, [watched, opponent], lineup, seeds)
    return {
        "measured": measure(agent.game, played),
        "habit": watched.counts,
        "wins": pairwise_wins(played.shares, lineup, bout.deals, 2),
    }


def play_mixed(bout: MatchJob) -> dict[str, Any]:
    agents = [entrant.load() for entrant in bout.entrants]
    seeds = deal_seeds(bout.seed, bout.deals)
    lineups = mixed_lineups(seeds, len(agents), bout.table.players)
    played = play_round(agents[0].game, bout.table, agents, lineups, seeds)
    scores, chairs = played.shares.mean(axis=1), [lineups == one for one in range(len(agents))]
    return {
        "rates": [Rate.of((scores * own).sum(axis=1), own.sum(axis=1)).sums for own in chairs],
        "illegal_actions": [played.illegal[own].sum() for own in chairs],
        "games": len(played.states),
        "truncated": played.truncated,
        "wins": pairwise_wins(played.shares, lineups, bout.deals, len(agents)),
    }


def mixed_lineups(seeds: np.ndarray, agents: int, players: int) -> np.ndarray:
    """For each deal, as many different agents as fit, as evenly as can be, in a random order."""
    counters = range(_LINEUP, _LINEUP + agents + players)
    lots = np.array([[draw(seed, counter) for counter in counters] for seed in seeds.tolist()])
    chosen = lots[:, :agents].argsort(axis=1)[:, np.arange(players) % agents]
    return np.take_along_axis(chosen, lots[:, agents:].argsort(axis=1), axis=1)
