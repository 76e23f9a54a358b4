"""From what a user gives `compare` to methods whose agents are loaded and checked."""

import glob
import os
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.loader import RUN_EXPORT, load_agent
from pigpen.agents.tables import game_of, model_of
from pigpen.arena.result_types import FailedRun
from pigpen.arena.results import SWEEP_SUMMARY, read_result, setting_label
from pigpen.core.errors import InputError, brief, plain, whole_number
from pigpen.envs.registry import all_games
from pigpen.envs.spec import GameSpec

MAX_METHODS = 100
MAX_AGENTS = 2000
_MAX_STEPS = 2**53
_MAX_SCORE = 1e100  # The squares of larger ones could overflow.


class Seed(NamedTuple):
    """What one seed of a method has trained.

    A *point* is an agent, or as a float its score.

    Attributes:
        final: Its last point.
        path: The file or run folder of that, if it has one.
        steps: The steps of its checkpoints, if it was given with them. The last is `final`'s.
        earlier: The point at each of the other steps.
    """

    final: Any
    path: Path | None = None
    steps: tuple[int, ...] = ()
    earlier: tuple[Any, ...] = ()

    @property
    def points(self) -> tuple[Any, ...]:
        return (*self.earlier, self.final)

    @property
    def agents(self) -> list[Any]:
        """Everyone who has to be measured."""
        return [point for point in self.points if not isinstance(point, float)]


class Method(NamedTuple):
    """One row of a comparison.

    Attributes:
        name: Its name.
        seeds: One for each of its agents.
        fixed: Whether it is a reference: one agent or score that was not given in a list.
        failed_runs: The runs of its sweep that made no model.
    """

    name: str
    seeds: list[Seed]
    fixed: bool = False
    failed_runs: tuple[FailedRun, ...] = ()


def load_methods(
    given: Any, game_name: str | None, vs: Sequence[Any]
) -> tuple[GameSpec, list[Method]]:
    """The game that the methods play, and the methods with their agents loaded."""
    if not (isinstance(given, Mapping) and given):
        raise InputError(
            "compare takes a dict from each method's name to its agents, as in "
            f'{{"mine": [a, b, c], "ppo": "runs/sweep"}}, not {brief(given)}'
        )
    methods: list[Method] = []
    for name, agents in given.items():
        if not (isinstance(name, str) and name.strip()):
            raise InputError(f"a method's name must be text, not {brief(name)}")
        with blaming(name):
            methods += _methods(name, agents)
    everyone = [agent for method in methods for seed in method.seeds for agent in seed.agents]
    if len(methods) > MAX_METHODS or len(everyone) > MAX_AGENTS:
        raise InputError(
            f"a comparison takes at most {MAX_METHODS} methods and {MAX_AGENTS:,} agents, "
            f"not {len(methods):,} and {len(everyone):,}"
        )
    commonest_name, count = Counter(method.name for method in methods).most_common(1)[0]
    if count > 1:
        raise InputError(f"two methods are called {brief(commonest_name)}")
    game = game_of([*everyone, *vs], game_name)
    return game, [_loaded(method, game) for method in methods]


@contextmanager
def blaming(method: str) -> Iterator[None]:
    """Put the method's name in front of any complaint about its input."""
    try:
        yield
    except InputError as error:
        raise InputError(f"method {brief(method)}: {error}") from error


def _methods(name: str, given: Any) -> Iterator[Method]:
    if (folder := _path(given)) and (folder / SWEEP_SUMMARY).is_file():
        yield from _settings_of_sweep(name, folder)
        return
    # A torch module can be iterable too, but it is callable.
    is_one_agent = isinstance(given, str | Mapping) or callable(given)
    is_list = isinstance(given, Iterable) and not is_one_agent
    parts = list(islice(given, MAX_AGENTS + 1)) if is_list else [given]
    if len(parts) > MAX_AGENTS:
        raise InputError(f"a comparison takes at most {MAX_AGENTS:,} agents")
    agents = [agent for part in parts for agent in _matches(part)]
    if not agents:
        raise InputError("it has no agents; give one for each seed")
    # A pattern that matches one run, and one seed's checkpoints, are methods that lack seeds.
    fixed = not (is_list or _is_pattern(given) or isinstance(given, Mapping))
    yield Method(name, [_seed(agent) for agent in agents], fixed)


def _settings_of_sweep(name: str, folder: Path) -> list[Method]:
    """Each setting of a sweep is a method of its own."""
    summary = read_result(folder / SWEEP_SUMMARY, "sweep")
    methods = []
    try:
        settings = summary["settings"]
        for setting in settings:
            title = f"{name} {setting_label(setting['values'])}" if len(settings) > 1 else name
            seeds, failed_runs = [], []
            for run in setting["runs"]:
                if "folder" in run:
                    seeds.append(Seed(folder / run["folder"], path=folder / run["folder"]))
                else:
                    failed_runs.append(FailedRun(seed=run["seed"], problem=str(run["problem"])))
            methods.append(Method(title, seeds, failed_runs=tuple(failed_runs)))
    except (LookupError, TypeError, AttributeError):
        methods = []
    if not methods:
        raise InputError(f"{folder / SWEEP_SUMMARY} is damaged; run the sweep again")
    return methods


def _matches(given: Any) -> list[Any]:
    """What a pattern such as `runs/mine-*` stands for. Anything else stands for itself."""
    if not _is_pattern(given):
        return [given]
    if found := sorted(glob.glob(os.path.expanduser(given))):  # noqa: PTH111, PTH207
        return found
    raise InputError(f"no file or folder matches {brief(os.fspath(given))}")


