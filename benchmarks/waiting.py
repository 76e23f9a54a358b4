"""Time whole commands on one core beside an earlier Pigpen, and rewrite docs/speed.md's table.

Each call adds its figures to waiting.json. Several calls may run at once, each on its own core.
A row holds the runs of one machine, so the first run on another replaces them all.
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import filelock
from scipy.stats import ttest_ind

import pigpen
from pigpen.core.files import write_atomically
from pigpen.core.markdown import markdown_table, rewrite_section

RESULTS = Path(__file__).with_suffix(".json")
PAGE = Path(__file__).parents[1] / "docs" / "speed.md"
PIGPEN = Path(sys.executable).with_name("pigpen")
SEEDS = [110, 111, 112]
EARLIER, TODAY = "earlier", "today"
_STARTS_TIMED = 5
_FIRST_STEP = """
import pettingzoo, pigpen
env = pettingzoo.make("aec", "pigpen/buta-v1")
env.reset()
env.step(env.last()[0]["action_mask"].argmax())
"""

# One timed command: its `machine`, `seconds` and `processor_seconds`, and any `score` with its
# `score_ci`.
Run = dict[str, Any]
# The runs by row, then by side, and then by seed.
Results = dict[str, dict[str, dict[str, Run]]]


def timed(command: Sequence[object], cores: Collection[int]) -> tuple[Run, str]:
    """Run a command on those cores, in an empty folder. Returns its times and its output."""
    # Python's own cache of bytecode is part of a warm start.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    with tempfile.TemporaryDirectory() as folder:
        before, began = os.times(), time.perf_counter()
        done = subprocess.run(
            list(map(str, command)),
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
            preexec_fn=partial(os.sched_setaffinity, 0, cores),
        )
        after, seconds = os.times(), time.perf_counter() - began
    if done.returncode:
        raise RuntimeError(f"{done.args} failed: {done.stderr}")
    user = after.children_user - before.children_user
    system = after.children_system - before.children_system
    times = {"seconds": round(seconds, 2), "processor_seconds": round(user + system, 2)}
    return times, done.stdout


def wins(cpu: Path, seed: int, *, vs: str, games: int, **rules: Any) -> Run:
    result = pigpen.evaluate(cpu, "buta", vs, games, seed, **rules)
    return {"score": result["win_rate"], "score_ci": result["win_rate_ci"]}


def regret(cpu: Path, seed: int) -> Run:
    result: Any = pigpen.solve(agent=cpu, vs="perfect", games=10_000, seed=seed, max_turns=300)
    return {"score": result["regret_per_game"], "score_ci": result["regret_per_game_ci"]}


# How the CPU of each recipe is scored. The seed of its training also picks the deals.
STRENGTHS: dict[str, Callable[[Path, int], Run]] = {
    "buta-quick": partial(wins, vs="champion-v1", games=3000, players=2, max_turns=300),
    "buta-4p-fast": partial(wins, vs="safe", games=20_000, players=4),
    "buta-memory": regret,
}


def train(recipe: str, program: Path, seed: int, cores: Collection[int], *flags: str) -> Run:
    """Time `pigpen train`, and score its CPU with the code of this checkout."""
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "train", recipe, "--seed", seed, "--out", folder, *flags]
        times, _ = timed(command, cores)
        return times | STRENGTHS[recipe](Path(folder, "cpu.onnx"), seed)


def _bench(program: Path, seed: int, cores: Collection[int]) -> Run:
    """A suite has its own deals, so each seed only repeats the measurement."""
    times, output = timed([program, "bench", "champion", "--suite", "buta-v1", "--json"], cores)
    result = json.loads(output)
    return times | {"score": result["score"], "score_ci": result["score_ci"]}


def _first_step(program: Path, seed: int, cores: Collection[int]) -> Run:
    """The median of a few starts, which a compile in the first of them does not move."""
    command = [program.with_name("python"), "-c", _FIRST_STEP]
    runs = [timed(command, cores)[0] for _ in range(_STARTS_TIMED)]
    return {key: statistics.median(run[key] for run in runs) for key in runs[0]}


class Row(NamedTuple):
    """A command of the table.

    Attributes:
        title: What the table calls it.
        score: What its score is.
        measure: Runs it, given the program, a seed and the cores.
        warm_ups: Short commands of `pigpen` that compile the same kernels.
    """

    title: str
    score: str
    measure: Callable[[Path, int, Collection[int]], Run]
    warm_ups: Sequence[str] = ()


def _training_row(recipe: str, score: str) -> Row:
    warm_up = f"train {recipe} --set steps=200000"
    return Row(f"`pigpen train {recipe}`", score, partial(train, recipe), [warm_up])


ROWS = {
    "buta-quick": _training_row("buta-quick", "Wins against `champion-v1`"),
    "buta-4p-fast": _training_row("buta-4p-fast", "Wins against `safe`"),
    "buta-memory": _training_row("buta-memory", "Regret a game"),
    "bench": Row(
        "`pigpen bench champion --suite buta-v1`",
        "The suite's score",
        _bench,
        warm_ups=[f"bench champion --game buta --games 8 --vs {vs}" for vs in ("safe", "champion")],
    ),
    "first-step": Row("`import pigpen` and a first step", "", _first_step),
}


def stored() -> Results:
    results: Results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    return results


def add_machine_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--machine", default=platform.machine(), help="what the tables call this machine"
    )


def of_machine(runs: dict[str, dict[str, Run]], machine: str) -> dict[str, dict[str, Run]]:
    """Of each group of runs by seed, those that were timed on that machine."""
    return {
        group: {seed: run for seed, run in by_seed.items() if run["machine"] == machine}
        for group, by_seed in runs.items()
    }


def _store(name: str, side: str, seed: int, run: Run) -> None:
    with filelock.FileLock(Path(tempfile.gettempdir(), "pigpen-waiting.lock")):
        results = stored()
        results[name] = of_machine(results.get(name, {}), run["machine"])
        results[name].setdefault(side, {})[str(seed)] = run
        write_atomically(RESULTS, json.dumps(results, indent=1, sort_keys=True) + "\n")
        rewrite_section(PAGE, "waiting", tables(results))


def tables(results: Results) -> str:
    """The times and then the scores, of each row that both sides have run."""
    times, scores = [], []
    for name, row in ROWS.items():
        sides = results.get(name, {})
        earlier, today = (list(sides.get(side, {}).values()) for side in (EARLIER, TODAY))
        if not (_has_times(earlier) and _has_times(today)):
            continue
        before, after = (mean(runs, "processor_seconds") for runs in (earlier, today))
        cells = f"{before:.3g}", f"{after:.3g}", f"**{after / before:.2f}**"
        times.append([row.title, today[0]["machine"], *cells])
        if row.score:
            figures = each_seed(earlier), each_seed(today), change(earlier, today)
            scores.append([row.title, row.score, *figures])
    time_titles = "Processor seconds on one core", "Machine", "Earlier", "Today", "Share"
    score_titles = "Command", "Score, %", "Earlier", "Today", "Change, with its 95% interval"
    return f"{markdown_table(time_titles, times)}\n\n{markdown_table(score_titles, scores)}"


def _has_times(runs: Sequence[Run]) -> bool:
    return any("processor_seconds" in run for run in runs)


def mean(runs: Sequence[Run], key: str) -> float:
    """Over the runs that have `key`. One that was trained on a busy machine keeps no times."""
    return statistics.fmean(run[key] for run in runs if key in run)


def each_seed(runs: Sequence[Run]) -> str:
    """Each seed's score in percent, and the widest margin of their 95% intervals."""
    margin = max(abs(end - run["score"]) for run in runs for end in run["score_ci"])
    return ", ".join(f"{100 * run['score']:.1f}" for run in runs) + f" (±{100 * margin:.1f})"


