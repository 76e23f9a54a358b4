"""Finding a game's spec by its id. A game's code is loaded only when it is first asked for."""

import copyreg
from pkgutil import resolve_name
from typing import Any

from pigpen.core.errors import InputError, brief, unknown
from pigpen.envs.spec import NAMESPACE, GameSpec

_ENTRY_POINTS: dict[str, str] = {}


def add_game(game_id: str, entry_point: str) -> None:
    """`game_id` is like "buta-v1", and `entry_point` names its spec as `module:attribute`."""
    _ENTRY_POINTS[game_id] = entry_point


def game_ids() -> list[str]:
    return list(_ENTRY_POINTS)


def game_names() -> list[str]:
    return [game_id.rpartition("-v")[0] for game_id in _ENTRY_POINTS]


def get_game(name: str) -> GameSpec:
    """The spec of "buta", "buta-v1" or "pigpen/buta-v1". Each game has one version."""
    given = name.lower().removeprefix(NAMESPACE) if isinstance(name, str) else ""
    ids = dict(zip(game_names(), game_ids(), strict=True))
    bare, _, version = given.rpartition("-v")
    if bare in ids and version.isdecimal() and given != ids[bare]:
        raise InputError(f"this Pigpen has no {given}; use {ids[bare]!r}, and see CHANGELOG.md")
    if (entry_point := _ENTRY_POINTS.get(ids.get(given, given))) is None:
        raise InputError(unknown("game", name, [*ids, *ids.values()]))
    spec: GameSpec = resolve_name(entry_point)
    return spec


def stored_game(env_id: object) -> GameSpec:
    """The spec that a file names, which a newer Pigpen may have written."""
    known = [NAMESPACE + game_id for game_id in _ENTRY_POINTS]
    if env_id not in known:
        raise InputError(
            f"it was made for environment {brief(env_id)}, and this Pigpen has {', '.join(known)}"
        )
    return get_game(str(env_id))


def _unpickle(game_id: str, entry_point: str) -> GameSpec:
    add_game(game_id, entry_point)  # A worker process has only the built-in games so far.
    return get_game(game_id)


def _pickle(spec: GameSpec) -> tuple[Any, ...]:
    return _unpickle, (spec.id, _ENTRY_POINTS[spec.id])


copyreg.pickle(GameSpec, _pickle)
