"""The algorithm `td`: a learner for each kind of table."""

from typing import Any

import numpy as np
import torch
from torch import nn

from pigpen.envs.buta.spec import BUTA
from pigpen.games.chance import spawn_seeds
from pigpen.train.algos.buta_td.learner import (
    GAMES,
    SAFE_GAMES,
    SAFE_WINS,
    SQUARED_ERROR,
    TRUNCATIONS,
    UPDATES,
    Learner,
)
from pigpen.train.algos.buta_td.network import (
    TALLIES,
    kind_of_table,
)
from pigpen.train.algos.buta_td.player import Player
from pigpen.train.recipes.schema import Recipe
from pigpen.train.runs.logs import Row

_TRAINING_DEALS = 0  # The arena uses other streams of a seed, so it never plays these deals.
_ANNEALING = 0.75  # The last share of the run, over which the learning rate falls to 0.


class TdSelfPlay:
    """A learner for each kind of table among the recipe's, which take turns."""

    def __init__(self, recipe: Recipe) -> None:
        self.settings, tables = recipe.td, recipe.tables()
        games = np.zeros(max(self.settings.n_envs, len(tables)), BUTA.state)
        for index, table in enumerate(tables):
            table.write(games[index :: len(tables)])
        seeds = spawn_seeds(recipe.seed, _TRAINING_DEALS, len(games))
        BUTA.loops.start(games, np.arange(len(games)), seeds)
        kinds = kind_of_table(games["players"], games["match_rank"])
        self.learners = {
            kind: Learner(TALLIES[kind], games[kinds == kind], self.settings)
            for kind in np.unique(kinds).tolist()
        }
        self.network = nn.ModuleDict({str(k): one.network for k, one in self.learners.items()})
        self._counts = np.zeros(6)

    def update(self, progress: float, rng: np.random.Generator) -> int:
        rate = self.settings.learning_rate * min(1, (1 - progress) / _ANNEALING)
        for learner in self.learners.values():
            learner.play(self._counts)
            self._counts[SQUARED_ERROR] += learner.learn(rate, rng) / len(self.learners)
        self._counts[UPDATES] += 1
        return self.settings.n_steps * sum(len(one.games) for one in self.learners.values())

    def report(self) -> Row:
        counts, self._counts = self._counts.tolist(), np.zeros(6)
        wins = counts[SAFE_WINS] / counts[SAFE_GAMES] if counts[SAFE_GAMES] else None
        return {
            "win_rate": wins,
            "win_rate/safe": wins,
            "truncated": counts[TRUNCATIONS] / counts[GAMES] if counts[GAMES] else None,
            "train/value_error": (counts[SQUARED_ERROR] / counts[UPDATES]) ** 0.5,
        }

    def snapshot(self) -> dict[str, Any]:
        learners = self.learners.values()
        return {
            "counts": self._counts.tolist(),
            "games": [torch.tensor(one.games.view(np.uint8)) for one in learners],
            "optimizers": [[part.state_dict() for part in one.optimizers] for one in learners],
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        self._counts = np.array(snapshot["counts"])
        for index, learner in enumerate(self.learners.values()):
            learner.games.view(np.uint8)[:] = snapshot["games"][index].numpy()
            for part, state in zip(learner.optimizers, snapshot["optimizers"][index], strict=True):
                part.load_state_dict(state)

    def player(self) -> nn.Module:
        return Player({kind: one.network for kind, one in self.learners.items()}, self.settings)
