"""Training a recipe over a grid of settings and seeds, and summing up across the seeds."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any

from pigpen.agents.loader import RUN_EXPORT
from pigpen.agents.opponents import load_opponents
from pigpen.arena.entrants import Entrant
from pigpen.arena.report.wording import csv_text
from pigpen.arena.stats.intervals import mean_interval
from pigpen.arena.stats.sizing import first_deals
from pigpen.core.files import write_atomically
from pigpen.core.version import __version__
from pigpen.envs.registry import get_game
from pigpen.jobs.cache import digest
from pigpen.jobs.runner import Failure, Job, run_jobs
from pigpen.train.recipe import Recipe
from pigpen.train.run_folder import RunFolder
from pigpen.train.sweep_grid import Setting
from pigpen.train.sweep_jobs import Files, measure_one, pack_run, train_one, unpack_run

FORMAT = 1

Result = dict[str, Any]
_LONGEST_NAME = 60


@dataclass
class _Run:
    values: dict[str, Any]
    recipe: Recipe
    training: Job
    vs: list[Entrant]
    result: Result = field(default_factory=dict)

    @property
    def folder(self) -> str:
        """The digest keeps apart runs whose names agree, such as those of an edited recipe."""
        words = [f"{key.rpartition('.')[2]}-{value}" for key, value in self.values.items()]
        name = re.sub(r"[^\w.-]+", "", "_".join(words))[:_LONGEST_NAME]
        return f"{name}_seed-{self.recipe.seed}_{digest(self.training.key)[:8]}".lstrip("_.-")

    def measuring(self, model: bytes, games: int) -> Job:
        rules = self.recipe.tables()[0].model_dump()
        opponents = [one.identity for one in self.vs]
        key = ["measure", __version__, digest(model), rules, opponents, games]
        return Job(key, measure_one, (model, rules, self.vs, games))


def sweep(
    settings: Sequence[Setting],
    out: Path,
    changes: Mapping[str, Any],
    vs: Sequence[str],
    games: int,
    **where: Any,
) -> Result:
    """Train and measure what `out` does not hold yet. `where` are the options of `run_jobs`."""
    first_deals(games, None, 1)
    entrant, start = cache(Entrant.of), cache(_start_files)
    groups = [
        [_plan(setting.values, recipe, changes, vs, entrant, start) for recipe in setting.recipes]
        for setting in settings
    ]
    runs, results_of = [run for group in groups for run in group], partial(_do, out, where)
    measuring = []
    for run, files in results_of([(run, run.training) for run in runs]):
        unpack_run(files, out / run.folder)
        run.result["folder"] = run.folder
        measuring.append((run, run.measuring(files[RUN_EXPORT], games)))
    for run, figures in results_of(measuring):
        run.result |= figures
    summary = {
        "format": FORMAT,
        "kind": "sweep",
        "pigpen": __version__,
        "settings": [_sum_up(group) for group in groups],
    }
    write_atomically(out / "summary.json", json.dumps(summary, indent=2) + "\n")
    write_atomically(out / "summary.csv", csv_text(_rows(summary["settings"])))
    return summary


def _plan(
    values: dict[str, Any],
    recipe: Recipe,
    changes: Mapping[str, Any],
    vs: Sequence[str],
    entrant: Callable[..., Entrant],
    start: Callable[[str], Files],
) -> _Run:
    """Everything that the run names is loaded here, so that a slip shows before any training."""
    game = get_game(recipe.game)
    vs = vs or [game.default_opponent]
    judges = [entrant(name, game) for name in vs]
    load_opponents([one.load() for one in judges], game, recipe.tables()[0].players)
    opponents = [entrant(name, game) for name in recipe.opponents]
    files = start(recipe.start_from) if recipe.start_from else {}
    inputs = [*(one.identity for one in opponents), *map(digest, files.values())]
    key = ["train", __version__, recipe.plain(), inputs]
    noted = {**changes, **values, "seed": recipe.seed}
    return _Run(values, recipe, Job(key, train_one, (recipe, noted, opponents, files)), judges)


def _start_files(folder: str) -> Files:
    run = RunFolder(folder)
    run.recipe(), run.weights()
    return pack_run(run)


def _do(
    out: Path, where: dict[str, Any], work: Sequence[tuple[_Run, Job]]
) -> Iterator[tuple[_Run, Any]]:
    """Yield the runs whose job succeeds, with its result. The others get a `problem`."""
    for index, result in run_jobs([job for _, job in work], out / "jobs", **where):
        run = work[index][0]
        if isinstance(result, Failure):
            culprit = f"agent {result.agent!r} " if result.agent else ""
            run.result["problem"] = culprit + result.problem
        else:
            yield run, result


def _sum_up(runs: Sequence[_Run]) -> Result:
    first, measured = runs[0], [run.result for run in runs if "win_rate" in run.result]
    rates = [result["win_rate"] for result in measured]
    interval = mean_interval(rates)
    return {
        "values": first.values,
        "game": first.recipe.game,
        "table": first.recipe.tables()[0].label(),
        "vs": [one.name for one in first.vs],
        "seeds": len(rates),
        "win_rate": fmean(rates) if rates else None,
        "win_rate_ci": interval and [max(interval[0], 0.0), min(interval[1], 1.0)],
        "worst": min(rates, default=None),
        "best": max(rates, default=None),
        **{name: sum(one[name] for one in measured) for name in ("illegal_actions", "truncated")},
        "runs": [{"seed": run.recipe.seed, **run.result} for run in runs],
    }


def _rows(settings: Any) -> Iterator[list[Any]]:
    plain = ["seeds", "win_rate", "worst", "best", "illegal_actions", "truncated"]
    yield [*settings[0]["values"], *plain, "win_rate_low", "win_rate_high"]
    for one in settings:
        interval = one["win_rate_ci"] or [None, None]
        values = [str(v) if isinstance(v, list | dict) else v for v in one["values"].values()]
        yield [*values, *(one[name] for name in plain), *interval]
