"""The measures by which a comparison can score its agents."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

from pigpen.agents.agent import Agent
from pigpen.agents.opponents import load_opponents, refuse_unfit
from pigpen.agents.tables import choose_table
from pigpen.arena.bench import DEFAULT_GAMES, evaluate
from pigpen.arena.exploitability import exact_table, exploitability, refuse_inexact
from pigpen.arena.matchup import describe_agent
from pigpen.arena.report.curves import EXPLOITABILITY, title_of, win_rate_title
from pigpen.arena.results import AnyResult, Result
from pigpen.arena.stats.sizing import first_deals
from pigpen.arena.suites import SCORE, Measure, Suite, why_unfit
from pigpen.core.errors import InputError, brief, plain
from pigpen.envs.spec import GameSpec


class Scoring(NamedTuple):
    """How the agents of a comparison get their scores.

    Attributes:
        measure: Which figure of an agent's result is its score.
        result_of: Measures one agent.
        refuse_unfit: Raises an `InputError` for an agent that cannot be measured.
        games: How many games each agent plays, or how many positions it is asked about.
        is_share: Whether a score is a share of the win. If not, it may be any number.
    """

    measure: Measure
    result_of: Callable[[Agent], AnyResult]
    refuse_unfit: Callable[[Agent], None] = lambda _: None
    games: int = 0
    is_share: bool = True


def by_win_rate(
    game: GameSpec,
    final_agents: Sequence[Agent],
    vs: Sequence[Any],
    games: int | None,
    seed: int,
    rules: Mapping[str, Any],
) -> Scoring:
    # The opponents have a say in the table, so they are loaded before its players are known.
    opponents, _ = load_opponents(vs or None, game, players=max(len(vs), 1) + 1)
    table = choose_table(game, [*final_agents, *opponents], rules)
    opponents, lineup = load_opponents(vs or None, game, table.players)
    refuse_unfit(opponents, table)
    deals = first_deals(DEFAULT_GAMES if games is None else games, None, table.players)
    games = deals * table.players
    title = win_rate_title([opponents[index].name for index in lineup], table.label())
    return Scoring(
        Measure("win_rate", title),
        partial(evaluate, game=game.id, vs=vs, games=games, seed=seed, **table.model_dump()),
        lambda agent: refuse_unfit([agent], table),
        games,
    )


def by_suite(suite: Suite) -> Scoring:
    def refuse(agent: Agent) -> None:
        if problem := why_unfit(agent, suite):
            raise InputError(problem)

    measure = suite.measure._replace(title=f"{suite.measure.title} on {suite.name}")
    return Scoring(measure, partial(evaluate, suite=suite.name), refuse, suite.work.amount)


def by_exploitability(
    game: GameSpec, final_agents: Sequence[Agent], rules: Mapping[str, Any]
) -> Scoring:
    table = exact_table(game, final_agents, rules)
    # A run's log has this title too, so its curve and those of checkpoints share a panel.
    title = title_of(EXPLOITABILITY, table.label())
    return Scoring(
        Measure("exploitability", title, lower_is_better=True),
        partial(exploitability, game=game.id, **table.options()),
        partial(refuse_inexact, table=table),
    )


def by_function(function: Callable[[Agent], Any]) -> Scoring:
    def result_of(agent: Agent) -> Result:
        score = plain(function(agent))
        if not (isinstance(score, Real) and math.isfinite(score)):
            raise InputError(
                f"the measure must return a finite number, and gave {brief(score)} for {agent.name}"
            )
        return describe_agent(agent, agent.name) | {SCORE.key: float(score), "untrained": []}

    return Scoring(SCORE, result_of, is_share=False)


# This serves a comparison that has no agents, and does not say what its scores are.
GIVEN_SCORES = Scoring(SCORE, result_of=lambda _: {}, is_share=False)
