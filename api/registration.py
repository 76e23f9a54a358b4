"""Making a game known to Pigpen, PettingZoo and Gymnasium, without loading its code."""

import re

import gymnasium
import pettingzoo

from pigpen.core.errors import InputError, brief
from pigpen.envs.registry import Part, Registration, add_game
from pigpen.envs.spec import NAMESPACE

_GAME_ID = re.compile(r"[a-z][a-z0-9_-]*-v(0|[1-9][0-9]*)")
_PATH = re.compile(r"\w+(\.\w+)*(:\w+(\.\w+)*)?")


def register(
    game_id: str,
    entry_point: str,
    *,
    parallel: bool = False,
    rules: str | None = None,
    cpus: str | None = None,
    suites: str | None = None,
    critic: str | None = None,
    algorithms: str | None = None,
    regret: str | None = None,
    solver: str | None = None,
    best_response: str | None = None,
    levels: str | None = None,
    patience: str | None = None,
    text: str | None = None,
    terminal: str | None = None,
    browser: str | None = None,
    web_module: str | None = None,
    commands: str | None = None,
) -> None:
    """Add a game to Pigpen, and to the registries of PettingZoo and Gymnasium.

    Each part of the game is named as `module` or `module:attribute`, and is imported only when it
    is first needed. Every part but the spec is optional. To have a game in every process and
    command, call this from a module that your package names in the entry point group
    `pigpen.games`.

    Args:
        game_id: The spec's name and version, such as `nim-v0`. The name has lower-case letters,
            digits, `_` and `-`. The environments get the id `pigpen/nim-v0`.
        entry_point: The game's `GameSpec`.
        parallel: Whether to offer PettingZoo's parallel interface too, for a game in which
            several seats act at once.
        rules: The spec's `Rules` class, where it can be imported without the kernels. Commands
            then list the game's flags without waiting for Numba.
        cpus: A dict from names to `BuiltIn` CPUs. Every game has `random` as well.
        suites: A sequence of the game's benchmark suites.
        critic: A module that shapes what the central critic of `mappo` is given.
        algorithms: The training algorithms that serve this game alone.
        regret: A module that measures exact regret during training.
        solver: A module that serves `pigpen.solve`. Without it that function refuses the game.
        best_response: A module that works out exact best responses, for `pigpen.exploitability`.
        levels: The levels of the front ends, from the weakest up. Three are called easy, normal
            and hard.
        patience: A class that makes the CPUs of the front ends end a game that has stopped moving
            on.
        text: A module that tells the game to language models. Without it the encoding "text" and
            `pigpen.text_agent` refuse the game.
        terminal: A module that shows the game in the terminal, in place of the plain display.
        browser: A module that serves the game to the browser. Without it the browser refuses it.
        web_module: A module for `pigpen export --web`. Without it that command refuses the game.
        commands: A dict from names to Typer functions, which become commands of `pigpen`.

    Raises:
        InputError: The id or a path is malformed, or another game already has that name.

    Example:
        >>> from pigpen.registration import register
        >>> register("Nim", "my_games.nim.spec:NIM")
        Traceback (most recent call last):
        pigpen.core.errors.InputError: a game's id must look like 'nim-v0', not 'Nim'
    """
    if not isinstance(game_id, str) or not _GAME_ID.fullmatch(game_id):
        raise InputError(f"a game's id must look like 'nim-v0', not {brief(game_id)}")
    paths = {
        "rules": rules,
        "cpus": cpus,
        "suites": suites,
        "critic": critic,
        "algorithms": algorithms,
        "regret": regret,
        "solver": solver,
        "best_response": best_response,
        "levels": levels,
        "patience": patience,
        "text": text,
        "terminal": terminal,
        "browser": browser,
        "web_module": web_module,
        "commands": commands,
    }
    parts = {name: _part(name, path) for name, path in paths.items() if path is not None}
    add_game(Registration(id=game_id, spec=_part("entry_point", entry_point), **parts))
    _register_environments(game_id, parallel)


def _part(name: str, path: object) -> Part:
    if not isinstance(path, str) or not _PATH.fullmatch(path):
        raise InputError(f"{name} must be a string such as 'module:attribute', not {brief(path)}")
    return Part(path)


def _register_environments(game_id: str, parallel: bool) -> None:
    env_id, kwargs = NAMESPACE + game_id, {"game": game_id}
    pettingzoo.register("aec", env_id, "pigpen.envs.factories:make_aec", kwargs=kwargs)
    if parallel:
        pettingzoo.register(
            "parallel", env_id, "pigpen.envs.factories:make_parallel", kwargs=kwargs
        )
    gymnasium.register(
        env_id,
        entry_point="pigpen.agents.opponents:GymnasiumEnv",
        vector_entry_point="pigpen.agents.opponents:make_gymnasium_vector",
        kwargs=kwargs,
    )
