"""The suite `buta-memory-v1`: whole games against `perfect`, on decks that can be solved."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.agents.tables import is_untrained
from pigpen.arena.buta.exact.own_games import OwnGames, regret_per_game
from pigpen.arena.buta.exact.report import in_points, show_memory_suite
from pigpen.arena.report.wording import percent
from pigpen.arena.results import AnyResult, Result, all_untrained, difference
from pigpen.arena.stats.intervals import Rate
from pigpen.arena.stats.scorecard import describe_table, win_rate
from pigpen.arena.stored_figures import Pairing, Size, StoredScore
from pigpen.arena.suites import SCORE, Measure, Outcome, Work
from pigpen.core.progress import Progress
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta.values import solution_for

_OPPONENT = "perfect"
_PLAYERS = 2
_SUITS = 4
_COUNTS = ("games", "decisions", "illegal_actions", "truncated")


class _StoredFigures(StoredScore):
    regret_per_game: Size
    regret_per_game_ci: tuple[Size, Size]


@dataclass(frozen=True)
class MemorySuite:
    """The agent plays both seats of each deal, so `perfect` itself scores exactly 50%.

    Attributes:
        ranks: The number of ranks in each deck.
        deals: The number of deals on each deck.
        max_turns: An agent that never flips could keep a game going for ever. After this many
            turns it is a draw.
        seed: The first deck's seed. Each later deck adds 1, so that their deals are independent.
    """

    ranks: tuple[int, ...] = (4, 6, 8)
    deals: int = 5000
    max_turns: int = 300
    seed: int = 3000

    name: ClassVar[str] = "buta-memory-v1"
    game: ClassVar[str] = "buta"
    kind: ClassVar[str] = "suite"
    measure: ClassVar[Measure] = SCORE
    summary: ClassVar[str] = "Nobody can expect more than 50%."

    @property
    def tables(self) -> list[ButaRules]:
        rules = {"players": _PLAYERS, "match": "suit", "suits": _SUITS, "max_turns": self.max_turns}
        return [ButaRules.parse(rules | {"ranks": ranks}) for ranks in self.ranks]

    @property
    def pairings(self) -> list[Pairing]:
        return [
            Pairing(table, _OPPONENT, seed, games=self.deals * _PLAYERS)
            for seed, table in enumerate(self.tables, start=self.seed)
        ]

    @property
    def work(self) -> Work:
        return Work("games", sum(pairing.games for pairing in self.pairings))

    def why_not(self, agent: Agent) -> None:
        return None

    def play(self, agent: Agent, name: str, progress: Progress) -> Outcome:
        perfect = load_agent(_OPPONENT, self.game)
        matchups: list[Result] = []
        shares, regrets = [], []
        for table, pairing in zip(self.tables, self.pairings, strict=True):
            solution = solution_for(table)  # Ctrl-C would not reach a solve on another thread.
            played = OwnGames(table, agent, perfect, pairing.games, pairing.seed)
            lost = played.regrets(solution.move_values)
            players = {
                "vs": [perfect.name],
                "vs_model_hash": [perfect.model_hash],
                "untrained": [name] if is_untrained(agent, table) else [],
            }
            matchups.append(describe_table(table) | players | played.summary(lost))
            shares.append(played.shares)
            regrets.append(played.by_game(lost))
            progress.advance(pairing.games)
        # The deals with the same number, one from each deck, make one independent sample.
        samples = np.mean(shares, axis=0)
        wins = Rate.of(samples)
        figures = {
            "score": wins.value,
            "score_ci": wins.interval(),
            **win_rate(wins),
            "fair_share": 1 / _PLAYERS,
            **regret_per_game(np.mean(regrets, axis=0)),
            **{count: sum(matchup[count] for matchup in matchups) for count in _COUNTS},
            **all_untrained(matchups),
            "matchups": matchups,
        }
        return Outcome(figures, samples)

    def difference(self, own: np.ndarray, other: np.ndarray) -> Result:
        return difference(own, other)

    def show(self, result: AnyResult) -> None:
        show_memory_suite(result)

    def leaderboard_cells(self, result: AnyResult) -> dict[str, str]:
        stored = _StoredFigures.parse(result)
        stored.require_matchups(self.pairings)
        cells = stored.score_cells()
        for ranks, deck in zip(self.ranks, stored.matchups, strict=True):
            cells[f"{_SUITS} by {ranks}"] = percent(deck.win_rate, 1)
        regret, interval = in_points(stored.regret_per_game, stored.regret_per_game_ci, digits=2)
        return cells | {
            "Regret a game": regret,
            "Its 95% interval": interval,
            "Truncated": f"{stored.truncated:,}",
        }
