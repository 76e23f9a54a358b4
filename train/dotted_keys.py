"""Reading and changing nested settings by dotted keys, such as `ppo.n_envs`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from pigpen.core.errors import InputError, brief, too_long


def flattened(data: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value that is not a section, with its dotted key."""
    for key, value in data.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def with_changes(recipe: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of a recipe's data, with new values for the dotted keys of `changes`."""
    changed = deepcopy(dict(recipe))
    for dotted, value in changes.items():
        *sections, key = dotted.split(".")
        place = changed
        for section in sections:
            place = place.setdefault(section, {})
            if not isinstance(place, dict):
                raise InputError(f"cannot set {brief(dotted)}: {section} is not a section")
        place[key] = as_toml(value)

        # A rule that the user fixes stops being varied, and the other way round.
        for section, opposite in ("table", "vary"), ("vary", "table"):
            if sections == [section]:
                _remove_rules(changed.get(opposite), [key])
            elif dotted == section and isinstance(place[key], dict):
                _remove_rules(changed.get(opposite), place[key])
    return changed


def _remove_rules(section: object, rules: Iterable[str]) -> None:
    if isinstance(section, dict):
        for rule in rules:
            section.pop(rule, None)


def as_toml(value: Any) -> Any:
    """Paths, ranges and NumPy's numbers as the values that a TOML file would hold."""
    if too_long(value):
        return value  # The recipe refuses it by the name of its key.
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return [as_toml(part) for part in value]
    if isinstance(value, Mapping):
        return {key: as_toml(part) for key, part in value.items()}
    return os.fspath(value) if isinstance(value, os.PathLike) else value
