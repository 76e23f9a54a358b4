"""The grid of a sweep: from `KEY=VALUE,VALUE` texts to a recipe for each setting."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pigpen.arena.results import setting_label
from pigpen.core.errors import InputError, brief, length, plain, whole_number
from pigpen.core.files import PathLike
from pigpen.train.algos.recipe import Recipe
from pigpen.train.dotted_keys import as_toml
from pigpen.train.recipes.loading import load_recipe, parse_value

MAX_RUNS = 1000

Grid = Mapping[str, Sequence[Any]]


class Setting(NamedTuple):
    """One point of the grid: a value for each of its keys, and a recipe for each seed."""

    values: dict[str, Any]
    recipes: list[Recipe]


def parse_grid(texts: Iterable[str]) -> Grid:
    """Read the texts of `--grid`."""
    grid: dict[str, list[Any]] = {}
    for text in texts:
        key, _, values = (part.strip() for part in text.partition("="))
        parts = list(_split(values))
        if not (key and all(parts)):
            raise InputError(f"expected KEY=VALUE,VALUE, as in ppo.epochs=1,2, not {brief(text)}")
        if key in grid:
            raise InputError(f"the grid has {brief(key)} twice; list all its values at once")
        grid[key] = [parse_value(part) for part in parts]
    return grid


def settings_of(
    source: PathLike, changes: Mapping[str, Any], grid: Grid, seeds: int
) -> list[Setting]:
    """Every combination, each with `seeds` seeds that count up from the recipe's own."""
    if not isinstance(grid, Mapping):
        raise InputError(f"the grid must be a dict of lists of values, not {brief(grid)}")
    grid = {key: plain(choices) for key, choices in grid.items()}
    for key, choices in grid.items():
        if not (isinstance(choices, list | tuple | range) and choices):
            raise InputError(
                f"the grid's {brief(key)} needs a list of values, not {brief(choices)}"
            )
    if "seed" in grid:
        raise InputError("seeds are not a setting of the grid; say how many with --seeds")
    if both := sorted(grid.keys() & changes.keys()):
        raise InputError(f"{brief(both[0])} is given to both --grid and --set")
    runs = whole_number("seeds", seeds, 1, MAX_RUNS) * math.prod(map(length, grid.values()))
    if runs > MAX_RUNS:
        raise InputError(f"this sweep has {runs:,} runs, and the limit is {MAX_RUNS:,}")
    settings: list[Setting] = []
    for combination in itertools.product(*grid.values()):
        values = as_toml(dict(zip(grid, combination, strict=True)))
        recipe = load_recipe(source, {**changes, **values}, quiet=bool(settings))
        if recipe.workers > 1:
            raise InputError(
                "a sweep trains its runs side by side, each in one process, but the recipe has "
                f"workers={recipe.workers}; add --set workers=1"
            )
        if twin := next((one for one in settings if one.recipes[0] == recipe), None):
            raise InputError(f"the grid repeats a setting: {setting_label(twin.values)}")
        recipes = [recipe.changed({"seed": recipe.seed + offset}) for offset in range(seeds)]
        settings.append(Setting(values, recipes))
    return settings


def _split(text: str) -> Iterator[str]:
    """Split at the commas that are outside brackets and quotes."""
    start, depth, quote = 0, 0, ""
    for index, letter in enumerate(text):
        if quote:
            quote = "" if letter == quote else quote
        elif letter in "'\"":
            quote = letter
        elif letter == "," and not depth:
            yield text[start:index].strip()
            start = index + 1
        elif letter in "[{":
            depth += 1
        elif letter in "]}":
            depth -= 1
    yield text[start:].strip()
