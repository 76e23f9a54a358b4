"""Turning whatever names an agent into one."""

import os
import re
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from pigpen.agents import library
from pigpen.agents.agent import Agent
from pigpen.agents.built_in import BuiltIn
from pigpen.agents.catalog import built_in_cpus, games_with_cpu
from pigpen.agents.custom import CustomAgent, guarded, has_methods
from pigpen.agents.libraries import is_from
from pigpen.agents.model_loading import load_model
from pigpen.agents.trust import require_trust, trusting
from pigpen.core.errors import InputError, brief, describe_error, unknown
from pigpen.core.files import read_bytes
from pigpen.core.validation import Settings
from pigpen.envs.registry import all_games, game_names, get_game
from pigpen.envs.spec import GameSpec

RUN_EXPORT = "cpu.onnx"
IMPORT_PATH = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")
# A comma starts the next option only if `name=` follows it, so a path may hold one.
_NEXT_OPTION = re.compile(r",\s*(?=\w+=)")


def load_agent(
    agent: Any, game: str | None = None, seed: int | None = 0, *, trust: bool = False
) -> Agent:
    """Load an agent from its name, its file or your own object.

    Every option of Pigpen that names an agent takes the same things as this function.

    Args:
        agent: One of these:

            - The name of a built-in CPU, or of one that `pigpen agents add` has saved. Options
              follow a built-in name, as in `level:strength=0.6,model=cpu.onnx`.
            - The path of an `.onnx` file, of a finished run, or of a Stable-Baselines3 `.zip`.
            - A Stable-Baselines3 model or a torch module. It plays as its default export would,
              with the weights that it has now.
            - An object with a method `act` or `probabilities`, its class, or a function of one
              observation and one mask.
            - `module:attribute`, which names any of these objects. The current folder is
              searched too.
        game: The game to play, such as `"buta"`. It can be left out for a file, for a
            Stable-Baselines3 model, and for a built-in name that only one game has. `level` plays
            the game of its model, or Buta no Shippo if both games have a model of that name.
        seed: The seed of the moves that `act` and `act_in` draw. `None` takes a random one.
        trust: Whether to load a `.zip`. That is a pickle, and loading it can run any code.

    Returns:
        The `Agent`.

    Raises:
        InputError: Nothing has that name, the file is damaged or needs `trust`, the object is no
            agent, or the agent plays another game.

    Example:
        >>> import pigpen
        >>> pigpen.load_agent("safe")
        <agent 'safe' for Buta no Shippo, memory='table'>
        >>> pigpen.load_agent(lambda observation, mask: mask.argmax(), game="pig").memory
        'seen'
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
    """Load an `.onnx` file, a `.zip` or a run folder, as an agent called `name`."""
    from pigpen.agents.exported import MAX_BYTES, ExportedAgent  # onnxruntime is slow to import.

    if path.is_dir():
        path = path / RUN_EXPORT
        if not path.is_file():
            raise InputError(
                f"the folder {path.parent} holds no {RUN_EXPORT}; "
                "finish its run with 'pigpen train --resume', or export its newest checkpoint "
                "with 'pigpen export'"
            )
    # The name decides, so that a file which claims to be ONNX is never unpickled.
    if path.suffix.lower() == ".zip":
        require_trust(path)  # Asking this early saves the wait for torch.
        return _from_model(name, path, None, seed)
    return ExportedAgent(name, read_bytes(path, MAX_BYTES), seed)


def _from_model(name: str, model: Any, game: GameSpec | None, seed: int | None) -> Agent:
    try:
        return load_model(name, model, game.id if game else None, seed)
    except InputError as error:
        raise InputError(f"{name} cannot be played: {error}") from error


def _from_object(name: str, policy: Any, game: GameSpec | None, seed: int | None) -> Agent:
    if isinstance(policy, type):
        policy = guarded(name, policy)  # A class stands for a new object of it.
    if isinstance(policy, Agent):
        return policy.for_game(game)
    is_model = is_from("stable_baselines3", policy) or is_from("torch.nn", policy)
    if is_model and not has_methods(policy):
        return _from_model(name, policy, game, seed)
    if game is None:
        raise _game_is_needed(name, game_names())
    return CustomAgent(name, game, policy, seed)


def _load_named(given: str | os.PathLike[str], game: GameSpec | None, seed: int | None) -> Agent:
    name = os.fsdecode(given)
    if isinstance(given, str):
        if IMPORT_PATH.fullmatch(name) and not os.path.exists(name):  # noqa: PTH110
            return _from_object(name, import_attribute(name), game, seed)
        cpu, _, options = name.partition(":")
        if cpus_game := _game_with_cpu(cpu.lower(), game or _game_of_model(name)):
            return _make_built_in(cpu.lower(), options, cpus_game, seed)
    path = Path(os.path.expanduser(name))  # noqa: PTH111
    # `Path.exists` would raise for a name that is too long or holds a NUL. This returns False.
    if name and os.path.exists(path):  # noqa: PTH110
        return load_file(path, name, seed)
    saved = library.saved_agents()
    if name in saved:
        return load_file(saved[name], name, seed)
    if path.suffix.lower() in (".onnx", ".zip") or len(path.parts) > 1:
        raise InputError(f"there is no file or folder {brief(name)}")
    games = [game] if game else all_games()
    names = dict.fromkeys([*(cpu for one in games for cpu in built_in_cpus(one)), *saved])
    raise InputError(
        f"{unknown('agent', name, names)}, "
        "or give an .onnx file, a model's .zip, a run folder or module:attribute"
    )


def decider_of_game(agent: Any) -> Any:
    """What says which game `agent` plays: itself, or the model of a CPU that several games have."""
    if not isinstance(agent, str) or IMPORT_PATH.fullmatch(agent):
        return agent
    name, _, options = agent.partition(":")
    cpus = [built_in_cpus(game)[name.lower()] for game in games_with_cpu(name.lower())]
    if len(cpus) < 2 or not cpus[0].agent_options:
        return agent
    settings = _parsed_options(name.lower(), cpus[0], options)
    return decider_of_game(getattr(settings, cpus[0].agent_options[0]))


def _game_of_model(name: str) -> GameSpec | None:
    """The game of a name such as `level:model=cpu.onnx`, or `None` for any other kind of name.

    A model that several games have, such as `champion`, stands for that of the first game.
    """
    model = decider_of_game(name)
    if model == name:
        return None
    games = games_with_cpu(model.lower())
    return games[0] if games else load_agent(model).game


def _game_with_cpu(name: str, wanted: GameSpec | None) -> GameSpec | None:
    """The game whose built-in CPU has that name, or `None` if no such CPU is meant."""
    if wanted is not None:
        return wanted if name in built_in_cpus(wanted) else None
    games = games_with_cpu(name)
    if len(games) > 1:
        raise _game_is_needed(name, [game.name for game in games])
    return games[0] if games else None


def _make_built_in(name: str, options: str, game: GameSpec, seed: int | None) -> Agent:
    cpu = built_in_cpus(game)[name]
    if cpu.options is None:
        if options:
            raise InputError(f"{name} takes no options, but was given {brief(options)}")
        return cpu.make(name, game, seed)
    settings = _parsed_options(name, cpu, options)
    agents = [load_agent(getattr(settings, option), game.id) for option in cpu.agent_options]
    return cpu.make(f"{name}:{options}" if options else name, game, seed, settings, *agents)


def _parsed_options(name: str, cpu: BuiltIn, options: str) -> Settings:
    pairs = [part.partition("=") for part in _NEXT_OPTION.split(options) if part]
    try:
        if not all(equals for _, equals, _ in pairs):
            raise InputError(f"write options as NAME=VALUE,NAME=VALUE, not {brief(options)}")
        given = {key.strip().lower(): value for key, _, value in pairs}
        return (cpu.options or Settings).parse(given)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def import_attribute(name: str) -> Any:
    """The object that `module:attribute` names."""
    module, _, attribute = name.partition(":")
    # A console script, unlike `python -m`, does not look in the current folder by itself.
    if "" not in sys.path and (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        return reduce(getattr, attribute.split("."), import_module(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {name}: {describe_error(error)}") from error


def _game_is_needed(name: str, choices: list[str]) -> InputError:
    return InputError(f"say which game {name} is to play: {' or '.join(choices)}")
