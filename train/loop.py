"""The one training loop: from a run's last checkpoint to its exported CPU."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from pigpen.core.progress import Progress
from pigpen.train.algos.base import Row, Setup, passes_multiple
from pigpen.train.algos.recipe import Recipe
from pigpen.train.evaluation.measuring import Evaluation
from pigpen.train.runs.export import export_run
from pigpen.train.runs.folder import RunFolder
from pigpen.train.runs.global_state import (
    kept_device_generator,
    kept_generators,
    seed_torch,
    training_threads,
)
from pigpen.train.runs.logs import RunLog
from pigpen.train.runs.start_from import starting_network

REPORTS = 200  # The most times that a run reports on itself.

Watcher = Callable[[Row], None]


def train_run(
    run: RunFolder,
    watch: Watcher = lambda row: None,
    callbacks: Sequence[BaseCallback] = (),
    progress: bool = False,
) -> None:
    """Train from the run's last whole checkpoint, or from the start, and export the result.

    `watch` is given the newest row of the log at each report.
    """
    recipe = run.recipe()
    with run.locked(), _own_globals(recipe):
        run.upgrade()
        _Training(run, recipe, callbacks).train(watch, progress)
        export_run(run, run.export)


@contextmanager
def _own_globals(recipe: Recipe) -> Iterator[None]:
    with training_threads(recipe.threads), kept_generators():
        seed_torch(recipe.seed)
        yield


class _Training:
    """A run in progress. It begins as the folder's last checkpoint has it, or writes the first."""

    def __init__(self, run: RunFolder, recipe: Recipe, callbacks: Sequence[BaseCallback]) -> None:
        self.run, self.recipe, self.has_callbacks = run, recipe, bool(callbacks)
        checkpoint = run.last_checkpoint()
        network = run.network(checkpoint) if checkpoint else starting_network(run)
        self.steps: int = checkpoint["steps"] if checkpoint else 0
        self.history: list[Row] = checkpoint["history"] if checkpoint else []
        self.earlier_tables: set[int] = set(checkpoint["tables"] if checkpoint else ())
        self.log = RunLog(run.path, self.steps, self.history)
        self.evaluation: Evaluation | None = None
        if recipe.evaluation:
            self.evaluation = Evaluation(recipe, run.evaluation_opponents(recipe))
        setup = Setup(run.opponents(recipe), self.log, callbacks)
        self.algorithm = recipe.make_algorithm(network, setup)
        self.device = next(self.algorithm.network.parameters()).device
        if checkpoint:
            with run.blaming_recipe():
                self.algorithm.restore(checkpoint["algorithm"])
        else:
            self._save()

    def train(self, watch: Watcher, progress: bool) -> None:
        recipe, log = self.recipe, self.log
        title = f"Training for {recipe.steps:,} steps in {self.run.path}"
        bar = Progress("steps", recipe.steps, shown=progress, title=title, done=self.steps)
        report_steps = max(recipe.steps // REPORTS, 1)
        with kept_device_generator(self.device), log.opened(), bar:
            if self.evaluation and self.steps == 0:
                self._evaluate(self.evaluation)
                log.dump(0)
            while not self._is_over():
                before = self.steps
                self._update()
                reports = self._is_due(before, report_steps)
                if self.evaluation and self._is_due(before, self.evaluation.interval):
                    self._evaluate(self.evaluation)
                    reports = True
                # A callback may record a value in every update, and the next would replace it.
                if reports or self.has_callbacks:
                    log.record_row(self.algorithm.report())
                    log.dump(self.steps)
                if reports:
                    log.write_csv()
                    bar.update(min(self.steps, recipe.steps), _status(self.history[-1]))
                    watch(self.history[-1])
                if self._is_due(before, recipe.checkpoint_steps):
                    self._save()
            log.write_csv()
            log.draw_curve()

    def _is_over(self) -> bool:
        return self.steps >= self.recipe.steps or self.algorithm.stopped

    def _is_due(self, before: int, interval: int) -> bool:
        """Whether it is time for something that happens every `interval` steps and at the end."""
        return self._is_over() or passes_multiple(before, self.steps, interval)

    def _update(self) -> None:
        # Seeding each update afresh lets a resumed run go on as an unbroken one would.
        rng = np.random.default_rng([self.recipe.seed, self.steps])
        seed_torch(int(rng.integers(2**63)), self.device)
        self.steps += self.algorithm.update(self.steps, rng)
        if self._is_over():
            self.algorithm.finish()

    def _evaluate(self, evaluation: Evaluation) -> None:
        with self.log.clock_stopped("evaluation/seconds"):
            self.log.record_row(evaluation.measure(self.recipe.player(self.algorithm.network)))

    def _save(self) -> None:
        checkpoint = {
            "steps": self.steps,
            "history": self.history,
            "fixed": self.recipe.fixed(),
            "tables": sorted(self.earlier_tables.union(self.algorithm.tables_played())),
            "network": self.algorithm.network.state_dict(),
            "algorithm": self.algorithm.snapshot(),
        }
        self.run.save_checkpoint(checkpoint)


def _status(row: Row) -> str | None:
    return None if row["win_rate"] is None else f"winning {row['win_rate']:.1%}"