def _is_pattern(given: Any) -> bool:
    has_star = isinstance(given, str | os.PathLike) and "*" in os.fspath(given)
    return has_star and not _path(given)


def _seed(given: Any) -> Seed:
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if isinstance(given, Mapping):
        return _with_checkpoints(list(given.items()))
    if isinstance(given, list | tuple):
        return _with_checkpoints(list(given))
    path = _path(given)
    if path and path.is_dir() and not _is_run(path):
        raise InputError(
            f"{path} is not a run; give a finished sweep's folder by itself, or a folder's runs "
            f"as {path / '*'}"
        )
    return Seed(_point(given), path)


def _is_run(folder: Path) -> bool:
    return (folder / RUN_EXPORT).exists() or (folder / "run.json").exists()


def _with_checkpoints(pairs: list[Any]) -> Seed:
    if not (pairs and all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs)):
        raise InputError(
            "a seed is an agent, a score, or a dict from steps to checkpoints or scores, "
            f"not {brief(pairs)}"
        )
    points = {}
    for given_steps, point in pairs:
        steps = _checked_steps(plain(given_steps))
        if steps in points:
            raise InputError(f"a seed has two checkpoints at {steps:,} steps")
        points[steps] = _point(point)
    *earlier, last = (points[steps] for steps in sorted(points))
    return Seed(last, steps=tuple(sorted(points)), earlier=tuple(earlier))


def _point(given: Any) -> Any:
    """A score as a float, and anything else as it is."""
    score = plain(given)
    if not isinstance(score, Real):
        return given
    if not abs(cast(float, score)) <= _MAX_SCORE:
        raise InputError(
            f"a score must be a finite number up to {_MAX_SCORE:g}, not {brief(score)}"
        )
    return float(score)


def _checked_steps(steps: Any) -> int:
    if isinstance(steps, float) and steps.is_integer():  # Such as 1e5.
        steps = int(steps)
    return whole_number("a checkpoint's steps", steps, 0, _MAX_STEPS)


def _loaded(method: Method, game: GameSpec) -> Method:
    def load(given: Any) -> Any:
        return given if isinstance(given, float) else _agent(given, game)

    with blaming(method.name):
        seeds = [
            seed._replace(final=load(seed.final), earlier=tuple(map(load, seed.earlier)))
            for seed in method.seeds
        ]
        if len(seeds) < 2 and not method.fixed:
            raise InputError(_too_few_seeds(method))
        _refuse_repeated_seeds(method.seeds, seeds)
        for given, loaded in zip(method.seeds, seeds, strict=True):
            _refuse_repeated_checkpoints(given, loaded)
    return method._replace(seeds=seeds)


def _too_few_seeds(method: Method) -> str:
    has = "a single seed" if method.seeds else "no finished run"
    if method.failed_runs:
        first = method.failed_runs[0]
        return f"it has {has}, because the others failed; seed {first['seed']}: {first['problem']}"
    return (
        f"it has {has}, which says nothing of how training varies; give an agent for each of two "
        "seeds or more, as a list or as NAME=A,B,C, or one agent by itself as a fixed reference"
    )


def _agent(given: Any, game: GameSpec) -> Agent:
    """Load it for `game`. If it belongs to another game, say so, whatever else went wrong."""
    try:
        return load_agent(given, game.id)
    except InputError:
        own = None
        with suppress(InputError):
            own = load_agent(given)
        if own is None:
            raise
    raise InputError(f"{own.name} plays {own.game.title}, but this comparison is of {game.title}")


def _refuse_repeated_seeds(given: Sequence[Seed], loaded: Sequence[Seed]) -> None:
    """One model that is counted as several seeds would give a false certainty."""
    names: dict[Hashable, str] = {}
    for as_given, seed in zip(given, loaded, strict=True):
        if isinstance(agent := seed.final, float):
            continue
        key = agent.model_hash or _origin(as_given.final)
        if key not in names:
            names[key] = agent.name
        elif agent.model_hash:
            raise InputError(
                f"{names[key]} and {agent.name} are the same model, which cannot be two "
                "seeds; train each run with a seed of its own, as with --seed 1"
            )
        else:
            raise InputError(f"the same agent, {agent.name}, cannot be two seeds")


def _refuse_repeated_checkpoints(given: Seed, loaded: Seed) -> None:
    """One object or file at several steps would draw its last state as a flat curve.

    Copies with equal contents are allowed, because a model need not change between two steps.
    """
    origins = set()
    for as_given, agent in zip(given.agents, loaded.agents, strict=True):
        if _origin(as_given) in origins and not _is_built_in(agent):
            raise InputError(
                f"the same agent, {agent.name}, cannot be two checkpoints; keep a copy at each, "
                "as with copy.deepcopy"
            )
        origins.add(_origin(as_given))


def _origin(given: Any) -> Hashable:
    """The file, name or object from which an agent is loaded."""
    if path := _path(given):
        return (path / RUN_EXPORT if path.is_dir() else path).resolve()
    return given if isinstance(given, str) else id(given)


def _is_built_in(agent: Agent) -> bool:
    name_without_options = model_of(agent).name.partition(":")[0]
    return name_without_options in built_in_cpus(agent.game)


def _path(given: Any) -> Path | None:
    """The file or folder that it names, if there is one."""
    if not (isinstance(given, str | os.PathLike) and os.fspath(given)):
        return None
    if isinstance(given, str) and any(given in built_in_cpus(game) for game in all_games()):
        return None  # The loader, too, prefers a built-in CPU to a file of its name.
    path = os.path.expanduser(given)  # noqa: PTH111
    # Unlike Path.exists, this takes a name that is too long, or holds a NUL, for a plain no.
    return Path(path) if os.path.exists(path) else None  # noqa: PTH110
