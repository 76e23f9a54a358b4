"""Finding a recipe, reading its TOML, and `--set`."""

import logging
import os
import tomllib
from collections.abc import Iterable, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from pigpen.core.errors import InputError, brief, check_format, unknown
from pigpen.core.files import PathLike, read_text
from pigpen.core.migrations.recipes import migrated_recipe
from pigpen.envs.registry import find_registration
from pigpen.train.algos.recipe import FORMAT, Recipe
from pigpen.train.dotted_keys import with_changes
from pigpen.train.recipes.algorithms import algorithms_of, pick_algorithm

MAX_BYTES = 100_000
RUN_RECIPE, RUN_FACTS = "recipe.toml", "run.json"
_CONFIGS = Path(str(resources.files("pigpen.configs")))


def built_in_recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_CONFIGS.glob("*.toml"))}


def find_recipe(source: PathLike) -> Path:
    """The file of `source`, which is a built-in recipe's name, a TOML file or a run folder."""
    name, built_in = os.fspath(source), built_in_recipes()
    path = Path(name).expanduser()
    if name.lower() in built_in and not path.is_file():
        return built_in[name.lower()]
    if path.is_dir():
        return path / RUN_RECIPE
    looks_like_a_path = path.suffix or len(path.parts) > 1
    if not (path.exists() or looks_like_a_path):
        raise InputError(f"{unknown('recipe', name, built_in)}, or give a TOML file")
    return path


def is_in_run(recipe: Path) -> bool:
    return recipe.name == RUN_RECIPE and recipe.with_name(RUN_FACTS).is_file()


def load_recipe(
    source: PathLike, changes: Mapping[str, Any] | None = None, *, quiet: bool = False
) -> Recipe:
    """Read a recipe, and apply `changes` to its dotted keys.

    Unless `quiet`, this warns of settings in an older recipe that Pigpen does not have.
    """
    path, changes = find_recipe(source), changes or {}
    text = read_text(path, MAX_BYTES)
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    try:
        check_format("the recipe", data.get("format", FORMAT), FORMAT)
        data, dropped = migrated_recipe(data)
        if not is_in_run(path):  # A run has its own copies of its opponents.
            _find_opponents_beside(path, data)
            _find_opponents_beside(path, data.get("evaluation"))
        recipe = parse_recipe(with_changes(data, changes))
    except InputError as error:
        raise InputError(f"recipe {os.fspath(source)}: {error}") from None
    if dropped and not quiet:
        logging.getLogger("pigpen").warning(
            f"{path} sets {', '.join(dropped)}, which Pigpen no longer has. It trains without."
        )
    return recipe


def parse_recipe(data: Mapping[str, Any]) -> Recipe:
    """The recipe of the algorithm that `data` chooses."""
    check_format("the recipe", data.get("format", FORMAT), FORMAT)
    if "game" not in data:
        raise InputError("game is missing")
    game = find_registration(data["game"])
    algorithm, choices = pick_algorithm(data.get("algorithm", "ppo"), game), algorithms_of(game)
    for key in data:
        readers = [name for name, kind in choices.items() if key in kind.model_fields]
        if readers and algorithm not in readers:
            raise InputError(f"algorithm {algorithm!r} has no use for {key}")
    return choices[algorithm].parse(data)


def parse_changes(assignments: Iterable[str]) -> dict[str, Any]:
    """Read `KEY=VALUE` texts. A value is TOML, or else plain text."""
    changes = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not (equals and key.strip()):
            raise InputError(f"expected KEY=VALUE, as in ppo.n_envs=512, not {brief(assignment)}")
        changes[key.strip()] = parse_value(text)
    return changes


def parse_value(text: str) -> Any:
    """A value as it is typed on a command line, where text needs no quotes."""
    text = text.strip()
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        if text.startswith("[") and text.endswith("]"):  # A shell strips the quotes in a list.
            return [parse_value(part) for part in text[1:-1].split(",")]
        return text


def _find_opponents_beside(recipe: Path, section: object) -> None:
    """Give the section's opponents their full paths, where their files lie beside the recipe."""
    if not isinstance(section, dict) or "opponents" not in section:
        return
    given = section["opponents"]
    names = given if isinstance(given, list) else [given]
    section["opponents"] = [_file_beside(recipe, name) or name for name in names]


def _file_beside(recipe: Path, name: object) -> str | None:
    path = recipe.parent / str(name)
    return str(path) if path.suffix == ".onnx" and path.is_file() else None
