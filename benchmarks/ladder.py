"""Measures the levels against each other and against other CPUs, and rewrites docs/levels.md.

Run `python -m benchmarks.ladder`. It trains `buta-quick` first, so it needs the extra `train`.
"""

import argparse
import math
import multiprocessing
from collections.abc import Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from itertools import pairwise, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pigpen
from pigpen.agents.level import name_at_strength
from pigpen.arena.stats.intervals import margin
from pigpen.core.markdown import markdown_table, rewrite_section
from pigpen.play.buta.levels import LEVELS
from pigpen.play.levels import cpu_name

PAGE = Path(__file__).parents[1] / "docs" / "levels.md"
SEED = 3_000_000
TABLE_SIZES = (2, 3, 4, 5)
# The games of a level against one CPU at one table. The other samples are multiples of this.
GAMES = 360
NEIGHBOURS_MULTIPLE, PIG_MULTIPLE = 3, 10
PIG_STRENGTHS = (0, 0.25, 0.5, 0.75, 1)
PIG_TABLES = {
    "4 players": {"players": 4},
    "4 players, free pace": {"players": 4, "pace": "free"},
    "6 players": {"players": 6},
}
CPUS = [cpu_name(level) for level in LEVELS.values()]


class Match(NamedTuple):
    """`agent` in one seat, against `vs` in all the others."""

    game: str
    agent: str
    vs: str
    rules: dict[str, object]
    games: int


class WinRate(NamedTuple):
    rate: float
    margin: float

    def __str__(self) -> str:
        return f"{100 * self.rate:.1f} ± {100 * self.margin:.1f}"


def win_rate(match: Match) -> WinRate:
    result = pigpen.evaluate(
        match.agent, match.game, match.vs, match.games, SEED, workers=1, **match.rules
    )
    return WinRate(result["win_rate"], margin(result["win_rate"], result["win_rate_ci"]))


def neighbours(pool: Executor, games: int) -> str:
    below = ["random", *CPUS[:-1]]
    duels = [Match("buta", *pair, {"players": 2}, games) for pair in zip(CPUS, below, strict=True)]
    levels = zip(LEVELS.items(), pool.map(win_rate, duels), strict=True)
    rows = [
        [number, "" if name.isdecimal() else name.title(), f"{level['strength']:g}", rate]
        for number, ((name, level), rate) in enumerate(levels, start=1)
    ]
    table = markdown_table(["Level", "Name", "Strength", "Beats the one below, %"], rows)
    return f"{table}\n\nEach figure is of {games:,} duels. Below level 1 is `random`."


def order(pool: Executor, opponents: dict[str, str], games: int) -> str:
    rows, ladders = [], []
    for (name, vs), players in product(opponents.items(), TABLE_SIZES):
        matches = [Match("buta", cpu, vs, {"players": players}, games) for cpu in CPUS]
        ladders.append(list(pool.map(win_rate, matches)))
        rows.append([f"`{name}`", players, *ladders[-1]])
    levels = (f"Level {number}" for number in range(1, len(CPUS) + 1))
    table = markdown_table(["Against", "Seats", *levels], rows)
    return f"{table}\n\nEach figure is of {games:,} games. {verdict(ladders)}"


def verdict(ladders: Sequence[Sequence[WinRate]]) -> str:
    """Count the steps up and down. The margin of a step is the root of its ends' squared ones."""
    steps = [
        WinRate(upper.rate - lower.rate, math.hypot(upper.margin, lower.margin))
        for ladder in ladders
        for lower, upper in pairwise(ladder)
    ]
    rising = [step for step in steps if step.rate > 0]
    falling = [step for step in steps if step.rate < 0]

    def clear(some: list[WinRate]) -> int:
        return sum(abs(step.rate) > step.margin for step in some)

    return (
        f"Of the {len(steps)} steps from a level to the next, {len(rising)} go up "
        f"({clear(rising)} by more than their margin), {len(falling)} go down "
        f"({clear(falling)} by more than their margin), and "
        f"{len(steps) - len(rising) - len(falling)} are flat."
    )


def pig(pool: Executor, games: int) -> str:
    cpus, rows = [name_at_strength("champion", strength) for strength in PIG_STRENGTHS], []
    for label, rules in PIG_TABLES.items():
        matches = [Match("pig", cpu, "balanced", dict(rules), games) for cpu in cpus]
        rows.append([label, *pool.map(win_rate, matches)])
    table = markdown_table(["Table", *(f"Strength {one:g}" for one in PIG_STRENGTHS)], rows)
    return f"{table}\n\nEach figure is of {games:,} matches."


def train_quick(folder: Path) -> str:
    from pigpen.train import train  # The worker processes need no torch.

    return str(train("buta-quick", folder / "buta-quick", games=2).export)


def publish(section: str, text: str) -> None:
    print(text, end="\n\n", flush=True)
    rewrite_section(PAGE, section, text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=GAMES, help="a multiple of 60")
    games = parser.parse_args().games
    # A process that has trained holds torch's threads, and must not be forked.
    spawn = multiprocessing.get_context("spawn")
    with TemporaryDirectory() as folder, ProcessPoolExecutor(2, spawn) as pool:
        publish("neighbours", neighbours(pool, NEIGHBOURS_MULTIPLE * games))
        publish("pig", pig(pool, PIG_MULTIPLE * games))
        quick = train_quick(Path(folder))
        opponents = {"tips": "tips", "buta-quick": quick, "champion-v1": "champion-v1"}
        publish("order", order(pool, opponents, games))


if __name__ == "__main__":
    main()
