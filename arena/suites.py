"""The fixed benchmarks. A suite never changes: other tables, opponents or deals get a new name."""

from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.arena.bench import difference, heading
from pigpen.arena.buta.exact.positions import NAME as EXACT_SUITE
from pigpen.arena.matchup import Matchup
from pigpen.arena.stats.intervals import Rate
from pigpen.arena.stats.record import COUNTS, void_rate
from pigpen.core.errors import InputError, pick
from pigpen.core.progress import Progress
from pigpen.envs.registry import get_game
from pigpen.games.options import Rules


class Suite(NamedTuple):
    name: str
    game: str
    rules: tuple[dict[str, Any], ...]
    opponents: tuple[str, ...]
    deals: int
    # The first matchup's seed. Each later matchup adds 1, so that their deals are independent.
    seed: int

    @property
    def tables(self) -> list[Rules]:
        return [get_game(self.game).rules.parse(rules) for rules in self.rules]

    @property
    def fair_share(self) -> float:
        return fmean(table.fair_share for table in self.tables)

    @property
    def games(self) -> int:
        return self.deals * len(self.opponents) * sum(table.players for table in self.tables)


_BUTA_V0 = Suite(
    "buta-v0",
    "buta",
    rules=(
        *({"players": players} for players in (2, 3, 4, 5)),
        {"players": 2, "match": "suit", "jokers": 2},
        {"players": 3, "jokers": 2, "after_take": "again"},
        {"players": 4, "match": "suit", "after_take": "again"},
        {"players": 5, "match": "suit", "jokers": 2, "after_take": "again"},
    ),
    opponents=("safe", "tips"),
    deals=500,
    seed=1000,
)
_PIG_V1 = Suite(
    "pig-v1",
    "pig",
    rules=(
        *({"players": players} for players in (3, 4, 6, 13)),
        {"players": 4, "word": "PIG"},
        {"players": 4, "pace": "free"},
        {"players": 6, "pace": "free"},
    ),
    opponents=("greedy", "watcher", "balanced"),
    deals=250,
    seed=2000,
)

SUITES = {suite.name: suite for suite in (_BUTA_V0, _PIG_V1)}


def get_suite(name: str, game: str | None = None) -> Suite:
    """`game` may leave out the version, or name any version that has the suite's rules."""
    if (name := pick("suite", name, [*SUITES, EXACT_SUITE])) == EXACT_SUITE:
        raise InputError(f"the suite {name} holds positions, not games; use it with 'pigpen bench'")
    suite = SUITES[name]
    own = get_game(suite.game)
    if game is not None and get_game(game).rules is not own.rules and game.lower() != own.name:
        raise InputError(f"the suite {suite.name} is for the game {suite.game!r}, not {game!r}")
    return suite


def score(
    agent: Any, suite: Suite, *, compare: Any = None, progress: bool = False
) -> dict[str, Any]:
    """What `pigpen bench --suite` prints. The score is the mean win rate of all the matchups."""
    agents = [load_agent(one, suite.game) for one in (agent, compare) if one is not None]
    with Progress("games", suite.games * len(agents), shown=progress) as bar:
        (first, scores), *others = (_play(one, suite, bar) for one in agents)
    result = heading("suite", get_game(suite.game)) | {"suite": suite.name} | first
    for second, second_scores in others:
        result |= {"compare": second, **difference(scores, second_scores)}
    return result


def _play(agent: Agent, suite: Suite, progress: Progress) -> tuple[dict[str, Any], np.ndarray]:
    game = get_game(suite.game)
    pairings = [(table, opponent) for table in suite.tables for opponent in suite.opponents]
    matchups = [Matchup(game, agent, *pair, suite.seed + row) for row, pair in enumerate(pairings)]
    for matchup in matchups:
        matchup.play_until(suite.deals, progress)
    rows = [matchup.result() for matchup in matchups]
    # The deals with the same number, one from each matchup, make one independent sample.
    scores = np.mean([matchup.scores for matchup in matchups], axis=0)
    rate = Rate.of(scores)
    return {
        "agent": agent.name,
        "memory": agent.memory,
        "score": rate.value,
        "score_ci": rate.interval(),
        "win_rate": rate.value,
        "win_rate_ci": rate.interval(),
        "fair_share": suite.fair_share,
        **{name: sum(row[name] for row in rows) for name in COUNTS},
        "void_rate": void_rate(rows),
        "matchups": rows,
    }, scores
