"""The reference of the observations, from the layouts that the environments are built on."""

from collections.abc import Iterator

from docs.tools.options import GAMES
from pigpen.core.markdown import markdown_table
from pigpen.envs.encodings import Encoding, all_encodings
from pigpen.envs.encodings.scaled import Scaled
from pigpen.envs.layout import Field
from pigpen.envs.registry import get_game

_INTRODUCTION = """\
An observation is a vector, made of the fields below. A row's `memory` is the first memory level
that has the field, and the later levels have it too. The exception is `"recent"`, whose fields are
in no other level. `pigpen.decode` gives the fields by name, so you rarely need an index.

Every field is a whole number `n`. The cards encoding shows `n` itself, and the others scale it to
a float from 0 to 1."""


def sections() -> list[str]:
    return ["# Observations", _INTRODUCTION, *(one for name in GAMES for one in _game(name))]


def _game(name: str) -> Iterator[str]:
    game = get_game(name)
    for encoding in game.encodings:
        levels = [one for one in all_encodings(game) if one.name == encoding]
        yield f"## {game.title}: the {encoding} encoding"
        lengths = ", ".join(f'{level.size} with `"{level.memory}"`' for level in levels)
        yield f"There are {levels[0].n_actions} actions. The observation's length is {lengths}."
        titles = ["`memory`", "Field", "Index", "Observed as", "Meaning"]
        yield markdown_table(titles, _rows(levels))


def _rows(levels: list[Encoding]) -> Iterator[list[str]]:
    """Each field once, under the first memory level that has it."""
    listed = set()
    for level in levels:
        for field in level.fields():
            if field.name in listed:
                continue
            listed.add(field.name)
            first = getattr(level.layout.starts, field.name)
            index = str(first) if field.size == 1 else f"{first}–{first + field.size - 1}"
            yield [level.memory, f"`{field.name}`", index, _scale(level, field), field.meaning]


def _scale(level: Encoding, field: Field) -> str:
    if not isinstance(level, Scaled):
        return f"0 to {field.high}"
    scale = level.scale_of(field)
    if scale.saturates:
        return f"n/({scale.unit}+n)"
    return f"n/{scale.unit}" if scale.unit > 1 else "n"
