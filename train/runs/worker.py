"""What each worker of a run does, and all that those do which do not own its folder."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypedDict

import numpy as np
from stable_baselines3.common.logger import Logger
from torch import nn

from pigpen.agents.exported import ExportedAgent
from pigpen.agents.loader import load_agent
from pigpen.train.algos.base import Setup, passes_multiple
from pigpen.train.algos.recipe import Recipe
from pigpen.train.algos.workers import OWNER, Workers
from pigpen.train.recipes.loading import parse_recipe
from pigpen.train.runs.global_state import (
    kept_device_generator,
    kept_generators,
    seed_torch,
    training_threads,
)


class Start(TypedDict):
    """Where a worker begins.

    Attributes:
        steps: The steps that the run has taken.
        report_steps: The steps between two reports.
        evaluation_steps: The steps between two evaluations, if the run has any.
        snapshot: What its algorithm goes on from, or `None` in a new run.
        is_own_snapshot: If not, it is the owner's, of a run with another number of workers.
    """

    steps: int
    report_steps: int
    evaluation_steps: int | None
    snapshot: dict[str, Any] | None
    is_own_snapshot: bool


class Handover(TypedDict):
    """What the owner sends to another worker, so that it needs nothing from the run folder.

    Attributes:
        recipe: The recipe, as plain data.
        network: The weights.
        opponents: The file of each opponent that is an exported CPU, and `None` for the rest.
        start: Where the worker begins.
    """

    recipe: dict[str, Any]
    network: dict[str, Any]
    opponents: list[bytes | None]
    start: Start


@contextmanager
def own_globals(recipe: Recipe) -> Iterator[None]:
    with training_threads(recipe.threads), kept_generators():
        seed_torch(recipe.seed)
        yield


class Worker(ABC):
    """The one training loop. All workers go through it in step."""

    def __init__(self, recipe: Recipe, network: nn.Module, setup: Setup, start: Start) -> None:
        self.recipe, self.workers, self.start = recipe, setup.workers, start
        self.steps, self.has_callbacks = start["steps"], bool(setup.callbacks)
        self.algorithm = recipe.make_algorithm(network, setup)
        self.device = next(self.algorithm.network.parameters()).device

    def restore(self, snapshot: dict[str, Any]) -> None:
        if self.start["is_own_snapshot"]:
            self.algorithm.restore(snapshot)
        else:
            self.algorithm.restore_learning(snapshot)

    def learn(self) -> None:
        """Train until the recipe's steps are taken."""
        evaluation_steps = self.start["evaluation_steps"]
        with kept_device_generator(self.device):
            if evaluation_steps and self.steps == 0:
                self._evaluate()
            while not self._is_over():
                before = self.steps
                self._update()
                reports = self._is_due(before, self.start["report_steps"])
                if evaluation_steps and self._is_due(before, evaluation_steps):
                    self._evaluate()
                    reports = True
                # A callback may record a value in every update, and the next would replace it.
                if reports or self.has_callbacks:
                    self._report(is_shown=reports)
                if self._is_due(before, self.recipe.checkpoint_steps):
                    self._save()

    def _is_over(self) -> bool:
        return self.steps >= self.recipe.steps or self.algorithm.stopped

    def _is_due(self, before: int, interval: int) -> bool:
        """Whether it is time for something that happens every `interval` steps and at the end."""
        return self._is_over() or passes_multiple(before, self.steps, interval)

    def _update(self) -> None:
        # Seeding each update afresh lets a resumed run go on as an unbroken one would.
        rng = np.random.default_rng([self.workers.own_seed(self.recipe.seed), self.steps])
        seed_torch(int(rng.integers(2**63)), self.device)
        self.steps += self.algorithm.update(self.steps, rng)
        if self._is_over():
            self.algorithm.finish()

    def _collect_states(self) -> list[dict[str, Any]]:
        """Give the owner what a checkpoint keeps of each worker."""
        state = {"snapshot": self.algorithm.snapshot(), "tables": self.algorithm.tables_played()}
        return self.workers.collect(state)

    @abstractmethod
    def _evaluate(self) -> None:
        """Take part in an evaluation."""

    @abstractmethod
    def _report(self, is_shown: bool) -> None:
        """Take part in a row of the log."""

    @abstractmethod
    def _save(self) -> None:
        """Take part in a checkpoint."""


class _Follower(Worker):
    """A worker that writes nothing, and hands to the owner what is to be kept."""

    def train(self) -> None:
        if (snapshot := self.start["snapshot"]) is None:
            self._save()
        else:
            self.restore(snapshot)
        self.learn()

    def _evaluate(self) -> None:
        self.workers.broadcast()  # This waits until the owner has played the games.

    def _report(self, is_shown: bool) -> None:
        self.algorithm.report()

    def _save(self) -> None:
        self._collect_states()


def follow(workers: Workers) -> None:
    """Be one of the workers of the owner's run, from its handover to its last checkpoint."""
    handover: Handover = workers.receive(OWNER)
    recipe = parse_recipe(handover["recipe"])
    seed = workers.own_seed(recipe.seed)
    with own_globals(recipe):
        network = recipe.make_network()
        network.load_state_dict(handover["network"])
        opponents = [
            load_agent(name, recipe.game, seed) if file is None else ExportedAgent(name, file, seed)
            for name, file in zip(recipe.opponent_names(), handover["opponents"], strict=True)
        ]
        setup = Setup(opponents, Logger(None, []), workers=workers)
        _Follower(recipe, network, setup, handover["start"]).train()
