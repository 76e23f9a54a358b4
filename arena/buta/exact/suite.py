"""The suite `buta-exact-v0`: an agent's moves against the exact values of positions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.tables import is_untrained
from pigpen.arena.buta.exact.decisions import regrets, stages
from pigpen.arena.buta.exact.positions import NAME, RULES, SolvedPositions, shipped
from pigpen.arena.buta.exact.report import in_points, show_exact_suite, tail_label
from pigpen.arena.report.wording import percent
from pigpen.arena.results import AnyResult, Result
from pigpen.arena.stats.intervals import Interval, Rate, clustered_interval
from pigpen.arena.stored_figures import Share, Size, Stored, Total
from pigpen.arena.suites import Measure, Outcome, Work
from pigpen.core.errors import InputError
from pigpen.core.progress import Progress
from pigpen.games.buta.rules import FLIP
from pigpen.jobs.threads import share_out
from pigpen.solver.buta.states import observe_movers, require_no_history
from pigpen.solver.buta.suit_count.layout import rounding_error

_POSITIONS_AT_ONCE = 2048


class _StoredStage(Stored):
    tail: tuple[Total, Total]
    regret: Size
    regret_ci: tuple[Size, Size]


class _StoredFigures(Stored):
    positions: Total
    regret: Size
    regret_ci: tuple[Size, Size]
    best_move_share: Share
    stages: list[_StoredStage]


class ExactSuite:
    """It plays no games. It asks for the agent's probabilities in positions that are solved."""

    name = NAME
    game = "buta"
    kind = "exact"
    measure = Measure("regret", "Regret a decision", lower_is_better=True)
    tables = (RULES,)
    summary = "Less regret is better."

    @property
    def work(self) -> Work:
        return Work("positions", len(shipped().states))

    def why_not(self, agent: Agent) -> str | None:
        """The positions come without the turns that led to them."""
        try:
            require_no_history(agent, f"the suite {NAME}")
        except InputError as error:
            return str(error)
        return None

    def play(self, agent: Agent, name: str, progress: Progress) -> Outcome:
        marks = _mark(agent, shipped(), progress)
        figures = {
            "rules": RULES.options(),
            "untrained": [name] if is_untrained(agent, RULES) else [],
            **_summary(marks, shipped()),
        }
        return Outcome(figures, marks.regret)

    def difference(self, own: np.ndarray, other: np.ndarray) -> Result:
        gap, interval = _mean_over_games(own - other, shipped().games)
        return {"difference": gap, "difference_ci": interval}

    def show(self, result: AnyResult) -> None:
        show_exact_suite(result)

    def leaderboard_cells(self, result: AnyResult) -> dict[str, str]:
        stored = _StoredFigures.parse(result)
        tails = [stage.tail for stage in stored.stages]
        if stored.positions != self.work.amount or tails != stages(RULES.deck_size):
            raise InputError("its positions are not those of the suite")
        regret, interval = in_points(stored.regret, stored.regret_ci, digits=3)
        cells = {
            "Regret": f"**{regret}**",
            "95% interval": interval,
            "Best moves": percent(stored.best_move_share, 1),
        }
        for stage in stored.stages:
            regret, _ = in_points(stage.regret, stage.regret_ci, digits=3)
            cells[f"Tail {tail_label(stage.tail)}"] = regret
        return cells


class Marks(NamedTuple):
    """Each array has an entry for each position: an expectation over the agent's probabilities."""

    regret: np.ndarray
    best: np.ndarray  # the chance of a best move
    illegal: np.ndarray  # the chance of a masked action


def _mark(agent: Agent, positions: SolvedPositions, progress: Progress) -> Marks:
    observations, masks = observe_movers(positions.states, agent.memory)

    def ask(rows: slice, agents: Sequence[Agent]) -> np.ndarray:
        return agents[0].probabilities(observations[rows], masks[rows])

    starts = range(0, len(masks), _POSITIONS_AT_ONCE)
    pieces = [slice(start, start + _POSITIONS_AT_ONCE) for start in starts]
    answers = share_out(ask, pieces, [agent], lambda rows: progress.advance(len(masks[rows])))
    return marks_of(np.concatenate(answers), positions.values)


def marks_of(chances: np.ndarray, values: np.ndarray) -> Marks:
    """Mark the chances of the actions in some of the suite's positions, given their values."""
    is_legal = ~np.isnan(values)
    gaps = regrets(values)
    # A masked action counts as the flip that would replace it in a game.
    gaps = np.where(is_legal, gaps, gaps[:, FLIP, None])
    is_best = gaps <= rounding_error(RULES.deck_size)
    return Marks(
        regret=(chances * gaps).sum(axis=1),
        best=chances.sum(axis=1, where=is_best),
        illegal=chances.sum(axis=1, where=~is_legal),
    )


def _summary(marks: Marks, positions: SolvedPositions) -> Result:
    def figures_among(chosen: np.ndarray) -> Result:
        games = positions.games[chosen]
        regret, (low, high) = _mean_over_games(marks.regret[chosen], games)
        best = Rate.of(hits=np.bincount(games, marks.best[chosen]), trials=np.bincount(games))
        return {
            "positions": len(games),
            "regret": regret,
            "regret_ci": [max(low, 0.0), high],
            "best_move_share": best.value,
            "best_move_share_ci": best.interval(),
        }

    return {
        **figures_among(np.ones(len(positions.games), bool)),
        "illegal_actions": round(float(marks.illegal.sum())),
        "stages": [
            {"tail": list(stage), **figures_among(stage.holds(positions.states))}
            for stage in stages(RULES.deck_size)
        ],
    }


def _mean_over_games(values: np.ndarray, games: np.ndarray) -> tuple[float, Interval]:
    """The interval takes the game as its unit, because a game's positions are not independent."""
    interval = clustered_interval(values, games)
    assert interval is not None  # There are at least two games.
    return float(values.mean()), interval
