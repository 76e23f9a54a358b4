"""The algorithm `td`: a learner for each kind of table."""

from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator
from torch import nn

from pigpen.core.memory import require_memory
from pigpen.envs.batch.engine import initial_states
from pigpen.envs.buta.spec import BUTA
from pigpen.games.chance import spawn_seeds
from pigpen.train.algos.base import Algorithm, Row, Setup
from pigpen.train.algos.buta_td.learner import Learner
from pigpen.train.algos.buta_td.network import TALLIES, TallyNetwork, kind_of_table
from pigpen.train.algos.buta_td.policy import LookAheadPolicy
from pigpen.train.algos.buta_td.self_play import (
    COUNTS,
    GAMES,
    SAFE_GAMES,
    SAFE_WINS,
    SQUARED_ERROR,
    TRUNCATIONS,
    UPDATES,
)
from pigpen.train.algos.buta_td.settings import TdSettings
from pigpen.train.algos.recipe import Recipe
from pigpen.train.opponents.seating import TRAINING_DEALS
from pigpen.train.opponents.states import load_states, saved_states

# The look-ahead follows the rules again, so it would be wrong at a table with any other option.
KNOWN_OPTIONS = frozenset(
    {"players", "preset", "match", "hand", "jokers", "after_take", "suits", "ranks", "max_turns"}
)
_ANNEALING = 0.75  # The last share of the run, over which the learning rate falls to 0.
# A game has a row for each of its moves and one for each turn of a rollout.
_MOST_MOVES, _MOST_BYTES_OF_A_ROW = 55, 250


class TdRecipe(Recipe):
    """A recipe for self-play in Buta no Shippo, by TD(λ) with a look-ahead of one card."""

    fixed_keys = (*Recipe.fixed_keys, "td.n_envs", "td.widths")

    td: TdSettings = Field(TdSettings.parse({}), description="The algorithm's settings.")

    @model_validator(mode="after")
    def _is_buta_with_nothing_hidden(self) -> Self:
        config = self.config()
        config.table.refuse_unknown_options(KNOWN_OPTIONS, "algorithm 'td'")
        if config.game is not BUTA or config.memory != "perfect" or config.reward != "win":
            raise ValueError("algorithm 'td' needs game='buta', memory='perfect' and reward='win'")
        return self

    def _kinds_of_table(self) -> list[int]:
        games = initial_states(BUTA, self.tables())
        return sorted(set(kind_of_table(games["players"], games["match_rank"]).tolist()))

    def make_network(self) -> nn.Module:
        kinds = self._kinds_of_table()
        return nn.ModuleDict(
            {str(one): TallyNetwork(TALLIES[one], self.td.widths) for one in kinds}
        )

    def player(self, network: nn.Module) -> nn.Module:
        return LookAheadPolicy(_by_kind(network), self.td)

    def make_algorithm(self, network: nn.Module, setup: Setup) -> Algorithm:
        return TdSelfPlay(self, network)

    def check_machine(self) -> None:
        rows = self.td.n_envs * (_MOST_MOVES + self.td.n_steps)
        require_memory("td.n_envs × td.n_steps", _MOST_BYTES_OF_A_ROW * rows)

    def architecture(self) -> object:
        return self.td.widths, self._kinds_of_table()


# The part `algorithms` of the game's registration.
ALGORITHMS = {"td": TdRecipe}


class TdSelfPlay(Algorithm):
    """A learner for each kind of table among the recipe's, which take turns."""

    def __init__(self, recipe: TdRecipe, network: nn.Module) -> None:
        self.recipe, self.settings, tables = recipe, recipe.td, recipe.tables()
        # Each game keeps its table, so that it stays with its learner.
        games = np.resize(initial_states(BUTA, tables), max(self.settings.n_envs, len(tables)))
        seeds = spawn_seeds(recipe.seed, TRAINING_DEALS, len(games))
        BUTA.loops.start(games, np.arange(len(games)), seeds)
        kinds = kind_of_table(games["players"], games["match_rank"])
        self.network = network
        self.learners = [
            Learner(one, games[kinds == kind], self.settings)
            for kind, one in _by_kind(network).items()
        ]
        self._counts = np.zeros(COUNTS)

    def update(self, steps: int, rng: np.random.Generator) -> int:
        remaining = 1 - steps / self.recipe.steps
        rate = self.settings.learning_rate * min(1, remaining / _ANNEALING)
        for learner in self.learners:
            learner.play(self._counts)
            self._counts[SQUARED_ERROR] += learner.learn(rate, rng) / len(self.learners)
        self._counts[UPDATES] += 1
        return self.settings.n_steps * sum(len(one.games) for one in self.learners)

    def report(self) -> Row:
        counts, self._counts = self._counts.tolist(), np.zeros(COUNTS)
        wins = counts[SAFE_WINS] / counts[SAFE_GAMES] if counts[SAFE_GAMES] else None
        return {
            "win_rate": wins,
            "win_rate/safe": wins,
            "truncated": counts[TRUNCATIONS] / counts[GAMES] if counts[GAMES] else None,
            "train/value_error": (counts[SQUARED_ERROR] / counts[UPDATES]) ** 0.5,
        }

    def tables_played(self) -> list[int]:
        return list(range(len(self.recipe.tables())))

    def snapshot(self) -> dict[str, Any]:
        return {
            "counts": self._counts.tolist(),
            "games": [saved_states(one.games) for one in self.learners],
            "optimizers": [[part.state_dict() for part in one.optimizers] for one in self.learners],
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        self._counts = np.array(snapshot["counts"])
        for index, learner in enumerate(self.learners):
            load_states(learner.games, snapshot["games"][index])
            for part, state in zip(learner.optimizers, snapshot["optimizers"][index], strict=True):
                part.load_state_dict(state)


def _by_kind(network: nn.Module) -> dict[int, Any]:
    return {int(kind): one for kind, one in network.named_children()}
