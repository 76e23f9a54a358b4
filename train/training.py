"""`pigpen.train.train`: from a recipe to a measured CPU."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.trust import trusting
from pigpen.arena.bench import evaluate
from pigpen.arena.result_types import BenchResult
from pigpen.arena.stats.sizing import first_deals
from pigpen.core.errors import InputError
from pigpen.core.files import PathLike
from pigpen.envs.registry import get_game
from pigpen.train.algos.ppo.callbacks import as_callbacks
from pigpen.train.loop import train_run
from pigpen.train.recipes.loading import load_recipe
from pigpen.train.runs.default_folders import next_free_folder
from pigpen.train.runs.folder import RunFolder
from pigpen.train.runs.joining import follow_torchrun
from pigpen.train.runs.starting import resume_run, start_run
from pigpen.train.runs.worker_processes import other_processes

CHAMPION = "champion"
# A champion takes longer to move than a simple CPU, so it gets this many times fewer games.
_FEWER_AGAINST_CHAMPION = 5


@dataclass(frozen=True)
class TrainedRun:
    """What `train` returns. It stands for its folder wherever a path or an agent is asked for.

    Attributes:
        path: The run folder.
        export: The exported CPU, which is `cpu.onnx` in that folder.
        history: The rows of `progress.csv`, each as a dict from columns to values.
        result: What `pigpen.evaluate` says of the CPU against the recipe's first opponent.
        against_champion: The same against `champion`, or `None` if the game has no champion for
            that table.
    """

    path: Path
    export: Path
    history: list[dict[str, Any]] = field(repr=False)
    result: BenchResult = field(repr=False)
    against_champion: BenchResult | None = field(repr=False)

    def __fspath__(self) -> str:
        return os.fspath(self.path)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during training.

    Attributes:
        path: The run folder, which `train(path, resume=True)` goes on with.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(f"the run in {path} can be resumed")
        self.path = path


def train(
    recipe: PathLike,
    out: PathLike | None = None,
    seed: int | None = None,
    *,
    changes: Mapping[str, Any] | None = None,
    resume: bool = False,
    callback: Any = None,
    games: int = 4000,
    progress: bool = False,
    trust: bool = False,
) -> TrainedRun:
    """Train a recipe, export the result as a CPU, and measure it, as `pigpen train` does.

    The global random generators and torch's threads are afterwards as they were before. Under
    `torchrun` only the first process returns, and the others exit when the training is over.

    Args:
        recipe: The name of a built-in recipe, a TOML file, or a run folder.
        out: The run folder, which must be new or empty. By default it is `runs/NAME`, then
            `runs/NAME-2` and so on. With `resume` the default is the latest of those.
        seed: The run's seed, in place of the recipe's.
        changes: New values for dotted keys of the recipe, as in `{"ppo.n_envs": 512}`.
        resume: Whether to go on from the run's last checkpoint, by its own stored recipe. Then
            `changes` may set only `steps`, `device`, `threads`, `workers` and `checkpoint_steps`.
        callback: A Stable-Baselines3 callback, or a list of them. Only `ppo` takes callbacks.
        games: How many games the CPU plays at the end against the recipe's first opponent, at the
            first table that it trained at. It plays a fifth as many against `champion`. These
            games use every core, as `pigpen.evaluate` does.
        progress: Whether to show progress on stderr.
        trust: Whether a Stable-Baselines3 `.zip` that the recipe names may run its code.

    Returns:
        The run, with its folder, its log and the results of those games.

    Raises:
        InputError: If the recipe is faulty, the folder is in use, the network cannot be exported,
            your own code fails, or the training diverges.
        Interrupted: On Ctrl-C during the training. It is a `KeyboardInterrupt`.

    Example:
        >>> import pigpen.train
        >>> changes = {"steps": 512, "ppo.n_envs": 32, "network.kind": "mlp"}
        >>> run = pigpen.train.train("buta-duel", "runs/tiny", changes=changes, games=2)
        >>> run.export.as_posix(), run.history[-1]["steps"]
        ('runs/tiny/cpu.onnx', 512)
    """
    source, changes = os.fspath(recipe), dict(changes or {})
    if seed is not None:
        changes["seed"] = seed
    callbacks = list(as_callbacks(callback))
    first_deals(games, None, 1)  # A bad number of games is refused before any training.
    with trusting(trust):
        changes = follow_torchrun(changes)
        resumed = resume_run(source, out, changes) if resume else None
        wanted = resumed.recipe() if resumed else load_recipe(source, changes)
        if callbacks and not wanted.takes_callbacks:
            raise InputError(f"callbacks need algorithm 'ppo', not {wanted.algorithm!r}")
        with other_processes(wanted.workers):
            if resumed:
                run = resumed
            else:
                name = Path(source).stem
                out = out or next_free_folder(
                    name, lambda folder: RunFolder(folder).is_free(wanted)
                )
                run = start_run(wanted, out, changes)
            try:
                train_run(run, callbacks=callbacks, progress=progress)
            except KeyboardInterrupt as error:
                raise Interrupted(run.path) from error
        return _measured(run, games, progress)


def _measured(run: RunFolder, games: int, progress: bool) -> TrainedRun:
    recipe, checkpoint = run.recipe(), run.checkpoint()
    opponent, table = run.opponents(recipe)[0], recipe.tables()[checkpoint["tables"][0]]
    rules = table.options()
    result = evaluate(run.export, recipe.game, opponent, games, progress=progress, **rules)
    against_champion = None
    if CHAMPION in built_in_cpus(get_game(recipe.game), table):
        fewer = math.ceil(games / _FEWER_AGAINST_CHAMPION)
        against_champion = evaluate(
            run.export, recipe.game, CHAMPION, fewer, progress=progress, **rules
        )
    return TrainedRun(run.path, run.export, checkpoint["history"], result, against_champion)
