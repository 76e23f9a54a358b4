"""Time training with one worker and with several, and rewrite the figures of docs/workers.md.

Each call adds its figures to workers.json. A run with one worker is taken from waiting.json if it
is there. Every worker has a core of its own, so run this on a machine that is otherwise idle.
The file holds the figures of one machine, so a call on another begins anew.
"""

import argparse
import csv
import json
import os
import statistics
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import torch
from stable_baselines3.common.logger import Logger
from torch import distributed

from benchmarks import waiting
from benchmarks.waiting import PIGPEN, Run, mean
from pigpen.core.files import write_atomically
from pigpen.core.markdown import markdown_table, rewrite_section
from pigpen.train.algos.base import Setup
from pigpen.train.algos.recipe import Recipe
from pigpen.train.algos.workers import PATIENCE, Exchange, Workers
from pigpen.train.recipes.loading import load_recipe
from pigpen.train.runs.folder import load_opponents
from pigpen.train.runs.worker import own_globals

RESULTS = Path(__file__).with_suffix(".json")
PAGE = Path(__file__).parents[1] / "docs" / "workers.md"
# The changes to each recipe.
RECIPES: dict[str, dict[str, Any]] = {
    "buta-selfplay": {"steps": 4_500_000},
    "buta-4p-fast": {},
    "buta-memory": {},
}
STRENGTHS = waiting.STRENGTHS | {
    "buta-selfplay": partial(waiting.wins, vs="champion-v1", games=2000, players=2, max_turns=300)
}
MODELLED = (16, 64)
_UPDATES_TIMED, _EXCHANGES_TIMED = 3, 100


class Parts(TypedDict):
    """What one update of a recipe costs.

    Attributes:
        games: The games of all workers.
        computing: The seconds for which one worker computes, by the number of workers.
        exchanges: How many exchanges there are.
        bytes: The mean size of an exchange.
        exchange: The seconds of one such exchange between two workers.
        empty_exchange: The seconds of one with next to no bytes.
    """

    games: int
    computing: dict[str, float]
    exchanges: float
    bytes: float
    exchange: float
    empty_exchange: float


class Results(TypedDict):
    """All that has been measured.

    Attributes:
        machine: Where it was measured.
        runs: The runs by recipe, then by the number of workers, and then by seed.
        parts: The parts by recipe.
    """

    machine: str
    runs: dict[str, dict[str, dict[str, Run]]]
    parts: dict[str, Parts]


def train(name: str, changes: dict[str, Any], workers: int, seed: int) -> Run:
    """Time `pigpen train` on as many cores as it has workers, and score its CPU."""
    cores = sorted(os.sched_getaffinity(0))[:workers]
    flags = [f"--set={key}={value}" for key, value in changes.items()]
    with tempfile.TemporaryDirectory() as folder:
        command = [PIGPEN, "train", name, "--seed", seed, "--workers", workers, "--out", folder]
        times, _ = waiting.timed([*command, *flags], cores)
        with Path(folder, "progress.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        log = {
            "training_seconds": float(rows[-1]["seconds"]),
            "waiting_seconds": round(sum(float(row.get("workers/seconds", 0)) for row in rows), 2),
        }
        return times | log | STRENGTHS[name](Path(folder, "cpu.onnx"), seed)


