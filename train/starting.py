"""Starting and resuming runs: all that is checked before a folder is touched."""

from pathlib import Path
from typing import Any

import torch

from pigpen.core.errors import InputError
from pigpen.core.files import PathLike
from pigpen.core.memory import require_memory
from pigpen.train.algos.ppo import check_device
from pigpen.train.recipe import Recipe, find_recipe, flattened, is_in_run, load_recipe
from pigpen.train.run_folder import RunFolder, latest_folder

# What a resumed run may set anew.
ADJUSTABLE = ("steps", "device", "threads", "checkpoint_steps")


def start_run(recipe: Recipe, folder: PathLike, changes: dict[str, Any] | None = None) -> RunFolder:
    """Make the folder of a new run. `changes` are those made to the recipe's file."""
    run = RunFolder(folder)
    run.refuse_if_used()
    opponents = run.opponents(recipe)
    _check_machine(recipe)
    if recipe.start_from:
        starting_weights(recipe)
    run.create(recipe, opponents, changes or {})
    return run


def resume_run(source: str, folder: PathLike | None, changes: dict[str, Any]) -> RunFolder:
    """Find the run of a recipe, and make sure that it is asked to go on as it began."""
    path = find_recipe(source)
    run = RunFolder(
        folder or (path.parent if is_in_run(path) else latest_folder(Path(source).stem))
    )
    stored = run.recipe()
    asked = dict(flattened(load_recipe(source, run.facts()["changes"] | changes).plain()))
    own = dict(flattened(stored.plain()))
    for key in own | asked:
        if own.get(key) != asked.get(key) and key not in ADJUSTABLE:
            raise InputError(
                f"the run in {run.path} has {key}={own.get(key)!r}, not {asked.get(key)!r}; "
                f"to go on with its own recipe, use: pigpen train {run.path} --resume"
            )
    adjusted = stored.changed({key: changes[key] for key in ADJUSTABLE if key in changes})
    _check_machine(adjusted)
    if adjusted != stored:
        with run.locked():
            run.save_recipe(adjusted)
    return run


def starting_weights(recipe: Recipe) -> dict[str, torch.Tensor]:
    source = RunFolder(str(recipe.start_from))
    theirs = source.recipe()
    for key in ("game", "memory", "network"):
        if getattr(theirs, key) != getattr(recipe, key):
            raise InputError(
                f"cannot start from {source.path}: its {key} is {getattr(theirs, key)}"
            )
    return source.weights()[0]


def _check_machine(recipe: Recipe) -> None:
    check_device(recipe.device)
    game = recipe.config().game
    step = game.layout.sizes[recipe.memory] + 4 * len(game.actions) + 32
    needed = 2 * step * recipe.ppo.games * recipe.ppo.rollout  # The buffer is copied to flatten it.
    require_memory("ppo.games × ppo.rollout", needed)
