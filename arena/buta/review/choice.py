"""Choosing the judge for a table: its solution where one is at hand, and otherwise an agent."""

from functools import lru_cache
from typing import Any

from pigpen.agents.agent import Agent
from pigpen.agents.buta.perfect import Perfect
from pigpen.agents.buta.search import Search
from pigpen.agents.exported import ExportedAgent
from pigpen.agents.loader import load_agent
from pigpen.arena.buta.review.estimate import EstimatingJudge
from pigpen.arena.buta.review.exact import ExactJudge
from pigpen.arena.buta.review.judge import Judge
from pigpen.core.files import PathLike
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta.limits import only_suits_count, why_unsolvable
from pigpen.solver.buta.states import require_no_history
from pigpen.solver.buta.suit_count.folder import SolutionFolder
from pigpen.solver.buta.values import solution_for

DEFAULT_AGENT = "champion"
_QUICK_CARDS = 10  # The general solver takes a few seconds for this many, and 30 for 12.


def judge_for(rules: ButaRules, agent: Any = None, keep: PathLike | None = None) -> Judge:
    rules = ButaRules.parse(rules.options())
    loaded = load_agent(DEFAULT_AGENT if agent is None else agent, "buta")
    if keep is not None:
        return ExactJudge(solution_for(rules, SolutionFolder.open(keep)))
    if isinstance(loaded, Perfect):
        return ExactJudge(solution_for(rules, loaded.kept))
    if not why_unsolvable(rules) and (only_suits_count(rules) or rules.deck_size <= _QUICK_CARDS):
        return ExactJudge(solution_for(rules))
    return EstimatingJudge(_for_playouts(loaded), rules)


def _for_playouts(agent: Agent) -> Agent:
    require_no_history(agent, "an estimate of win chances")
    if isinstance(agent, Search):  # It would take minutes, so its model stands in.
        agent = agent.model
    return _loaded_once(agent.name, agent.content) if isinstance(agent, ExportedAgent) else agent


@lru_cache(maxsize=8)
def _loaded_once(name: str, content: bytes) -> Agent:
    """The same file gives the same object, and so finds the network that was fitted to it."""
    return ExportedAgent(name, content)
