"""What the arena's results have in common: their first keys, their names and their folders."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from pigpen.agents.cpu import Cpu
from pigpen.arena.stats.intervals import difference_interval
from pigpen.core.errors import InputError, check_format
from pigpen.core.files import read_json
from pigpen.core.migrations.results import migrated_result
from pigpen.core.version import __version__
from pigpen.envs.spec import GameSpec

FORMAT = 1
SWEEP_SUMMARY = "summary.json"
_MAX_BYTES = 2**28

# A result, or a part of one, while it is being made. `result_types.py` describes the keys.
Result = dict[str, Any]
# The same, for code that only reads it. A typed dict is one of these too.
AnyResult = Mapping[str, Any]


def heading(kind: str, game: GameSpec) -> Result:
    """The keys with which every result of the arena begins."""
    return {
        "format": FORMAT,
        "kind": kind,
        "pigpen": __version__,
        "game": game.name,
        "env_id": game.env_id,
    }


def read_result(path: Path, kind: str) -> Result:
    """The stored result of a command, such as a "tournament", in today's format."""
    result = read_json(path, _MAX_BYTES)
    if not isinstance(result, dict) or result.get("kind") != kind:
        raise InputError(f"{path} is not the result of a {kind}; choose another folder")
    check_format(str(path), result.get("format"), FORMAT)
    return migrated_result(result)


def check_folder(
    folder: Path, kind: str, result: str, others: Sequence[str], newer: Sequence[str] = ()
) -> None:
    """Refuse a folder in which a command would replace files that it did not make.

    Args:
        folder: Where the command is to write. It need not exist yet.
        kind: The `kind` of the command's result.
        result: The name of the result's file. Where it exists, the `others` are the command's own.
        others: The names of the other files that the command writes.
        newer: More such names, which older releases did not write. They are the command's own
            only if the stored result has a list of `files`.
    """
    for place in (folder, *folder.parents):
        if place.is_file():
            raise InputError(f"cannot make the folder {folder}: {place} is a file")
    own: list[str] = []
    if (folder / result).exists():
        own += others
        if "files" in read_result(folder / result, kind):
            own += newer
    for name in (*others, *newer):
        if name not in own and (folder / name).exists():
            raise InputError(f"{folder} already holds a {name}; move it, or choose another folder")


def make_folder(folder: Path) -> None:
    """Make a folder for results. Call it before the games, so that a failure costs nothing."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error
    if not os.access(folder, os.W_OK):
        raise InputError(f"cannot write in the folder {folder}")


def setting_label(values: Mapping[str, Any]) -> str:
    """The name of a point in a sweep's grid."""
    return " ".join(f"{key}={value}" for key, value in values.items())


def difference(scores: np.ndarray, others: np.ndarray) -> Result:
    """The mean by which `scores` exceed `others`, deal by deal, and its interval."""
    gaps = scores - others
    return {"difference": float(gaps.mean()), "difference_ci": difference_interval(gaps)}


def all_untrained(parts: Iterable[AnyResult]) -> Result:
    """The key `untrained` for a result that is made of these parts."""
    names = [name for part in parts for name in part["untrained"]]
    return {"untrained": list(dict.fromkeys(names))}


def distinct_names(given: Sequence[Any], names: Sequence[str]) -> list[str]:
    """Tell apart different objects that have one name, as in `PPO` and `PPO #2`.

    Args:
        given: The agents as the user gave them. Names, paths and built-in CPUs keep their names.
        names: The name of each, once it is loaded.
    """
    taken, objects = set(), {}
    for agent, name in zip(given, names, strict=True):
        if isinstance(agent, str | os.PathLike | Cpu):
            taken.add(name)
        else:
            objects[id(agent)] = name
    for key, name in objects.items():
        objects[key] = free_name(name, taken)
        taken.add(objects[key])
    return [objects.get(id(agent), name) for agent, name in zip(given, names, strict=True)]


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or if that is taken, the first of `name #2`, `name #3` and so on that is not."""
    used = set(taken)
    if name not in used:
        return name
    numbered = (f"{name} #{number}" for number in count(2))
    return next(one for one in numbered if one not in used)
