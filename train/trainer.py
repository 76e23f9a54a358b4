"""A training run, from a recipe to an exported CPU."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from pigpen.train.algos.ppo import LeaguePPO
from pigpen.train.curves import REPORTS, Row, RunLogs
from pigpen.train.exporting import export_run
from pigpen.train.league import League
from pigpen.train.run_folder import RunFolder
from pigpen.train.selfplay import train_by_self_play
from pigpen.train.starting import starting_weights

Watcher = Callable[[Row], None]


def train(run: RunFolder, watch: Watcher = lambda row: None) -> None:
    """Train from the run's last whole checkpoint, or from the start, and export the result."""
    recipe = run.recipe()
    with run.locked(), _own_globals(recipe.threads):
        (_train_by_ppo if recipe.algorithm == "ppo" else train_by_self_play)(run, watch)
        export_run(run, run.export)


def _train_by_ppo(run: RunFolder, watch: Watcher) -> None:
    recipe = run.recipe()
    model = LeaguePPO(recipe, League(recipe, run.opponents(recipe)))
    model.set_logger(Logger(None, []))
    checkpoints = CheckpointCallback(model, run, watch)
    if checkpoint := run.last_checkpoint():
        checkpoints.restore(checkpoint)
    else:
        if recipe.start_from:
            model.network.load_state_dict(starting_weights(recipe))
        if recipe.league:
            model.league.freeze(model.network)
        model.league.reset()
        checkpoints.save()
    with checkpoints.logging():
        model.resume(checkpoints)


class CheckpointCallback(BaseCallback):
    """What happens between updates: the league's snapshots, reports and checkpoints."""

    def __init__(self, model: LeaguePPO, run: RunFolder, watch: Watcher) -> None:
        super().__init__()
        self.learner, self.run, self.watch = model, run, watch
        self.history: list[Row] = []
        self._steps, self._began = 0, time.perf_counter()

    @contextmanager
    def logging(self) -> Iterator[None]:
        self._began = time.perf_counter() - self._seconds()
        with closing(RunLogs(self.run.path, self._steps)) as self._logs:
            yield
            self._logs.finish(self.history)

    def save(self) -> None:
        checkpoint = {
            "steps": self._steps,
            "network": self.learner.network.state_dict(),
            "optimizer": self.learner.policy.optimizer.state_dict()["state"],
            "league": self.learner.league.snapshot(),
            "history": self.history,
        }
        self.run.save_checkpoint(self._steps, checkpoint)

    def restore(self, checkpoint: dict[str, Any]) -> None:
        model, optimizer = self.learner, self.learner.policy.optimizer
        model.num_timesteps = self._steps = checkpoint["steps"]
        model.network.load_state_dict(checkpoint["network"])
        optimizer.load_state_dict(optimizer.state_dict() | {"state": checkpoint["optimizer"]})
        model.league.restore(checkpoint["league"], model.network)
        self.history = checkpoint["history"]

    def _on_rollout_start(self) -> None:
        self._after_update()
        # Seeding each update afresh lets a resumed run go on exactly as an unbroken one would.
        seed = np.random.SeedSequence([self.learner.recipe.seed, self._steps]).generate_state(1)
        np.random.seed(seed)  # noqa: NPY002
        torch.manual_seed(int(seed[0]))

    def _on_training_end(self) -> None:
        self._after_update()

    def _on_step(self) -> bool:
        return True

    def _after_update(self) -> None:
        model, recipe = self.learner, self.learner.recipe
        before, self._steps = self._steps, model.num_timesteps
        if before == self._steps:
            return

        def due(every: int) -> bool:
            return self._steps // every > before // every or self._steps >= recipe.steps

        if recipe.league and due(recipe.league.snapshot_steps):
            model.league.freeze(model.network)
        if due(max(recipe.steps // REPORTS, 1)):
            self._report()
        if due(recipe.checkpoint_steps):
            self.save()

    def _report(self) -> None:
        row: Row = {"steps": self._steps, "seconds": round(time.perf_counter() - self._began, 2)}
        row |= self.learner.league.report()
        losses = self.learner.logger.name_to_value
        row |= {name: float(value) for name, value in losses.items() if name != "train/n_updates"}
        self.history.append(row)
        self._logs.record(self.history)
        self.watch(row)

    def _seconds(self) -> float:
        return (self.history[-1]["seconds"] or 0) if self.history else 0


@contextmanager
def _own_globals(threads: int) -> Iterator[None]:
    """Stable-Baselines3 works on the global generators, so restore them afterwards."""
    before = random.getstate(), np.random.get_state(), torch.get_num_threads()  # noqa: NPY002
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # Denormal gradients would slow the processor tenfold.
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])  # noqa: NPY002
        torch.set_num_threads(before[2])
        torch.set_flush_denormal(False)
