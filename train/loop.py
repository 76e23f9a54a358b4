"""A run folder's training, from its last checkpoint to an exported CPU."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from numbers import Real
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback

from pigpen.train.algos.ppo import Policy, RecipeCallback, make_model
from pigpen.train.opponents.league import League
from pigpen.train.runs.export import export_run
from pigpen.train.runs.folder import RunFolder
from pigpen.train.runs.logs import REPORTS, Row, RunLogs
from pigpen.train.runs.start_from import start_network
from pigpen.train.selfplay import train_by_self_play

Watcher = Callable[[Row], None]


def train_run(
    run: RunFolder, watch: Watcher = lambda row: None, callbacks: Sequence[BaseCallback] = ()
) -> None:
    """Train from the run's last whole checkpoint, or from the start, and export the result."""
    recipe = run.recipe()
    with run.locked(), _own_globals(recipe.threads):
        if recipe.algorithm == "ppo":
            _train_by_ppo(run, watch, callbacks)
        else:
            train_by_self_play(run, watch)
        export_run(run, run.export)


def _train_by_ppo(run: RunFolder, watch: Watcher, callbacks: Sequence[BaseCallback]) -> None:
    recipe = run.recipe()
    league = League(recipe, run.opponents(recipe), recipe.ppo.n_envs)
    model = make_model(recipe, league)
    checkpoints = CheckpointCallback(model, league, run, watch)
    if checkpoint := run.last_checkpoint():
        checkpoints.restore(checkpoint)
    else:
        start_network(checkpoints.network, run)
        if recipe.league:
            league.freeze(checkpoints.network)
        league.reset()
        checkpoints.save()
    with checkpoints.logging():
        model.learn(
            recipe.steps - model.num_timesteps,
            [checkpoints, RecipeCallback(recipe, league), *callbacks],
            log_interval=None,  # type: ignore[arg-type]
            reset_num_timesteps=False,
        )


class CheckpointCallback(BaseCallback):
    """What happens between updates: the league's snapshots, reports and checkpoints."""

    def __init__(self, model: MaskablePPO, league: League, run: RunFolder, watch: Watcher) -> None:
        super().__init__()
        assert isinstance(model.policy, Policy)
        self.model, self.network = model, model.policy.network
        self.league, self.run, self.recipe, self.watch = league, run, run.recipe(), watch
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
            "network": self.network.state_dict(),
            "optimizer": self.model.policy.optimizer.state_dict()["state"],
            "league": self.league.snapshot(),
            "history": self.history,
        }
        self.run.save_checkpoint(self._steps, checkpoint)

    def restore(self, checkpoint: dict[str, Any]) -> None:
        optimizer = self.model.policy.optimizer
        self.model.num_timesteps = self._steps = checkpoint["steps"]
        self.network.load_state_dict(checkpoint["network"])
        optimizer.load_state_dict(optimizer.state_dict() | {"state": checkpoint["optimizer"]})
        self.league.restore(checkpoint["league"], self.network)
        self.history = checkpoint["history"]

    def _on_rollout_start(self) -> None:
        self._after_update(last=False)

    def _on_training_end(self) -> None:
        self._after_update(last=True)

    def _on_step(self) -> bool:
        return True

    def _after_update(self, last: bool) -> None:
        recipe = self.recipe
        before, self._steps = self._steps, self.model.num_timesteps
        if before == self._steps:
            return

        def due(every: int) -> bool:
            return last or self._steps // every > before // every

        if recipe.league and due(recipe.league.snapshot_steps):
            self.league.freeze(self.network)
        if due(max(recipe.steps // REPORTS, 1)):
            self._report()
        if due(recipe.checkpoint_steps):
            self.save()

    def _report(self) -> None:
        row: Row = {"steps": self._steps, "seconds": round(time.perf_counter() - self._began, 2)}
        row |= self.league.report()
        for name, value in self.logger.name_to_value.items():
            if isinstance(value, Real) and name != "train/n_updates":
                row.setdefault(name, float(value))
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
