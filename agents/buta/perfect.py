"""The CPU that plays the exact solution."""

from typing import Any

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.core.errors import AgentError, InputError
from pigpen.core.files import PathLike
from pigpen.envs.spec import GameSpec
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta.limits import why_unknown_options, why_unsolvable
from pigpen.solver.buta.states import rebuild
from pigpen.solver.buta.suit_count.folder import SolutionFolder
from pigpen.solver.buta.values import Solution, by_rules, solution_for


class Perfect(Agent):
    """Plays from the folder `keep`, or solves a table the first time that it has a choice there."""

    thread_safe = True

    def __init__(
        self, name: str, game: GameSpec, seed: int | None, keep: PathLike | None = None
    ) -> None:
        super().__init__(name, game, "perfect", seed)
        self.kept = None if keep is None else SolutionFolder.open(keep)
        # A process holds only so many solutions. A batch of mixed tables could need more, and
        # would then solve them again at every step, so those of such a batch stay with the agent.
        self._in_mixed_batches: dict[ButaRules, Solution] = {}

    def why_not(self, table: ButaRules) -> str | None:
        if problem := why_unknown_options(table):
            return problem
        if table.why_no_decisions() or (self.kept and self.kept.solves(table)):
            return None
        problem = why_unsolvable(table)
        if problem and self.kept:
            return f"{self.kept.path} holds the solution for {self.kept.layout.rules.label()}"
        return problem

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        weights: np.ndarray = (masks != 0).astype(np.float32)
        choices = np.flatnonzero(weights.sum(axis=1) > 1)
        states = rebuild(observations[choices])
        tables = list(by_rules(states))
        try:
            for rules, rows in tables:
                solution = self._in_mixed_batches.get(rules) or solution_for(rules, self.kept)
                if len(tables) > 1:
                    self._in_mixed_batches[rules] = solution
                weights[choices[rows]] = solution.policy(states[rows])
        except InputError as error:
            raise AgentError(self.name, f"cannot play here: {error}") from None
        return weights

    def __getstate__(self) -> dict[str, Any]:
        """A copy solves for itself, rather than carry hundreds of megabytes."""
        return self.__dict__ | {"_in_mixed_batches": {}}
