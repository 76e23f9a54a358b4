"""A run as its owner trains it: from its last checkpoint to its exported CPU."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback

from pigpen.agents.exported import ExportedAgent
from pigpen.core.progress import Progress
from pigpen.train.algos.base import Row, Setup
from pigpen.train.algos.recipe import Recipe
from pigpen.train.algos.workers import OWNER, Traffic, WorkerLostError, Workers
from pigpen.train.evaluation.measuring import Evaluation
from pigpen.train.runs.export import export_run
from pigpen.train.runs.folder import RunFolder
from pigpen.train.runs.joining import joined_workers
from pigpen.train.runs.logs import RunLog
from pigpen.train.runs.start_from import starting_network
from pigpen.train.runs.worker import Handover, Start, Worker, own_globals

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
    with run.locked(), own_globals(recipe):
        run.upgrade()
        try:
            with joined_workers(recipe) as workers:
                _Owner(run, recipe, workers, callbacks, watch).train(progress)
        except WorkerLostError as loss:
            raise WorkerLostError(
                f"{loss}; add --resume to go on with the run in {run.path} from its last checkpoint"
            ) from loss
        export_run(run, run.export)


class _Owner(Worker):
    """The worker that reads and writes the run folder, and the only one of most runs."""

    def __init__(
        self,
        run: RunFolder,
        recipe: Recipe,
        workers: Workers,
        callbacks: Sequence[BaseCallback],
        watch: Watcher,
    ) -> None:
        self.run, self.watch = run, watch
        checkpoint = run.last_checkpoint()
        network = run.network(checkpoint) if checkpoint else starting_network(run)
        self.history: list[Row] = checkpoint["history"] if checkpoint else []
        self.earlier_tables: set[int] = set(checkpoint["tables"] if checkpoint else ())
        self.evaluation: Evaluation | None = None
        if recipe.evaluation:
            self.evaluation = Evaluation(recipe, run.evaluation_opponents(recipe))
        starts = _starts(recipe, checkpoint, self.evaluation)
        self.log = RunLog(run.path, starts[OWNER]["steps"], self.history)
        opponents = run.opponents(recipe)
        files = [one.content if isinstance(one, ExportedAgent) else None for one in opponents]
        for rank in workers.other_ranks():
            handover = Handover(
                recipe=recipe.plain(),
                network=network.state_dict(),
                opponents=files,
                start=starts[rank],
            )
            workers.send(handover, rank)
        setup = Setup(opponents, self.log, callbacks, workers)
        super().__init__(recipe, network, setup, starts[OWNER])

    def train(self, progress: bool) -> None:
        recipe, log = self.recipe, self.log
        if (snapshot := self.start["snapshot"]) is None:
            self._save()
        else:
            with self.run.blaming_recipe():
                self.restore(snapshot)
        together = f" with {recipe.workers} workers" if recipe.workers > 1 else ""
        title = f"Training for {recipe.steps:,} steps{together} in {self.run.path}"
        self.bar = Progress("steps", recipe.steps, shown=progress, title=title, done=self.steps)
        with log.opened(), self.bar:
            self.learn()
            log.draw_curve()

    def _evaluate(self) -> None:
        assert self.evaluation is not None
        with self.log.clock_stopped("evaluation/seconds"):
            player = self.recipe.player(self.algorithm.network)
            self.log.record_row(self.evaluation.measure(player))
        self.workers.broadcast()  # The others have waited for this.
        if self.steps == 0:  # No report follows the evaluation before the first update.
            self.log.dump(0)

    def _report(self, is_shown: bool) -> None:
        self.log.record_row(self.algorithm.report())
        if self.workers.size > 1:
            self.log.record_row(_traffic_row(self.workers.traffic))
        self.log.dump(self.steps)
        if is_shown:
            self.log.refresh_csv()
            self.bar.update(min(self.steps, self.recipe.steps), _status(self.history[-1]))
            self.watch(self.history[-1])

    def _save(self) -> None:
        own, *others = states = self._collect_states()
        checkpoint = {
            "steps": self.steps,
            "history": self.history,
            "fixed": self.recipe.fixed(),
            "tables": sorted(self.earlier_tables.union(*(state["tables"] for state in states))),
            "network": self.algorithm.network.state_dict(),
            "algorithm": own["snapshot"],
            "other_workers": [state["snapshot"] for state in others],
        }
        self.run.save_checkpoint(checkpoint)


def _starts(
    recipe: Recipe, checkpoint: dict[str, Any] | None, evaluation: Evaluation | None
) -> list[Start]:
    """Where each worker begins."""
    snapshots = [None] * recipe.workers
    if checkpoint:
        snapshots = [checkpoint["algorithm"], *checkpoint.get("other_workers", [])]
    is_same_count = len(snapshots) == recipe.workers
    if not is_same_count:
        logging.getLogger("pigpen").info(
            f"The number of workers goes from {len(snapshots)} to {recipe.workers}, "
            "so the games in progress are dealt anew."
        )
        snapshots = [snapshots[OWNER]] * recipe.workers
    return [
        Start(
            steps=checkpoint["steps"] if checkpoint else 0,
            report_steps=max(recipe.steps // REPORTS, 1),
            evaluation_steps=evaluation.interval if evaluation else None,
            snapshot=snapshot,
            is_own_snapshot=is_same_count,
        )
        for snapshot in snapshots
    ]


def _traffic_row(traffic: Traffic) -> Row:
    """The owner's exchanges since the last row."""
    row = {
        "workers/exchanges": traffic.exchanges,
        "workers/bytes": traffic.bytes,
        "workers/seconds": round(traffic.seconds, 4),
    }
    traffic.exchanges = traffic.bytes = 0
    traffic.seconds = 0
    return row


def _status(row: Row) -> str | None:
    return None if row["win_rate"] is None else f"winning {row['win_rate']:.1%}"