class _WithoutTheOthers(Workers):
    """The first of `size` workers, whose exchanges are counted and take no time.

    What it learns is wrong, but takes as long as it would among the others.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size

    def start_sum(self, tensor: torch.Tensor) -> Exchange:
        self.traffic.exchanges += 1
        self.traffic.bytes += tensor.nbytes
        if not tensor.is_floating_point() and tensor.shape == (self.size,):
            # Each worker fills in its own count, and the others are taken to have the same.
            tensor.fill_(tensor[self.rank].item())
        return Exchange(None, self.traffic)

    def gather(self, value: Any) -> list[Any]:
        return [value] * self.size


def _computing_seconds(recipe: Recipe, workers: Workers) -> float:
    """The time of an update in one of `workers`, whose traffic is afterwards that of one update."""
    with own_globals(recipe):
        setup = Setup(load_opponents(recipe), Logger(None, []), workers=workers)
        algorithm = recipe.make_algorithm(recipe.make_network(), setup)
        rng = np.random.default_rng(0)
        algorithm.update(0, rng)  # This loads the kernels.
        seconds = []
        for _ in range(_UPDATES_TIMED):
            workers.traffic.exchanges = workers.traffic.bytes = 0
            began = time.process_time()
            algorithm.update(0, rng)
            seconds.append(time.process_time() - began)
    return statistics.median(seconds)


def _exchange_seconds(size_in_bytes: float) -> float:
    """The time of a sum between two threads over loopback, of which neither has to wait."""
    store = distributed.HashStore()

    def timed(rank: int) -> float:
        workers = Workers(distributed.ProcessGroupGloo(store, rank, 2, PATIENCE))
        tensor, seconds = torch.zeros(max(int(size_in_bytes) // 4, 2)), []
        for _ in range(_EXCHANGES_TIMED):
            began = time.perf_counter()
            workers.sum(tensor)
            seconds.append(time.perf_counter() - began)
        return statistics.median(seconds)

    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    with ThreadPoolExecutor(2) as threads:
        return max(threads.map(timed, range(2)))


def measure_parts(name: str) -> Parts:
    groups = {size: _WithoutTheOthers(size) for size in (1, 2, *MODELLED)}
    computing = {
        str(size): _computing_seconds(load_recipe(name, {"workers": size}), workers)
        for size, workers in groups.items()
    }
    recipe, traffic = load_recipe(name), groups[2].traffic
    mean_bytes = traffic.bytes / traffic.exchanges
    return Parts(
        games=recipe.plain()[recipe.algorithm]["n_envs"],
        computing=computing,
        exchanges=traffic.exchanges,
        bytes=mean_bytes,
        exchange=_exchange_seconds(mean_bytes),
        empty_exchange=_exchange_seconds(0),
    )


def exchanging_seconds(parts: Parts, workers: int) -> float:
    """An update's exchanges. A ring makes 2(n - 1) hops, each with one nth of the bytes."""
    latency = parts["empty_exchange"] / 2
    transfer = max(parts["exchange"] - parts["empty_exchange"], 0)
    hops = 2 * (workers - 1)
    return parts["exchanges"] * hops * (latency + transfer / workers)


def update_seconds(parts: Parts, workers: int) -> float:
    return parts["computing"][str(workers)] + exchanging_seconds(parts, workers)


def _seconds_alone(runs: Sequence[Run]) -> float:
    """Processor time, so that no wait for a core or a disk makes one worker look slow."""
    return mean(runs, "processor_seconds")


def _paired(results: Results, name: str, workers: str) -> tuple[list[Run], list[Run]]:
    """The runs with one worker and those with `workers`, of the seeds that both have."""
    runs = results["runs"].get(name, {})
    alone, together = runs.get("1", {}), runs.get(workers, {})
    seeds = sorted(alone.keys() & together.keys())
    return [alone[seed] for seed in seeds], [together[seed] for seed in seeds]


def measured_tables(results: Results) -> str:
    times, scores = [], []
    for name in RECIPES:
        for workers in sorted(results["runs"].get(name, {}).keys() - {"1"}, key=int):
            alone, together = _paired(results, name, workers)
            if not alone:
                continue
            one, several = _seconds_alone(alone), mean(together, "seconds")
            outside = several - mean(together, "training_seconds")
            seconds = one, several, outside, mean(together, "waiting_seconds")
            cells = [f"{figure:.1f}" for figure in seconds]
            times.append([f"`{name}`", workers, len(alone), *cells, f"**{one / several:.2f}**"])
            each = waiting.each_seed(alone), waiting.each_seed(together)
            scores.append([f"`{name}`", workers, *each, waiting.change(alone, together)])
    seconds_titles = "One worker, s", "All, s", "Of that, start and end", "Of that, in exchanges"
    time_titles = "Recipe", "Workers", "Seeds", *seconds_titles, "Times as fast"
    score_titles = "Score, %", "Workers", "One worker", "All", "Change, with its 95% interval"
    return f"{markdown_table(time_titles, times)}\n\n{markdown_table(score_titles, scores)}"


