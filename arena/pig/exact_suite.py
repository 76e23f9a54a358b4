"""The suite `pig-exact-v0`: single deals against simple CPUs, judged by the plans' values."""

from dataclasses import dataclass
from math import isclose
from statistics import fmean
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from pigpen.agents.agent import Agent
from pigpen.agents.pig.plans import Problem, model_and_values
from pigpen.agents.tables import is_untrained
from pigpen.arena.pig.own_deals import OwnDeals, play_deals, regret_per_deal
from pigpen.arena.pig.report import in_points, show_exact_suite
from pigpen.arena.results import AnyResult, Result, all_untrained
from pigpen.arena.stats.intervals import mean_interval
from pigpen.arena.stored_figures import Pairing, Stored, Total
from pigpen.arena.suites import Measure, Outcome, Work
from pigpen.core.errors import InputError
from pigpen.core.progress import Progress
from pigpen.games.pig.options import PigRules
from pigpen.solver.pig.plan import value_at_start

# Each matchup's rules and opponent, by the title of its column on a leaderboard.
MATCHUPS: dict[str, tuple[dict[str, float], str]] = {
    "3, `greedy`": ({"players": 3}, "greedy"),
    "3, `balanced`": ({"players": 3}, "balanced"),
    "4, `greedy`": ({"players": 4}, "greedy"),
    "4, `balanced`": ({"players": 4}, "balanced"),
    "3, `balanced`, sharp": ({"players": 3, "notice_looking": 1, "notice_busy": 0}, "balanced"),
}

_Regret = Annotated[float, Field(strict=True, allow_inf_nan=False)]


class _StoredMatchup(Stored):
    table: str
    vs: Annotated[list[str], Field(min_length=1)]
    seed: Total
    games: Total
    regret_per_deal: _Regret


class _StoredFigures(Stored):
    regret_per_deal: _Regret
    regret_per_deal_ci: tuple[_Regret, _Regret]
    illegal_actions: Total
    matchups: list[_StoredMatchup]


@dataclass(frozen=True)
class ExactSuite:
    """Its plans are shipped, so its values stay as they are when the search improves.

    Attributes:
        deals: The number of deals in each matchup.
        seed: The first matchup's seed. Each later one adds 1, so that their deals are independent.
    """

    deals: int = 4000
    seed: int = 4000

    name: ClassVar[str] = "pig-exact-v0"
    game: ClassVar[str] = "pig"
    kind: ClassVar[str] = "suite"
    measure: ClassVar[Measure] = Measure("regret_per_deal", "Regret a deal", lower_is_better=True)
    summary: ClassVar[str] = (
        "Regret is how much more often an agent loses a deal than the plan for that table does, in "
        "points. A column names the players and the opponent. At the sharp table a seat always "
        "notices while it looks, and never while it is busy."
    )

    @property
    def pairings(self) -> list[Pairing]:
        return [
            Pairing(PigRules.parse(rules), opponent, seed, self.deals)
            for seed, (rules, opponent) in enumerate(MATCHUPS.values(), start=self.seed)
        ]

    @property
    def tables(self) -> list[PigRules]:
        return list(dict.fromkeys(_table_of(pairing) for pairing in self.pairings))

    @property
    def work(self) -> Work:
        return Work("deals", self.deals * len(MATCHUPS))

    def why_not(self, agent: Agent) -> None:
        return None

    def play(self, agent: Agent, name: str, progress: Progress) -> Outcome:
        matchups, played = [], []
        for pairing in self.pairings:
            table, opponent, seed = _table_of(pairing), pairing.opponent, pairing.seed
            solution = model_and_values(Problem.at(table, opponent))
            played.append(play_deals(agent, opponent, table, solution, self.deals, seed, progress))
            matchups.append(
                {
                    "table": table.label(),
                    "rules": table.options(),
                    "vs": [opponent] * (table.players - 1),
                    "seed": seed,
                    "untrained": [name] if is_untrained(agent, table) else [],
                    "plan_loss_rate": value_at_start(*solution),
                    **played[-1].figures(),
                }
            )
        # The deals with the same number, one from each matchup, make one independent sample.
        samples = np.mean([one.regrets for one in played], axis=0)
        figures = {
            **OwnDeals.joined(played).figures(),
            **regret_per_deal(samples),
            "plan_loss_rate": fmean(matchup["plan_loss_rate"] for matchup in matchups),
            **all_untrained(matchups),
            "matchups": matchups,
        }
        return Outcome(figures, samples)

    def difference(self, own: np.ndarray, other: np.ndarray) -> Result:
        gaps = own - other
        return {"difference": float(gaps.mean()), "difference_ci": mean_interval(gaps)}

    def show(self, result: AnyResult) -> None:
        show_exact_suite(result)

    def leaderboard_cells(self, result: AnyResult) -> dict[str, str]:
        stored = _StoredFigures.parse(result)
        found = [(one.table, one.vs[0], one.seed, one.games) for one in stored.matchups]
        if found != [
            (one.table.label(), one.opponent, one.seed, one.games) for one in self.pairings
        ]:
            raise InputError("its matchups are not the suite's tables, opponents and deals")
        regrets = [one.regret_per_deal for one in stored.matchups]
        if not isclose(stored.regret_per_deal, fmean(regrets), abs_tol=1e-6):
            raise InputError("its regret is not the mean regret of its matchups")
        regret, interval = in_points(stored.regret_per_deal, stored.regret_per_deal_ci)
        return {
            "Regret": f"**{regret}**",
            "95% interval": interval,
            **{title: f"{100 * one:z.2f}" for title, one in zip(MATCHUPS, regrets, strict=True)},
            "Illegal": f"{stored.illegal_actions:,}",
        }


def _table_of(pairing: Pairing) -> PigRules:
    assert isinstance(pairing.table, PigRules)
    return pairing.table
