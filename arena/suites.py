"""The fixed benchmarks. A suite never changes: other tables, opponents or deals get a new name.

A game lists its suites in the part `suites` of its registration, as a sequence of `Suite`s.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.arena.matchup import describe_agent
from pigpen.arena.results import AnyResult, Result, all_untrained, distinct_names, heading
from pigpen.core.errors import InputError, pick
from pigpen.core.migrations.results import REPLACED_SUITES
from pigpen.core.progress import Progress
from pigpen.envs.registry import get_game, registrations
from pigpen.games.options import Rules


class Measure(NamedTuple):
    """The figure by which agents are ranked.

    Attributes:
        key: Its key in a result. Its interval is under the same key with `_ci` added.
        title: What it is called on an axis.
        lower_is_better: Whether the best agent has the lowest figure.
    """

    key: str
    title: str
    lower_is_better: bool = False


SCORE = Measure("score", "Score")


class Work(NamedTuple):
    """How much each agent has to play: the `amount` of a `unit` such as "games"."""

    unit: str
    amount: int


class Outcome(NamedTuple):
    """What an agent achieved on a suite.

    Attributes:
        figures: Its part of the result, as JSON-ready data. It has the suite's measure with its
            interval, `illegal_actions` and `untrained`.
        samples: The measure on each deal or position, by which two agents are compared.
    """

    figures: Result
    samples: np.ndarray


class Suite(Protocol):
    """A fixed benchmark. `pigpen.arena.matchup_suite.MatchupSuite` is the usual kind."""

    @property
    def name(self) -> str:
        """Its name in lower case, which ends in a version, as in `-v1`."""

    @property
    def game(self) -> str:
        """The name of its game."""

    @property
    def kind(self) -> str:
        """The `kind` of its results."""

    @property
    def measure(self) -> Measure:
        """The figure by which it ranks agents."""

    @property
    def tables(self) -> Sequence[Rules]:
        """The tables at which an agent must be able to sit."""

    @property
    def work(self) -> Work:
        """How much each agent plays."""

    @property
    def summary(self) -> str:
        """A sentence or two to stand below its leaderboard, in Markdown."""

    def why_not(self, agent: Agent) -> str | None:
        """Why it cannot measure an agent that can sit at its tables, or `None` if it can."""

    def play(self, agent: Agent, name: str, progress: Progress) -> Outcome:
        """Measure `agent`, whom the result calls `name`, and advance `progress` by the `work`."""

    def difference(self, own: np.ndarray, other: np.ndarray) -> Result:
        """The keys `difference` and `difference_ci`, from the samples of two agents."""

    def show(self, result: AnyResult) -> None:
        """Print a result for the terminal."""

    def leaderboard_cells(self, result: AnyResult) -> dict[str, str]:
        """An agent's figures in Markdown, by the titles of their columns.

        The result may come from anybody's file. So this raises `InputError` if its figures are
        not those of this suite, and copies none of its text into the cells.
        """


def all_suites() -> dict[str, Suite]:
    """The suites of every registered game, by name. A broken game costs only a warning."""
    suites: dict[str, Suite] = {}
    for game in registrations():
        if game.suites is not None:
            suites |= {suite.name: suite for suite in game.suites.load_or_warn() or ()}
    return suites


def get_suite(name: str, game: str | None = None) -> Suite:
    """The suite of that name, in any letter case. If a `game` is named, it must be the suite's."""
    if isinstance(name, str) and (newer := REPLACED_SUITES.get(name.lower())):
        raise InputError(
            f"this Pigpen has no suite {name}; use {newer!r}, and measure the agent again, "
            "because the scores of the two do not compare (see CHANGELOG.md)"
        )
    suites = all_suites()
    suite = suites[pick("suite", name, suites)]
    if game is not None and get_game(game).name != suite.game:
        raise InputError(f"the suite {suite.name} is for the game {suite.game!r}, not {game!r}")
    return suite


def why_unfit(agent: Agent, suite: Suite) -> str | None:
    """Why `suite` cannot measure `agent`, or `None` if it can."""
    for table in suite.tables:
        if problem := agent.why_not(table):
            return f"agent {agent.name!r} cannot play at {table.label()}: {problem}"
    return suite.why_not(agent)


def score(contenders: Sequence[Any], suite: Suite, progress: bool = False) -> Result:
    """The result of one agent, or of two that are compared."""
    agents = [load_agent(one, suite.game) for one in contenders]
    for agent in agents:
        if problem := why_unfit(agent, suite):
            raise InputError(problem)
    names = distinct_names(contenders, [agent.name for agent in agents])
    sides, samples = [], []
    with Progress(suite.work.unit, suite.work.amount * len(agents), shown=progress) as bar:
        for agent, name in zip(agents, names, strict=True):
            outcome = suite.play(agent, name, bar)
            sides.append(describe_agent(agent, name) | outcome.figures)
            samples.append(outcome.samples)
    result = heading(suite.kind, get_game(suite.game)) | {"suite": suite.name}
    result |= sides[0] | all_untrained(sides)
    if len(sides) == 2:
        result |= {"compare": sides[1], **suite.difference(*samples)}
    return result