def change(earlier: Sequence[Run], later: Sequence[Run]) -> str:
    """The change of the mean score in points, with Welch's interval if the seeds give one."""
    before, after = ([100 * run["score"] for run in runs] for runs in (earlier, later))
    gap = f"{statistics.fmean(after) - statistics.fmean(before):+z.1f}"
    if len(set(before)) == 1 or len(set(after)) == 1:
        return gap
    low, high = ttest_ind(after, before, equal_var=False).confidence_interval()
    return f"{gap} ({low:+z.1f} to {high:+z.1f})"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.waiting", description=__doc__)
    parser.add_argument("earlier", type=Path, help="the `pigpen` program of an earlier commit")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--sides", nargs="+", choices=(EARLIER, TODAY), default=[EARLIER, TODAY])
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    parser.add_argument("--core", type=int, choices=sorted(os.sched_getaffinity(0)), default=0)
    parser.add_argument("--compiled", action="store_true", help="leave out the warm-up runs")
    add_machine_flag(parser)
    arguments = parser.parse_args()
    if not arguments.earlier.is_file():
        parser.error(f"there is no program {arguments.earlier}")
    programs, cores = {EARLIER: arguments.earlier.absolute(), TODAY: PIGPEN}, [arguments.core]
    os.sched_setaffinity(0, cores)  # The scoring must not disturb a call on another core.
    for name in arguments.rows:
        if not arguments.compiled:
            for side, command in product(arguments.sides, ROWS[name].warm_ups):
                timed([programs[side], *command.split()], cores)
        for seed in arguments.seeds:
            for side in arguments.sides:
                run = ROWS[name].measure(programs[side], seed, cores)
                run["machine"] = arguments.machine
                print(f"{name}, {side}, seed {seed}: {run}", flush=True)
                _store(name, side, seed, run)


if __name__ == "__main__":
    main()
