"""The registered games. A game's code is loaded only when it is first asked for."""

import copyreg
import logging
from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any

from pigpen.core.errors import InputError, brief, describe_error, unknown
from pigpen.envs.spec import NAMESPACE, GameSpec


@dataclass(frozen=True)
class Part:
    """Where one part of a game is defined, as `module` or `module:attribute`."""

    path: str

    def load(self) -> Any:
        """Import the part. If that fails, an `InputError` names the path and the cause."""
        try:
            return resolve_name(self.path)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot load {self.path}: {describe_error(error)}") from error

    def load_or_warn(self, kind: type = object) -> Any | None:
        """`load`, for code that goes through every game, which one broken game must not stop.

        A part that cannot be imported, or is not of that `kind`, gives a warning and `None`.
        """
        try:
            part = self.load()
            if not isinstance(part, kind):
                raise InputError(f"{self.path} must be a {kind.__name__}, not {brief(part)}")
        except InputError as error:
            warn_once(f"Pigpen leaves out a part of a game: {error}")
            return None
        return part


@dataclass(frozen=True, kw_only=True)
class Registration:
    """All that shared code knows of a game. `pigpen.registration.register` describes the parts."""

    id: str
    spec: Part
    rules: Part | None = None
    cpus: Part | None = None
    suites: Part | None = None
    critic: Part | None = None
    algorithms: Part | None = None
    regret: Part | None = None
    solver: Part | None = None
    best_response: Part | None = None
    levels: Part | None = None
    patience: Part | None = None
    text: Part | None = None
    terminal: Part | None = None
    browser: Part | None = None
    web_module: Part | None = None
    commands: Part | None = None

    @property
    def name(self) -> str:
        """The id without its version."""
        return self.id.rpartition("-v")[0]

    @property
    def built_in(self) -> bool:
        """Whether the game comes with Pigpen."""
        return self.spec.path.startswith("pigpen.")


# By name, in the order of registration. Pigpen's own games come first.
_GAMES: dict[str, Registration] = {}


def add_game(registration: Registration) -> None:
    """Add a game. Registering the same spec again, as a notebook does, renews its parts."""
    known = _GAMES.get(registration.name)
    if known is not None and (known.id, known.spec) != (registration.id, registration.spec):
        raise InputError(
            f"cannot register {registration.id} from {registration.spec.path}: the name "
            f"{known.name!r} is taken by {known.id} from {known.spec.path}"
        )
    _GAMES[registration.name] = registration


def registrations() -> list[Registration]:
    return list(_GAMES.values())


def registration_of(game: GameSpec) -> Registration:
    if game.name not in _GAMES:
        raise InputError(f"{game.id} is not registered; call pigpen.registration.register first")
    return _GAMES[game.name]


def required_part(part: Part | None, refusal: str) -> Any:
    """Load a part that a game may lack. If it does, raise `InputError` with that message."""
    if part is None:
        raise InputError(refusal)
    return part.load()


def game_ids() -> list[str]:
    return [registration.id for registration in _GAMES.values()]


def game_names() -> list[str]:
    return list(_GAMES)


def all_games() -> list[GameSpec]:
    """The spec of every game. One that cannot be loaded is left out, with a warning."""
    games = []
    for name in game_names():
        try:
            games.append(get_game(name))
        except InputError as error:
            warn_once(f"Pigpen leaves out the game {name!r}: {error}")
    return games


def get_game(name: str) -> GameSpec:
    """The spec of "buta", "buta-v1" or "pigpen/buta-v1". Each game has one version."""
    registration = find_registration(name)
    spec = registration.spec.load()
    if not isinstance(spec, GameSpec) or spec.id != registration.id:
        raise InputError(
            f"{registration.spec.path} must be the GameSpec of {registration.id}, not {brief(spec)}"
        )
    return spec


def find_registration(name: str) -> Registration:
    """The registration of a game that is named as for `get_game`. Nothing is loaded."""
    given = name.lower().removeprefix(NAMESPACE) if isinstance(name, str) else ""
    if given in _GAMES:
        return _GAMES[given]
    bare, _, version = given.rpartition("-v")
    if bare not in _GAMES or not version.isdecimal():
        raise InputError(unknown("game", name, [*game_names(), *game_ids()]))
    registration = _GAMES[bare]
    if given != registration.id:
        advice = ", and see CHANGELOG.md" if registration.built_in else ""
        raise InputError(f"this Pigpen has no {given}; use {registration.id!r}{advice}")
    return registration


def stored_game(env_id: object) -> GameSpec:
    """The spec that a file names. A newer Pigpen, or one with more games, may have written it."""
    known = [NAMESPACE + game_id for game_id in game_ids()]
    if env_id not in known:
        raise InputError(
            f"it was made for environment {brief(env_id)}, and this Pigpen has {', '.join(known)}"
        )
    return get_game(str(env_id))


@cache
def warn_once(message: str) -> None:
    """Log what is wrong with an installed game, however often the fault is met."""
    logging.getLogger("pigpen").warning(message)


def _pickle(spec: GameSpec) -> tuple[Any, ...]:
    registration = registration_of(spec)
    parts = {name: part.path for name, part in vars(registration).items() if isinstance(part, Part)}
    return _unpickle, (registration.id, parts.pop("spec"), parts)


def _unpickle(game_id: str, entry_point: str, parts: dict[str, str] | None = None) -> GameSpec:
    """Saved Stable-Baselines3 models call this by its name, some of them without `parts`."""
    if game_id not in game_ids():  # A worker process lacks the games that a script registered.
        named = {name: Part(path) for name, path in (parts or {}).items()}
        add_game(Registration(id=game_id, spec=Part(entry_point), **named))
    return get_game(game_id)


copyreg.pickle(GameSpec, _pickle)
