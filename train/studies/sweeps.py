"""Training and measuring a recipe over a grid of settings and seeds."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from pigpen.agents.loader import RUN_EXPORT, load_agent
from pigpen.agents.opponents import load_opponents
from pigpen.agents.trust import trusting
from pigpen.arena.bench import as_list
from pigpen.arena.entrants import CUSTOM, Entrant
from pigpen.arena.results import distinct_names
from pigpen.arena.stats.sizing import first_deals
from pigpen.core.errors import plain
from pigpen.core.files import PathLike
from pigpen.envs.registry import get_game
from pigpen.jobs.cache import digest
from pigpen.jobs.runner import Failure, Job, run_jobs
from pigpen.train.algos.recipe import Recipe
from pigpen.train.dotted_keys import as_toml
from pigpen.train.runs.default_folders import RUNS
from pigpen.train.runs.folder import RunFolder
from pigpen.train.runs.script_code import import_paths, pack_script_code
from pigpen.train.runs.start_from import teacher_named
from pigpen.train.runs.starting import checked_opponents
from pigpen.train.studies.result_types import SweepResult, SweepRun
from pigpen.train.studies.sweep_grid import Grid, settings_of
from pigpen.train.studies.sweep_jobs import (
    TRAINED,
    Start,
    measure_one,
    pack_run,
    train_one,
    unpack_run,
)
from pigpen.train.studies.sweep_summary import refuse_others_files, save_summary, sum_up_setting

_LONGEST_NAME = 60


def sweep(
    recipe: PathLike,
    grid: Grid | None = None,
    *,
    changes: Mapping[str, Any] | None = None,
    seeds: int = 3,
    out: PathLike | None = None,
    vs: Any = None,
    games: int = 10_000,
    workers: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    trust: bool = False,
    progress: bool = False,
) -> SweepResult:
    """Train and measure a recipe at each point of a grid, as `pigpen sweep` does.

    The same call goes on from the finished jobs in `out`, and trains only what is new or changed.

    Args:
        recipe: The name of a built-in recipe, or a TOML file.
        grid: A list of values for each dotted recipe key that varies. Every combination is a
            setting. Without a grid, the recipe is the one setting.
        changes: One value for each dotted recipe key that all runs change.
        seeds: How many runs each setting gets. Their seeds count up from the recipe's. A sweep has
            at most 1,000 runs.
        out: The sweep's folder, by default `runs/RECIPE-sweep`.
        vs: The agent that measures each run, or a list with one for each other seat. By default it
            is the game's usual opponent.
        games: How many games measure each run, at its recipe's first table.
        workers: How many local processes to use. By default there is one for each core.
        scheduler: The address of a Dask scheduler, whose workers are used instead.
        resume: Whether to reuse also the finished jobs that ran your own code, which Pigpen cannot
            check for changes.
        trust: Whether a Stable-Baselines3 `.zip` among the agents may run its code.
        progress: Whether to show progress on stderr.

    Returns:
        The summary. A run that failed has a `problem` in place of its figures, and is left out of
        its setting's means.

    Raises:
        InputError: If a setting is faulty, an agent cannot be loaded, or the summary would replace
            a file that no sweep made. All of this is checked before the first run.

    Example:
        >>> import pigpen.train
        >>> changes = {"steps": 512, "ppo.n_envs": 32, "network.kind": "mlp"}
        >>> grid = {"ppo.learning_rate": [0.001, 0.01]}
        >>> summary = pigpen.train.sweep(
        ...     "buta-duel", grid, changes=changes, seeds=1, games=2, workers=1
        ... )
        >>> [setting["values"] for setting in summary["settings"]]
        [{'ppo.learning_rate': 0.001}, {'ppo.learning_rate': 0.01}]
    """
    changes, games = changes or {}, plain(games)
    folder = default_folder(recipe) if out is None else Path(out)
    settings = settings_of(recipe, changes, grid or {}, seeds)
    first_deals(games, None, 1)  # A bad number of games is refused before any training.
    refuse_others_files(folder)
    with trusting(trust):
        planner = _Planner(changes, as_list(vs))
        runs_by_setting = [
            [planner.plan(setting.values, one) for one in setting.recipes] for setting in settings
        ]

    run_all = partial(
        run_jobs,
        folder=folder / "jobs",
        workers=workers,
        scheduler=scheduler,
        resume=resume,
        progress=progress,
    )
    training = [(run, run.training) for runs in runs_by_setting for run in runs]
    measuring = []
    for run, files in _successes(run_all, training):
        run.result["folder"] = run.folder_name(files[RUN_EXPORT])
        unpack_run(files, folder / run.result["folder"])
        measuring.append((run, run.measuring(files[RUN_EXPORT], games)))
    for run, figures in _successes(run_all, measuring):
        run.result.update(figures)
        # The job knew the run's CPU only by a stand-in name.
        names = figures["untrained"]
        run.result["untrained"] = [run.result["folder"] if one == TRAINED else one for one in names]

    summed_up = [
        sum_up_setting(runs[0].values, runs[0].recipe, runs[0].vs, [run.result for run in runs])
        for runs in runs_by_setting
    ]
    refuse_others_files(folder)  # Hours may have passed since the first check.
    return save_summary(summed_up, folder)


def default_folder(recipe: PathLike) -> Path:
    return RUNS / f"{Path(recipe).stem}-sweep"


@dataclass
class _Run:
    """A planned run, whose `result` fills up as its jobs finish."""

    values: dict[str, Any]
    recipe: Recipe
    training: Job
    vs: list[Entrant]
    result: SweepRun

    def folder_name(self, model: bytes) -> str:
        """The digest keeps apart runs whose names agree, such as those of an edited recipe."""
        words = [f"{key.rpartition('.')[2]}-{value}" for key, value in self.values.items()]
        name = re.sub(r"[^\w.-]+", "", "_".join(words))[:_LONGEST_NAME]
        suffix = digest([self.training.key, digest(model)])[:8]
        return f"{name}_seed-{self.recipe.seed}_{suffix}".lstrip("_.-")

    def measuring(self, model: bytes, games: int) -> Job:
        table, opponents = self.recipe.tables()[0], [one.identity for one in self.vs]
        key = ["measure", digest(model), self.recipe.game, table.model_dump(), opponents, games]
        runs_user_code = any(one.kind == CUSTOM for one in self.vs)
        return Job(key, measure_one, (model, table, self.vs, games), runs_user_code)


class _Planner:
    """Loads everything that the runs name, once each, so that mistakes show before any training."""

    def __init__(self, changes: Mapping[str, Any], vs: Sequence[Any]) -> None:
        self._changes, self._vs = changes, vs
        self._named_entrant = cache(_entrant)
        self._start = cache(_start)
        self._script_code = cache(pack_script_code)

    def plan(self, values: dict[str, Any], recipe: Recipe) -> _Run:
        vs = self._measuring_opponents(recipe)
        opponents = [self._named_entrant(name, recipe.game) for name in _opponent_names(recipe)]
        checked_opponents(recipe)
        start = self._start(recipe.start_from, recipe.game) if recipe.start_from else None
        inputs = [*(opponent.identity for opponent in opponents), *_digests(start)]
        changes = as_toml({**self._changes, **values, "seed": recipe.seed})
        user_code = import_paths(recipe.plain())
        job = Job(
            key=["train", recipe.plain(), inputs],
            function=train_one,
            arguments=(recipe, changes, opponents, start, self._script_code(user_code)),
            runs_user_code=bool(user_code),
        )
        return _Run(values, recipe, job, vs, SweepRun(seed=recipe.seed))

    def _measuring_opponents(self, recipe: Recipe) -> list[Entrant]:
        game = get_game(recipe.game)
        given = self._vs or [game.default_opponent]
        # Only a name is sure to be hashable, as the cache needs.
        entrants = [
            self._named_entrant(one, game.id) if isinstance(one, str) else _entrant(one, game.id)
            for one in given
        ]
        names = distinct_names(given, [one.name for one in entrants])
        entrants = [replace(one, name=name) for one, name in zip(entrants, names, strict=True)]
        # This refuses a list that does not fit the table's seats.
        load_opponents([one.load() for one in entrants], game, recipe.tables()[0].players)
        return entrants


def _entrant(given: Any, game: str) -> Entrant:
    return Entrant.of(given, load_agent(given, game))


def _opponent_names(recipe: Recipe) -> list[str]:
    return [*recipe.opponent_names(), *recipe.evaluation_opponent_names()]


def _start(name: str, game: str) -> Start:
    run = RunFolder(Path(name).expanduser())
    if not run.exists:
        return Entrant.of(name, teacher_named(name, game))
    run.checkpoint()  # This raises if the run has no weights to give.
    return pack_run(run)


def _digests(start: Start) -> list[str]:
    """What tells a job's key that the files of its `start_from` have changed."""
    if start is None:
        return []
    contents = [start.content] if isinstance(start, Entrant) else start.values()
    return [digest(content) for content in contents]


def _successes(
    run_all: Callable[[list[Job]], Iterator[tuple[int, Any]]], work: Sequence[tuple[_Run, Job]]
) -> Iterator[tuple[_Run, Any]]:
    """Yield the runs whose job succeeds, with its result. The others get a `problem`."""
    for index, result in run_all([job for _, job in work]):
        run, _ = work[index]
        if isinstance(result, Failure):
            culprit = f"agent {result.agent!r} " if result.agent else ""
            run.result["problem"] = culprit + result.problem
        else:
            yield run, result
