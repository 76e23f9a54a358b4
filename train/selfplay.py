"""The run of an algorithm that plays every seat itself: its updates, reports and checkpoints."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np
import torch

from pigpen.train.algos.registry import SELF_PLAY
from pigpen.train.runs.folder import RunFolder
from pigpen.train.runs.logs import REPORTS, Row, RunLogs
from pigpen.train.runs.start_from import start_network


def train_by_self_play(run: RunFolder, watch: Callable[[Row], None]) -> None:
    """Train from the run's last whole checkpoint, or from the start."""
    recipe = run.recipe()
    torch.manual_seed(recipe.seed)
    algorithm = SELF_PLAY[recipe.algorithm](recipe)
    steps, history = 0, list[Row]()

    def save() -> None:
        weights, state = algorithm.network.state_dict(), algorithm.snapshot()
        checkpoint: dict[str, Any] = {"steps": steps, "network": weights, "history": history}
        run.save_checkpoint(steps, checkpoint | {"algorithm": state})

    def due(every: int) -> bool:
        return steps // every > before // every or steps >= recipe.steps

    if checkpoint := run.last_checkpoint():
        steps, history = checkpoint["steps"], checkpoint["history"]
        algorithm.network.load_state_dict(checkpoint["network"])
        algorithm.restore(checkpoint["algorithm"])
    else:
        start_network(algorithm.network, run)
        save()

    began = time.perf_counter() - ((history[-1]["seconds"] or 0) if history else 0)
    with closing(RunLogs(run.path, steps)) as logs:
        while (before := steps) < recipe.steps:
            # Seeding each update afresh lets a resumed run go on exactly as an unbroken one would.
            rng = np.random.default_rng([recipe.seed, steps])
            steps += algorithm.update(steps / recipe.steps, rng)
            if due(max(recipe.steps // REPORTS, 1)):
                row: Row = {"steps": steps, "seconds": round(time.perf_counter() - began, 2)}
                history.append(row | algorithm.report())
                logs.record(history)
                watch(history[-1])
            if due(recipe.checkpoint_steps):
                save()
        logs.finish(history)
