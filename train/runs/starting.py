"""Starting and resuming runs: all that is checked before a folder is touched."""

from pathlib import Path
from typing import Any

import torch

from pigpen.core.errors import InputError
from pigpen.core.files import PathLike
from pigpen.core.memory import require_memory
from pigpen.core.text import shell_command
from pigpen.train.algos.ppo import check_device
from pigpen.train.networks import build_network
from pigpen.train.pig_games import built_in_opponents
from pigpen.train.recipes.schema import (
    Recipe,
    earlier_version,
    find_recipe,
    flattened,
    is_in_run,
    load_recipe,
    resolve_aliases,
)
from pigpen.train.runs.folder import RunFolder, latest_folder, load_opponents
from pigpen.train.runs.start_from import starting_point
from pigpen.train.shaping import shaping_function

# The recipe keys that a resumed run may change.
ADJUSTABLE = ("steps", "device", "threads", "checkpoint_steps")


def start_run(recipe: Recipe, folder: PathLike, changes: dict[str, Any] | None = None) -> RunFolder:
    """Make the folder of a new run. `changes` are those made to the recipe's file."""
    run = RunFolder(folder)
    run.refuse_if_used(recipe)
    opponents = load_opponents(recipe)
    _check_needs(recipe)
    if recipe.start_from:
        starting_point(recipe)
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
    # A run that a built-in recipe began on v0 still goes on under that name.
    begun_with = (not stored.config().game.version and earlier_version(path)) or source
    asked = dict(flattened(load_recipe(begun_with, combined).plain()))
    own = dict(flattened(stored.plain()))
    for key in own | asked:
        if own.get(key) != asked.get(key) and key not in ADJUSTABLE:
            command = shell_command("pigpen", "train", run.path, "--resume")
            raise InputError(
                f"the run in {run.path} has {key}={own.get(key)!r}, not {asked.get(key)!r}; "
                f"to go on with its own recipe, use: {command}"
            )
    adjusted = stored.changed({key: changes[key] for key in ADJUSTABLE if key in changes})
    _check_needs(adjusted)
    if adjusted != stored:
        with run.locked():
            run.save_recipe(adjusted)
    return run


def _check_needs(recipe: Recipe) -> None:
    """Refuse a recipe that this machine lacks the memory, the device or the user's code for."""
    if recipe.algorithm == "td":
        # A game has up to 55 rows of moves, and one for each turn; a row takes under 700 bytes.
        needed = 700 * recipe.td.n_envs * (55 + recipe.td.n_steps)
        require_memory("td.n_envs × td.n_steps", needed)
        return
    config = recipe.config()
    space, actions = config.observation_space(), len(config.game.actions)
    step = space.low.nbytes + 4 * actions + 32
    if recipe.algorithm == "mappo":
        built_in_opponents(recipe)
        seats = recipe.mappo.n_envs * config.table.players
        require_memory("mappo.n_envs × mappo.n_steps", step * seats * recipe.mappo.n_steps)
    else:
        check_device(recipe.device)
        shaping_function(recipe.shaping)
        # SB3 copies the rollout buffer when it flattens it, so it is in memory twice.
        needed = 2 * step * recipe.ppo.n_envs * recipe.ppo.n_steps
        require_memory("ppo.n_envs × ppo.n_steps", needed)
    with torch.random.fork_rng(devices=[]):
        build_network(config, recipe.network)
