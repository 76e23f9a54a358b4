"""The pieces into which a tournament is cut, and the jobs that play them."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.arena.entrants import CUSTOM, Entrant
from pigpen.arena.matchup import require_fit
from pigpen.arena.rounds import PlayedDeals, batches, deal_seeds, play_round
from pigpen.arena.stats.habits import HabitRecorder
from pigpen.arena.stats.intervals import Rate
from pigpen.arena.stats.ratings import pairwise_wins
from pigpen.arena.stats.scorecard import measure
from pigpen.envs.batch.lineup import SeatedAgent
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import draw
from pigpen.games.options import Rules
from pigpen.jobs.runner import Job

_LINEUP = 1 << 41  # No game draws with this counter, so lineups are independent of the cards.
_UNUSED_DEAL = 1 << 32  # No matchup plays this many deals.


class MatchJob(NamedTuple):
    """Some deals of the first entrant against copies of the second, or of all of them, mixed."""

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
        return Job(
            key,
            function=play_mixed if self.mixed else play_matchup,
            arguments=(self,),
            runs_user_code=any(entrant.kind == CUSTOM for entrant in self.entrants),
        )

    def load_agents(self) -> list[Agent]:
        agents = [entrant.load() for entrant in self.entrants]
        require_fit(agents, self.table)
        return agents


def pairings(entrants: Sequence[Entrant], table: Rules) -> list[tuple[Entrant, ...]]:
    """With two players, A against B and B against A are the same games, so they are played once."""
    if table.players == 2:
        return list(combinations(entrants, 2))
    return list(permutations(entrants, 2))


def plan(entrants: Sequence[Entrant], table: Rules, seed: int, deals: int) -> Iterator[MatchJob]:
    """The jobs of one table: `deals` deals of each matchup, and then the mixed games."""
    game, players = entrants[0].game, table.players
    for pair in pairings(entrants, table):
        for batch in batches(range(deals), players):
            yield MatchJob(game, table, pair, mixed=False, seed=seed, deals=batch)
    if players == 2 or len(entrants) == 1:  # The matchups already hold every mixed lineup.
        return
    # Two agents in three seats make the same lineups as their matchups, so those need new deals.
    first = _UNUSED_DEAL if (len(entrants), players) == (2, 3) else 0
    # Where some must sit out, more deals give each agent as many games as in a matchup.
    count = deals * max(len(entrants), players) // players
    for batch in batches(range(first, first + count), players):
        yield MatchJob(game, table, tuple(entrants), mixed=True, seed=seed, deals=batch)


def play_matchup(match: MatchJob) -> dict[str, Any]:
    """`sides` has the figures of the first agent, and with two players those of the second too."""
    game, players = match.game, match.table.players
    first, second = match.load_agents()
    recorders = [HabitRecorder(first)]
    seated: list[SeatedAgent] = [recorders[0], second]
    if players == 2:
        recorders.append(HabitRecorder(second))
        seated[1] = recorders[1]
    lineup = np.array([0] + [1] * (players - 1))
    played = play_round(game, match.table, seated, lineup, deal_seeds(match.seed, match.deals))
    return {
        **_totals(match, played, lineup),
        "sides": [
            {"measured": measure(game, played.from_chair(chair)), "habit": recorder.counts}
            for chair, recorder in enumerate(recorders)
        ],
    }


def play_mixed(match: MatchJob) -> dict[str, Any]:
    """`rates` has the sums of each agent's win rate, over the chairs that it had."""
    agents = match.load_agents()
    seeds = deal_seeds(match.seed, match.deals)
    lineups = mixed_lineups(seeds, len(agents), match.table.players)
    played = play_round(match.game, match.table, agents, lineups, seeds)
    scores_by_chair = played.shares.mean(axis=1)
    rates = []
    for agent in range(len(agents)):
        own_chairs = lineups == agent
        wins = scores_by_chair.sum(axis=1, where=own_chairs)
        rates.append(Rate.of(wins, trials=own_chairs.sum(axis=1)).sums)
    return {**_totals(match, played, lineups), "rates": rates}


def _totals(match: MatchJob, played: PlayedDeals, lineups: np.ndarray) -> dict[str, Any]:
    agents = len(match.entrants)
    return {
        "games": len(played.states),
        "truncated": played.truncated,
        "illegal_actions": [played.illegal.sum(where=lineups == agent) for agent in range(agents)],
        "wins": pairwise_wins(played.shares, lineups, match.deals, agents),
    }


def mixed_lineups(seeds: np.ndarray, agents: int, players: int) -> np.ndarray:
    """For each deal, as many different agents as fit, as evenly as can be, in a random order."""
    counters = range(_LINEUP, _LINEUP + agents + players)
    # Sorting random keys shuffles: the first keys the agents, and the others the chairs.
    keys = np.array([[draw(seed, counter) for counter in counters] for seed in seeds.tolist()])
    shuffled_agents = keys[:, :agents].argsort(axis=1)
    shuffled_chairs = keys[:, agents:].argsort(axis=1)
    chosen = shuffled_agents[:, np.arange(players) % agents]
    return np.take_along_axis(chosen, shuffled_chairs, axis=1)
