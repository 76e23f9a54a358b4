"""Where the values of moves come from: a table's solution, or else an estimate."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.buta.perfect import Perfect
from pigpen.agents.exported import ExportedAgent
from pigpen.agents.loader import load_agent
from pigpen.agents.tables import is_untrained, model_of
from pigpen.arena.buta.review.estimates import ModelEstimates, by_shuffling
from pigpen.arena.buta.review.look_ahead import MoveValues
from pigpen.arena.buta.review.result import Certainty, Source
from pigpen.core.errors import InputError
from pigpen.core.files import PathLike
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta.limits import is_quick_to_solve, refuse_unknown_options
from pigpen.solver.buta.states import why_needs_history
from pigpen.solver.buta.suit_count.folder import SolutionFolder
from pigpen.solver.buta.values import move_values_at, solution_for

DEFAULT_AGENT = "champion"
# A smaller gap between two win chances may well be their source's own error. For a solution that
# is rounding. For an estimate it is the champion's root mean square error on solved positions.
ERRORS: dict[Certainty, float] = {"exact": 0.001, "estimate": 0.02, "guess": 0.1}


class NoWinChancesError(InputError):
    """The agent may play well, but it cannot say what a move is worth."""


class Judge(NamedTuple):
    """What values the moves at one table.

    Attributes:
        values: The values that are quick enough for every turn of a game.
        estimated_by: The name of what estimates them, or `None` if they are exact.
        model: The model that estimates them, if one does.
        untrained: Whether that model was trained for other tables only.
        close_look: Slower and better values, if there are any.
    """

    values: MoveValues
    estimated_by: str | None = None
    model: Agent | None = None
    untrained: bool = False
    close_look: MoveValues | None = None

    @property
    def exact(self) -> bool:
        return self.estimated_by is None

    @property
    def certainty(self) -> Certainty:
        if self.exact:
            return "exact"
        return "guess" if self.untrained else "estimate"

    @property
    def error(self) -> float:
        """Moves whose win chances differ by no more than this cannot be told apart."""
        return ERRORS[self.certainty]

    def source(self) -> Source:
        """The keys with which a review and the Coach say where their figures come from."""
        return Source(
            certainty=self.certainty,
            source=self._source_in_words(),
            exact=self.exact,
            estimated_by=self.estimated_by,
            model_hash=self.model.model_hash if self.model else None,
            untrained=[self.model.name] if self.model and self.untrained else [],
        )

    def _source_in_words(self) -> str:
        if self.exact:
            return "The win chances are exact, with perfect play from each position on."
        if self.model is None:
            return "The win chances are estimates, from shuffling the rest of the tail many times."
        if self.untrained:
            return (
                f"The win chances are only guesses, and can be far off, because {self.model.name} "
                "was not trained for these rules."
            )
        return f"The win chances are estimates of the best play, as {self.model.name} sees it."


def judge_for(rules: ButaRules, agent: Any = None, keep: PathLike | None = None) -> Judge:
    """The best judge at hand. `agent` estimates only if the table cannot be solved quickly."""
    refuse_unknown_options(rules, "the review")
    rules = ButaRules.parse(rules.options())  # A judge knows no turn limit.
    named = None if agent is None else load_agent(agent, "buta")
    if keep is not None:
        return _exact(solution_for(rules, SolutionFolder.open(keep)).move_values)
    if isinstance(named, Perfect) and (named.kept or not is_quick_to_solve(rules)):
        return _exact(solution_for(rules, named.kept).move_values)
    if is_quick_to_solve(rules):
        return _exact(partial(move_values_at, rules))
    if rules.why_no_decisions():
        # No model learns these tables, and one that has had hands counts on shedding its cards.
        return Judge(partial(by_shuffling, rules.players), estimated_by="flip")
    return estimating(named or load_agent(DEFAULT_AGENT, "buta"), rules)


def estimating(agent: Agent, rules: ButaRules) -> Judge:
    """The judge that reads the `win_chances` of an agent's model."""
    model = model_of(agent)
    if not (isinstance(model, ExportedAgent) and model.has_win_chances):
        raise NoWinChancesError(
            f"{model.name} gives no win chances; they come from {DEFAULT_AGENT}, or from another "
            "exported CPU with the output win_chances, as the algorithm 'td' makes"
        )
    if problem := why_needs_history(model, "an estimate of win chances"):
        raise NoWinChancesError(problem)
    estimates = ModelEstimates(model, rules.players)
    return Judge(
        estimates.first_look,
        estimated_by=model.name,
        model=model,
        untrained=is_untrained(model, rules),
        close_look=estimates.close_look,
    )


def of_movers(states: np.ndarray, by_seat: np.ndarray) -> np.ndarray:
    """Drop the last axis, which is by seat, by taking each game's mover."""
    own: np.ndarray = by_seat[np.arange(len(states)), ..., states["mover"]]
    return own


def rough_percent(chance: float) -> str:
    """A guessed chance as text: in tens, and never so near 0 or 100 that it reads as certain."""
    tens = min(max(round(10 * chance), 1), 9)
    return f"~{10 * tens}%"


def _exact(movers_values: Callable[[np.ndarray], np.ndarray]) -> Judge:
    """The judge of a duel, from a solution's values for the mover."""

    def values(states: np.ndarray) -> np.ndarray:
        own = movers_values(states)[..., None]
        is_mover = states["mover"][:, None, None] == np.arange(2)
        return np.where(is_mover, own, 1 - own)

    return Judge(values)
