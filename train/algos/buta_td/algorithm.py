"""The algorithm `td`: a learner for each kind of table."""

from typing import Any, Self

import numpy as np
import torch
from pydantic import Field, model_validator
from torch import Tensor, nn

from pigpen.core.memory import require_memory
from pigpen.envs.batch.engine import initial_states
from pigpen.envs.buta.spec import BUTA
from pigpen.games.chance import spawn_seeds
from pigpen.games.options import Rules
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
from pigpen.train.algos.buta_td.small_decks import with_small_decks
from pigpen.train.algos.optimizers import Adam, Muon, Optimizer, zeros_in_one_tensor
from pigpen.train.algos.recipe import Recipe
from pigpen.train.algos.workers import ALONE, OWNER, Workers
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

    fixed_keys = (*Recipe.fixed_keys, "td.n_envs", "td.widths", "td.small_decks")
    takes_workers = True

    td: TdSettings = Field(TdSettings.parse({}), description="The algorithm's settings.")

    @model_validator(mode="after")
    def _is_buta_with_nothing_hidden(self) -> Self:
        config = self.config()
        config.table.refuse_unknown_options(KNOWN_OPTIONS, "algorithm 'td'")
        if config.game is not BUTA or config.memory != "perfect" or config.reward != "win":
            raise ValueError("algorithm 'td' needs game='buta', memory='perfect' and reward='win'")
        return self

    def tables(self) -> list[Rules]:
        tables = super().tables()
        if not self.td.small_decks:
            return tables
        return with_small_decks(tables, self.td.small_decks, self.td.n_envs)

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
        return TdSelfPlay(self, network, setup.workers)

    def check_machine(self) -> None:
        rows = self.td.n_envs * (_MOST_MOVES + self.td.n_steps)
        require_memory("td.n_envs × td.n_steps", _MOST_BYTES_OF_A_ROW * rows)

    def architecture(self) -> object:
        return self.td.widths, self._kinds_of_table()


# The part `algorithms` of the game's registration.
ALGORITHMS = {"td": TdRecipe}


class TdSelfPlay(Algorithm):
    """A learner for each kind of table among the recipe's.

    Workers share out the games and add up their gradients. So any number of them takes steps of
    the same size, on minibatches of the same size.
    """

    def __init__(self, recipe: TdRecipe, network: nn.Module, workers: Workers = ALONE) -> None:
        self.recipe, self.settings, tables = recipe, recipe.td, recipe.tables()
        self.network, self._workers = network, workers
        weights = list(network.parameters())
        self._all_gradients, gradients = zeros_in_one_tensor(weights)
        for one, gradient in zip(weights, gradients, strict=True):
            one.grad = gradient

        # Each game keeps its table, so that it stays with its learner.
        games = np.resize(initial_states(BUTA, tables), max(self.settings.n_envs, len(tables)))
        games["seed"] = spawn_seeds(recipe.seed, TRAINING_DEALS, len(games))
        kinds = kind_of_table(games["players"], games["match_rank"])
        self.learners = []
        for kind, one in _by_kind(network).items():
            of_kind = games[kinds == kind]
            self.learners.append(Learner(one, _own(of_kind, workers), len(of_kind), self.settings))

        networks = [one.network for one in self.learners]
        self._muon = Muon([matrix for one in networks for matrix in one.hidden_matrices()], workers)
        self._adam = Adam([other for one in networks for other in one.other_weights()])
        self._counts = np.zeros(COUNTS)

    def update(self, steps: int, rng: np.random.Generator) -> int:
        remaining = 1 - steps / self.recipe.steps
        rate = self.settings.learning_rate * min(1, remaining / _ANNEALING)
        for learner in self.learners:
            learner.play(self._counts)
        # A minibatch is one turn of each game, so no two of its positions are related.
        squared_error = 0.0
        for turn in rng.permutation(self.settings.n_steps):
            squared_error += sum(learner.backward(turn) for learner in self.learners)
            self._workers.sum(self._all_gradients)
            self._muon.step(rate)
            self._adam.step(rate)
        self._counts[SQUARED_ERROR] += squared_error / (self.settings.n_steps * len(self.learners))
        if self._workers.rank == OWNER:
            self._counts[UPDATES] += 1
        return self.settings.n_steps * sum(one.batch_size for one in self.learners)

    def report(self) -> Row:
        self._workers.sum(torch.from_numpy(self._counts))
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
            "optimizers": [
                [{"state": part.snapshot(weights)} for part, weights in self._trained_by(one)]
                for one in self.learners
            ],
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        self._counts = np.array(snapshot["counts"])
        for learner, games in zip(self.learners, snapshot["games"], strict=True):
            load_states(learner.games, games)
        self.restore_learning(snapshot)

    def restore_learning(self, snapshot: dict[str, Any]) -> None:
        for learner, saved in zip(self.learners, snapshot["optimizers"], strict=True):
            for (part, weights), one in zip(self._trained_by(learner), saved, strict=True):
                part.restore(weights, one["state"])

    def _trained_by(self, learner: Learner) -> list[tuple[Optimizer, list[Tensor]]]:
        """Each optimiser, with those of its weights that are the learner's."""
        network = learner.network
        return [(self._muon, network.hidden_matrices()), (self._adam, network.other_weights())]


def _own(games: np.ndarray, workers: Workers) -> np.ndarray:
    """A worker's share of the games, dealt out by table so that all have as much to do."""
    by_table = np.argsort(games["table_index"], kind="stable")
    return games[np.sort(by_table[workers.rank :: workers.size])]


def _by_kind(network: nn.Module) -> dict[int, Any]:
    return {int(kind): one for kind, one in network.named_children()}
