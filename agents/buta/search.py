"""A CPU that looks ahead, with an exported model for its priors and values."""

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.buta import tree
from pigpen.agents.buta.guide import Guide
from pigpen.agents.stopping import raise_if_stopped
from pigpen.envs.spec import GameSpec
from pigpen.games.buta.options import ButaRules
from pigpen.games.chance import MAX_SEED
from pigpen.games.options import Rules
from pigpen.solver.buta.limits import why_unknown_options
from pigpen.solver.buta.states import rebuild

_NODES_AT_ONCE = 50_000
_TREES_AT_ONCE = 512


class Search(Agent):
    """A tree search for each move. Its probabilities depend only on what it sees, and its seed."""

    def __init__(
        self, name: str, game: GameSpec, seed: int | None, model: Agent, simulations: int
    ) -> None:
        super().__init__(name, game, "perfect", seed)
        self._guide = Guide(model)
        self.model, self.simulations = self._guide.model, simulations
        self.thread_safe = self.model.thread_safe
        self._tie_key = int(self._rng.integers(MAX_SEED))

    def trained_tables(self) -> list[Rules]:
        return self.model.trained_tables()

    def why_not(self, table: ButaRules) -> str | None:
        return why_unknown_options(table, "the search")

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        weights: np.ndarray = (masks != 0).astype(np.float32)
        choices = np.flatnonzero(weights.sum(axis=1) > 1)
        at_once = min(max(_NODES_AT_ONCE // self.simulations, 1), _TREES_AT_ONCE)
        for start in range(0, len(choices), at_once):
            rows = choices[start : start + at_once]
            weights[rows] *= self._search(rebuild(observations[rows]))
        return weights

    def _search(self, roots: np.ndarray) -> np.ndarray:
        """Grow a tree for each root, all in step, so that the model answers a batch at a time."""
        shape = len(roots), 1 + self.simulations
        trees, games = np.zeros(shape, tree.NODE), np.zeros(shape, roots.dtype)
        games[:, 0] = roots
        optimism = self._guide.optimism(roots)
        for new in range(1 + self.simulations):
            raise_if_stopped()
            tree.descend(trees, games, new, self._tie_key, self._guide.by_place)
            # The model is asked only where the new node is a running game.
            rows = np.flatnonzero(games["acting"][:, new])
            priors, values = self._guide.ask(games[rows, new])
            tree.expand(trees, games, rows, new, priors, values - optimism[rows])
        return trees["policy"][:, 0]
