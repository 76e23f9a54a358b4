"""Turning whatever names an agent into one."""

import os
import re
import sys
from collections.abc import Callable
from functools import reduce
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pigpen.agents import library
from pigpen.agents.agent import Agent
from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.custom import CustomAgent, guarded, has_methods, is_from
from pigpen.agents.trust import require_trust, trusting
from pigpen.core.errors import InputError, brief, unknown
from pigpen.core.files import read_bytes
from pigpen.envs.registry import game_names, get_game
from pigpen.envs.spec import GameSpec

RUN_EXPORT = "cpu.onnx"
IMPORT_PATH = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")
# A comma starts the next option only if `name=` follows it, so a path may hold one.
_NEXT_OPTION = re.compile(r",\s*(?=\w+=)")


def load_agent(
    agent: Any, game: str | None = None, seed: int | None = 0, *, trust: bool = False
) -> Agent:
    """Load a built-in or saved CPU by name, an `.onnx` file, a run folder, or `module:attribute`.

    A built-in CPU's options follow its name, as in `search:simulations=200,model=cpu.onnx`.
    A policy object, a function, a torch module and a Stable-Baselines3 model are accepted too. The
    model's `.zip` is a pickle and can run any code, so it needs `trust`. `game` can be left out
    where the agent says which it plays. `seed` drives `act`.
    """
    wanted = None if game is None else get_game(game)
    with trusting(trust):
        if isinstance(agent, str | os.PathLike):
            loaded = _load_named(agent, wanted, seed)
        else:
            name = getattr(agent, "name", None) or getattr(agent, "__name__", type(agent).__name__)
            loaded = _from_object(str(name), agent, wanted, seed)
    if wanted is not None and wanted.name != loaded.game.name:
        raise InputError(
            f"{loaded.name} plays {loaded.game.title} (game {loaded.game.name!r}), "
            f"not {wanted.title}"
        )
    return loaded


def load_file(path: Path, name: str, seed: int | None = 0) -> Agent:
    from pigpen.agents.exported import MAX_BYTES, ExportedAgent  # onnxruntime is slow to import.

    if path.is_dir():
        path = path / RUN_EXPORT
        if not path.is_file():
            raise InputError(
                f"the folder {path.parent} holds no {RUN_EXPORT}; "
                "finish its run with 'pigpen train --resume', or use 'pigpen export'"
            )
    # The name decides, so that a file which claims to be ONNX is never unpickled.
    if path.suffix.lower() == ".zip":
        require_trust(path)  # Asking this early saves the wait for torch.
        return _from_model(name, path, None, seed)
    return ExportedAgent(name, read_bytes(path, MAX_BYTES), seed)


def _from_model(name: str, model: Any, game: GameSpec | None, seed: int | None) -> Agent:
    """Only `pigpen.train` may import torch, so its class is found by name when it is needed."""
    make: Callable[..., Agent] = resolve_name("pigpen.train.exporting.model_agent:ModelAgent.of")
    try:
        return make(name, model, game.id if game else None, seed)
    except InputError as error:
        raise InputError(f"{name} cannot be played: {error}") from error


def _from_object(name: str, policy: Any, game: GameSpec | None, seed: int | None) -> Agent:
    if isinstance(policy, type):
        policy = guarded(name, policy)
    if isinstance(policy, Agent):
        return policy.separate()
    is_model = is_from("stable_baselines3", policy) or is_from("torch.nn", policy)
    if is_model and not has_methods(policy):
        return _from_model(name, policy, game, seed)
    return CustomAgent(name, _required(game, name), policy, seed)


def _load_named(given: str | os.PathLike[str], game: GameSpec | None, seed: int | None) -> Agent:
    name = os.fsdecode(given)
    games = [game] if game else [get_game(known) for known in game_names()]
    if isinstance(given, str):
        if IMPORT_PATH.fullmatch(name) and not os.path.exists(name):  # noqa: PTH110
            return _from_object(name, import_attribute(name), game, seed)
        cpu, _, options = name.partition(":")
        if owners := [one for one in games if cpu.lower() in built_in_cpus(one)]:
            owner = owners[0] if len(owners) == 1 else _required(None, name)
            return _make_built_in(cpu.lower(), options, owner, seed)
    path = Path(os.path.expanduser(name))  # noqa: PTH111
    # Unlike Path.exists, this takes a name that is too long, or holds a NUL, for a plain no.
    if name and os.path.exists(path):  # noqa: PTH110
        return load_file(path, name, seed)
    saved = library.saved_agents()
    if name in saved:
        return load_file(saved[name], name, seed)
    if path.suffix.lower() in (".onnx", ".zip") or len(path.parts) > 1:
        raise InputError(f"there is no file or folder {brief(name)}")
    names = dict.fromkeys([*(cpu for one in games for cpu in built_in_cpus(one)), *saved])
    raise InputError(
        f"{unknown('agent', name, names)}, "
        "or give an .onnx file, a model's .zip, a run folder or module:attribute"
    )


def _make_built_in(name: str, options: str, game: GameSpec, seed: int | None) -> Agent:
    cpu = built_in_cpus(game)[name]
    if cpu.options is None:
        if options:
            raise InputError(f"{name} takes no options, but was given {brief(options)}")
        return cpu.make(name, game, seed)
    pairs = [part.partition("=") for part in _NEXT_OPTION.split(options) if part]
    try:
        if not all(equals for _, equals, _ in pairs):
            raise InputError(f"write options as NAME=VALUE,NAME=VALUE, not {brief(options)}")
        settings = cpu.options.parse({key.strip().lower(): value for key, _, value in pairs})
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    agents = [load_agent(getattr(settings, option), game.id) for option in cpu.agent_options]
    return cpu.make(f"{name}:{options}" if options else name, game, seed, settings, *agents)


def import_attribute(name: str) -> Any:
    module, _, attribute = name.partition(":")
    # A console script, unlike `python -m`, does not look in the current folder by itself.
    if "" not in sys.path and (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        return reduce(getattr, attribute.split("."), import_module(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {name}: {brief(error)}") from error


def _required(game: GameSpec | None, name: object) -> GameSpec:
    if game is None:
        raise InputError(f"say which game {name} is to play: {' or '.join(game_names())}")
    return game
