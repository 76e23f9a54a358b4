"""The registered games. A game's code is loaded only when it is first asked for."""

import copyreg
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from pigpen.core.errors import InputError, brief, unknown
from pigpen.envs.spec import NAMESPACE, GameSpec


@dataclass(frozen=True)
class Part:
    """Where one part of a game is defined, as `module` or `module:attribute`."""

    path: str

    def load(self) -> Any:
        return resolve_name(self.path)


@dataclass(frozen=True, kw_only=True)
class Registration:
    """All that shared code knows of a game. `pigpen.registration.register` describes the parts."""

    id: str
    spec: Part
    cpus: Part | None = None
    suites: Part | None = None
    critic: Part | None = None
    algorithms: Part | None = None
    regret: Part | None = None
    levels: Part | None = None
    terminal: Part | None = None
    browser: Part | None = None
    web_module: Part | None = None
    commands: Part | None = None


_GAMES: dict[str, Registration] = {}


def add_game(registration: Registration) -> None:
    _GAMES[registration.id] = registration


def registrations() -> list[Registration]:
    return list(_GAMES.values())


def registration_of(game: GameSpec) -> Registration:
    return _GAMES[game.id]


def game_ids() -> list[str]:
    return list(_GAMES)


def game_names() -> list[str]:
    return [game_id.rpartition("-v")[0] for game_id in _GAMES]


def get_game(name: str) -> GameSpec:
    """The spec of "buta", "buta-v1" or "pigpen/buta-v1". Each game has one version."""
    given = name.lower().removeprefix(NAMESPACE) if isinstance(name, str) else ""
    ids = dict(zip(game_names(), game_ids(), strict=True))
    bare, _, version = given.rpartition("-v")
    if bare in ids and version.isdecimal() and given != ids[bare]:
        raise InputError(f"this Pigpen has no {given}; use {ids[bare]!r}, and see CHANGELOG.md")
    if (registration := _GAMES.get(ids.get(given, given))) is None:
        raise InputError(unknown("game", name, [*ids, *ids.values()]))
    spec: GameSpec = registration.spec.load()
    return spec


def stored_game(env_id: object) -> GameSpec:
    """The spec that a file names, which a newer Pigpen may have written."""
    known = [NAMESPACE + game_id for game_id in _GAMES]
    if env_id not in known:
        raise InputError(
            f"it was made for environment {brief(env_id)}, and this Pigpen has {', '.join(known)}"
        )
    return get_game(str(env_id))


def _unpickle(registration: Registration) -> GameSpec:
    add_game(registration)  # A worker process does not know the games that a script registered.
    return get_game(registration.id)


def _pickle(spec: GameSpec) -> tuple[Any, ...]:
    return _unpickle, (registration_of(spec),)


copyreg.pickle(GameSpec, _pickle)