def parts_table(results: Results) -> str:
    rows = []
    for name, parts in results["parts"].items():
        shares = [parts["games"] / int(size) for size in parts["computing"]]
        by_game, fixed = statistics.linear_regression(shares, list(parts["computing"].values()))
        costs = f"{1e3 * fixed:.0f}", f"{1e6 * by_game:.0f}"
        exchange = f"{parts['bytes'] / 1e3:,.0f}", f"{1e3 * parts['exchange']:.2f}"
        rows.append([f"`{name}`", f"{parts['games']:,}", *costs, parts["exchanges"], *exchange])
    cost_titles = "Games", "Fixed cost, ms", "Each game, µs"
    return markdown_table(["An update of", *cost_titles, "Exchanges", "Each, kB", "Each, ms"], rows)


def model_table(results: Results) -> str:
    rows = []
    for name, parts in results["parts"].items():
        alone, pairs = _paired(results, name, "2")
        if not alone:
            continue
        training = mean(pairs, "training_seconds")
        outside, one_update = mean(pairs, "seconds") - training, update_seconds(parts, 1)
        for workers in 2, *MODELLED:
            update = update_seconds(parts, workers)
            command = outside + training * update / update_seconds(parts, 2)
            grown = workers * one_update / (one_update + exchanging_seconds(parts, workers))
            gains = one_update / update, _seconds_alone(alone) / command, grown
            rows.append([f"`{name}`", workers, *(f"{gain:.1f}" for gain in gains)])
    titles = "Training", "Whole command", "Steps a second, if `n_envs` grows with the workers"
    return markdown_table(["Model: times as fast", "Workers", *titles], rows)


SECTIONS = {"measured": measured_tables, "parts": parts_table, "model": model_table}


def stored(machine: str) -> Results:
    """That machine's results so far, with the runs of one worker that waiting.py has made there."""
    results = Results(machine=machine, runs={}, parts={})
    if RESULTS.exists() and (earlier := json.loads(RESULTS.read_text()))["machine"] == machine:
        results = earlier
    for name, sides in waiting.stored().items():
        if name in RECIPES:
            alone = results["runs"].setdefault(name, {}).setdefault("1", {})
            alone.update(waiting.of_machine(sides, machine).get(waiting.TODAY, {}))
    return results


def _store(results: Results) -> None:
    write_atomically(RESULTS, json.dumps(results, indent=1, sort_keys=True) + "\n")
    for section, table in SECTIONS.items():
        rewrite_section(PAGE, section, table(results))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.workers", description=__doc__)
    parser.add_argument("--recipes", nargs="*", choices=RECIPES, default=list(RECIPES))
    parser.add_argument("--seeds", nargs="*", type=int, default=waiting.SEEDS)
    parser.add_argument("--workers", nargs="+", type=int, default=[1, 2])
    parser.add_argument(
        "--again", action="store_true", help="also measure the runs and parts that are stored"
    )
    parser.add_argument(
        "--trial", type=int, metavar="STEPS", help="train so many steps, and store nothing"
    )
    waiting.add_machine_flag(parser)
    arguments = parser.parse_args()
    if max(arguments.workers) > (cores := len(os.sched_getaffinity(0))):
        parser.error(f"every worker needs a core, and there are {cores}")
    machine = arguments.machine
    results = Results(machine=machine, runs={}, parts={}) if arguments.trial else stored(machine)
    keep = (lambda results: None) if arguments.trial else _store
    for name in arguments.recipes:
        # This comes first, because it also compiles the kernels of the training.
        if arguments.again or name not in results["parts"]:
            results["parts"][name] = measure_parts(name)
            print(f"{name}: {results['parts'][name]}", flush=True)
        changes = {"steps": arguments.trial} if arguments.trial else RECIPES[name]
        for seed in arguments.seeds:
            for workers in arguments.workers:
                runs = results["runs"].setdefault(name, {}).setdefault(str(workers), {})
                if arguments.again or str(seed) not in runs:
                    runs[str(seed)] = train(name, changes, workers, seed)
                    print(f"{name}, workers {workers}, seed {seed}: {runs[str(seed)]}", flush=True)
                    keep(results)
    keep(results)
    print(*(table(results) for table in SECTIONS.values()), sep="\n\n")


if __name__ == "__main__":
    main()
