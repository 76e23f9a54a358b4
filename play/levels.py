"""The levels of the front ends: the CPU that each seats, how strongly it plays, and its options.

A game's part `levels` maps names to a `Level`, from the weakest up. Three are called "easy",
"normal" and "hard", and the others go by their numbers, which start at 1. A player who follows the
rulebook should win more than a fair share on Easy, about that on Normal, and less on Hard.
"""

from typing import Any, TypedDict

from pigpen.agents.agent import Agent
from pigpen.agents.level import at_strength, name_at_strength
from pigpen.core.errors import InputError, pick
from pigpen.envs.registry import registration_of
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules

DEFAULT_LEVEL = "normal"
FULL_STRENGTH = 1.0


class Level(TypedDict):
    """One level of a game, in the browser and at the terminal.

    Attributes:
        cpu: The built-in CPU that takes every seat but the person's, unless the user has seated
            an agent of their own.
        strength: The strength at which that CPU or agent plays. Below 1, the game needs the CPU
            `level`.
        rules: The rule options that the level sets, such as how quick the CPUs are.
    """

    cpu: str
    strength: float
    rules: dict[str, Any]


def levels_of(game: GameSpec) -> dict[str, Level]:
    """The game's levels by name, which are none if it has no such part."""
    part = registration_of(game).levels
    return {} if part is None else dict(part.load())


def find_level(game: GameSpec, typed: str) -> Level:
    """The level that has that number or name, in any letter case."""
    levels = levels_of(game)
    if not levels:
        raise InputError(f"{game.title} has no levels; name an opponent with --cpu")
    by_number = {str(number): level for number, level in enumerate(levels.values(), start=1)}
    choices = by_number | levels
    return choices[pick("level", typed.strip(), choices)]


def at_level(agent: Agent, level: Level) -> Agent:
    """`agent`, playing at the level's strength."""
    return agent if level["strength"] == FULL_STRENGTH else at_strength(agent, level["strength"])


def name_at_level(name: str, level: Level) -> str:
    """What `at_level` calls the agent of that name."""
    return name if level["strength"] == FULL_STRENGTH else name_at_strength(name, level["strength"])


def cpu_name(level: Level) -> str:
    """The name that loads the level's own CPU, at the level's strength."""
    return name_at_level(level["cpu"], level)


def neighbours_sentence(game: GameSpec, level: Level) -> str:
    """Tell a player at the terminal which level a game was, and how to try the next ones."""
    levels = list(levels_of(game).values())
    number = levels.index(level) + 1
    sentences = [f"That was level {number} of {len(levels)}."]
    if number > 1:
        sentences.append(f"--level {number - 1} is easier.")
    if number < len(levels):
        sentences.append(f"--level {number + 1} is harder.")
    return " ".join(sentences)


def without_level(game: GameSpec, table: Rules) -> Rules:
    """`table` with the game's defaults in place of the options that a level has set."""
    options = table.model_dump()
    for level in levels_of(game).values():
        if all(options.get(name) == value for name, value in level["rules"].items()):
            return table.parse(table.model_dump(exclude=set(level["rules"])))
    return table
