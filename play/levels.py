"""Easy, Normal and Hard: the built-in CPU that each level seats, and the options that it sets.

A game's part `levels` maps "easy", "normal" and "hard" to a `Level`. A player who follows the
rulebook should win more than a fair share on Easy, about that on Normal, and less on Hard.
"""

from typing import Any, TypedDict

from pigpen.envs.registry import registration_of
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules

DEFAULT_LEVEL = "normal"


class Level(TypedDict):
    """One level of a game in the browser.

    Attributes:
        cpu: The built-in CPU that takes every seat but the person's.
        rules: The rule options that the level sets, such as how quick the CPUs are.
    """

    cpu: str
    rules: dict[str, Any]


def levels_of(game: GameSpec) -> dict[str, Level]:
    """The game's levels by name, which are none if it has no such part."""
    part = registration_of(game).levels
    return {} if part is None else dict(part.load())


def without_level(game: GameSpec, table: Rules) -> Rules:
    """`table` with the game's defaults in place of the options that a level has set."""
    options = table.model_dump()
    for level in levels_of(game).values():
        if all(options.get(name) == value for name, value in level["rules"].items()):
            return table.parse(table.model_dump(exclude=set(level["rules"])))
    return table
