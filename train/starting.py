"""Starting and resuming runs: all that is checked before a folder is touched."""

from pathlib import Path
from typing import Any

import torch

from pigpen.core.errors import InputError
from pigpen.core.files import PathLike
from pigpen.core.memory import require_memory
from pigpen.core.text import shell_command
from pigpen.train.algos import SELF_PLAY
from pigpen.train.algos.ppo import check_device
from pigpen.train.recipe import (
    Recipe,
    find_recipe,
    flattened,
    is_in_run,
    load_recipe,
    resolve_aliases,
)
from pigpen.train.run_folder import RunFolder, latest_folder, load_opponents

# The recipe keys that a resumed run may change.
ADJUSTABLE = ("steps", "device", "threads", "checkpoint_steps")


def start_run(recipe: Recipe, folder: PathLike, changes: dict[str, Any] | None = None) -> RunFolder:
    """Make the folder of a new run. `changes` are those made to the recipe's file."""
    run = RunFolder(folder)
    run.refuse_if_used(recipe)
    opponents = load_opponents(recipe)
    _check_machine(recipe)
    if recipe.start_from:
        starting_weights(recipe)
    run.create(recipe, opponents, changes or {})
    return run


def resume_run(source: str, folder: PathLike | None, changes: dict[str, Any]) -> RunFolder:
    """Find the run of a recipe, and refuse changes other than to the `ADJUSTABLE` keys."""
    path = find_recipe(source)
    run = RunFolder(
        folder or (path.parent if is_in_run(path) else latest_folder(Path(source).stem))
    )
    stored = run.recipe()
    combined = resolve_aliases(run.facts()["changes"], "ppo.") | resolve_aliases(changes, "ppo.")
    asked = dict(flattened(load_recipe(source, combined).plain()))
    own = dict(flattened(stored.plain()))
    for key in own | asked:
        if own.get(key) != asked.get(key) and key not in ADJUSTABLE:
            command = shell_command("pigpen", "train", run.path, "--resume")
            raise InputError(
                f"the run in {run.path} has {key}={own.get(key)!r}, not {asked.get(key)!r}; "
                f"to go on with its own recipe, use: {command}"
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
    for key in ("game", "algorithm", "memory", "network"):
        if getattr(theirs, key) != getattr(recipe, key):
            raise InputError(
                f"cannot start from {source.path}: its {key} is {getattr(theirs, key)}"
            )
    if recipe.algorithm == "td" and _shapes(theirs) != _shapes(recipe):
        raise InputError(
            f"cannot start from {source.path}: it has other td.widths, or other kinds of table"
        )
    return source.weights()[0]


def _shapes(recipe: Recipe) -> dict[str, torch.Size]:
    with torch.random.fork_rng(devices=[]):
        weights = SELF_PLAY[recipe.algorithm](recipe).network.state_dict()
    return {name: tensor.shape for name, tensor in weights.items()}


def _check_machine(recipe: Recipe) -> None:
    if recipe.algorithm == "td":
        # A game has up to 55 rows of moves, and one for each turn; a row takes under 700 bytes.
        needed = 700 * recipe.td.n_envs * (55 + recipe.td.n_steps)
        require_memory("td.n_envs × td.n_steps", needed)
        return
    check_device(recipe.device)
    game = recipe.config().game
    step = game.layout.sizes[recipe.memory] + 4 * len(game.actions) + 32
    # SB3 copies the rollout buffer when it flattens it, so it is in memory twice.
    needed = 2 * step * recipe.ppo.n_envs * recipe.ppo.n_steps
    require_memory("ppo.n_envs × ppo.n_steps", needed)
