"""Starting and resuming runs: all that is checked before a folder is touched."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from torch import nn

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.agents.opponents import refuse_unfit
from pigpen.core.errors import InputError
from pigpen.core.files import PathLike
from pigpen.train.algos.recipe import Recipe
from pigpen.train.dotted_keys import flattened
from pigpen.train.exporting.onnx_file import convert
from pigpen.train.recipes.loading import find_recipe, is_in_run, load_recipe
from pigpen.train.runs.default_folders import latest_folder
from pigpen.train.runs.folder import RunFolder, load_opponents
from pigpen.train.runs.global_state import kept_generators, seed_torch
from pigpen.train.runs.start_from import starting_point

# The recipe keys that a resumed run may change.
ADJUSTABLE = ("steps", "device", "workers", "threads", "checkpoint_steps")


def start_run(recipe: Recipe, folder: PathLike, changes: dict[str, Any] | None = None) -> RunFolder:
    """Make the folder of a new run. `changes` are those made to the recipe's file."""
    run = RunFolder(folder)
    run.refuse_if_used(recipe)
    with kept_generators():
        opponents = checked_opponents(recipe)
        recipe.check_machine()
        starting_point(recipe)
        seed_torch(recipe.seed)
        _try_export(recipe, recipe.make_network())
    run.create(recipe, opponents, changes or {})
    return run


def _try_export(recipe: Recipe, network: nn.Module) -> None:
    """Refuse a network that cannot be exported, before any training is spent on it."""
    try:
        # It draws its moves here, because an untrained network has no clear best one.
        convert(recipe.player(network), recipe.config(), recipe.tables()[:1], sample=True)
    except InputError as error:
        raise InputError(f"nothing was trained, because a trial export failed: {error}") from error


def checked_opponents(recipe: Recipe) -> list[Agent]:
    """The training's opponents and then the evaluation's, if all can play at their tables."""
    opponents = load_opponents(recipe)
    for table in recipe.config().tables:
        refuse_unfit(opponents, table)
    try:
        agents = [load_agent(name, recipe.game) for name in recipe.evaluation_opponent_names()]
        refuse_unfit(agents, recipe.evaluation_config().table)
    except InputError as error:
        raise InputError(f"evaluation: {error}") from error
    return opponents + agents


def resume_run(source: PathLike, folder: PathLike | None, changes: dict[str, Any]) -> RunFolder:
    """A run goes on by its own stored recipe, of which `changes` may set the `ADJUSTABLE` keys.

    Without a `folder`, `source` is the run, or the recipe after which its folder is named.
    """
    run = RunFolder(folder or _folder_of(source))
    run.facts()  # This refuses a folder that is no run, or is too new.
    stored = load_recipe(run.path)
    adjusted = load_recipe(run.path, changes, quiet=True)
    if difference := _first_difference(stored, adjusted):
        raise InputError(
            f"the run in {run.path} has {difference}; a resumed run can change only "
            + ", ".join(ADJUSTABLE)
        )
    _mention_another_recipe(run, source)
    with kept_generators():
        adjusted.check_machine()
        checkpoint = run.last_checkpoint()
        if checkpoint and checkpoint["steps"] < adjusted.steps:
            _try_export(adjusted, run.network(checkpoint))
    if adjusted != stored:
        with run.locked():
            run.upgrade()
            run.save_recipe(adjusted)
    return run


def _mention_another_recipe(run: RunFolder, source: PathLike) -> None:
    """Somebody who has edited a recipe's file may expect the run to follow it."""
    with suppress(InputError):  # The recipe that began the run may be gone.
        if find_recipe(source).parent.resolve() == run.path.resolve():
            return
        named = load_recipe(source, run.facts().get("changes"), quiet=True)
        if difference := _first_difference(run.recipe(), named):
            logging.getLogger("pigpen").warning(
                f"The run goes on by its own recipe, which has {difference} as in {source}."
            )


def _folder_of(source: PathLike) -> Path:
    with suppress(InputError):
        if is_in_run(path := find_recipe(source)):
            return path.parent
    return latest_folder(Path(source).stem)


def _first_difference(stored: Recipe, other: Recipe) -> str | None:
    """Words for the first key, besides the adjustable ones, in which the recipes differ."""
    own, asked = dict(flattened(stored.plain())), dict(flattened(other.plain()))
    for key in own | asked:
        if key not in ADJUSTABLE and own.get(key) != asked.get(key):
            return f"{key}={own.get(key)!r}, not {asked.get(key)!r}"
    return None
