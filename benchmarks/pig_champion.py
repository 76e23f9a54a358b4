"""Measures the Pig champion on `pig-v1`, on fresh deals, and rewrites docs/strength.md.

Run `python -m benchmarks.pig_champion [suite] [stalls] [exploiter]`. With `--agent FILE` it
measures that file in the champion's place, and only prints.
"""

from functools import cache
from tempfile import TemporaryDirectory

import numpy as np

import pigpen
import pigpen.train
from benchmarks.strength import SEED, Rows, measure, run_parts, shown, truncated, win_rate
from pigpen.arena.matchup import Matchup
from pigpen.arena.pig.suites import PIG_V1
from pigpen.arena.results import difference
from pigpen.arena.stats.intervals import Rate
from pigpen.core.progress import Progress
from pigpen.envs.registry import get_game
from tests.arena.policies import PigStaller

GAME, FORMER = "pig-v1", "champion-v1"
# The suite's 250 deals cannot tell apart agents that are a point apart, so its matchups get more.
# Deals among watchers, and at the largest table, are long and few are needed there.
DEALS, LONG_DEALS, FIRST_SEED = 4000, 500, 100_000
EXPLOITER = {
    "steps": 5_000_000,
    "network.kind": "mlp",
    "ppo.learning_rate": 1e-3,
    "ppo.ent_coef": 0.01,
}


@cache
def scores(name: str) -> np.ndarray:
    """By matchup and block of deals. A block's mean over the matchups is an independent sample."""
    game, agent, blocks = get_game(GAME), pigpen.load_agent(name, GAME), []
    for table in PIG_V1.tables:
        for opponent in PIG_V1.opponents:
            matchup = Matchup(game, agent, table, opponent, FIRST_SEED + len(blocks))
            long = opponent == "watcher" or table.players == 13
            matchup.play_until(LONG_DEALS if long else DEALS, Progress("games", shown=False))
            blocks.append(matchup.scores.reshape(LONG_DEALS, -1).mean(axis=1))
    return np.reshape(blocks, (len(PIG_V1.tables), len(PIG_V1.opponents), -1))


def suite(new: str) -> Rows:
    def gap(own: np.ndarray, other: np.ndarray) -> str:
        found = difference(own, other)
        numbers = (100 * one for one in (found["difference"], *found["difference_ci"]))
        return "{:+.2f} ({:+.2f} to {:+.2f})".format(*numbers)

    yield ["Against", "Win rate", "Points above `balanced`", f"Points above `{FORMER}`"]
    parts = {f"`{name}`": [index] for index, name in enumerate(PIG_V1.opponents)}
    for title, columns in {"All three": slice(None), **parts}.items():
        agents = new, "balanced", FORMER
        own, balanced, former = (scores(one)[:, columns].mean(axis=(0, 1)) for one in agents)
        rate = Rate.of(own)
        yield [title, shown(rate.value, rate.interval()), gap(own, balanced), gap(own, former)]


def stalls(new: str) -> Rows:
    def staller(agent: str) -> str:
        return win_rate(pigpen.evaluate(PigStaller(), GAME, agent, 1500, SEED, players=3))

    def alone(agent: str) -> str:
        sizes = 3, 4, 6, 13
        return truncated([measure(agent, GAME, agent, 10 * size, players=size) for size in sizes])

    yield ["", "`champion`"]
    yield ["The staller's wins against two; 66.7% is fair", staller(new)]
    yield ["Truncated matches among 3, 4, 6 and 13", alone(new)]


def exploiter(new: str) -> Rows:
    with TemporaryDirectory() as folder:
        changes = EXPLOITER | {"start_from": new}
        result = pigpen.train.exploit(
            new, GAME, out=folder, games=30_000, seed=SEED, changes=changes, players=3
        )
    yield ["Exploiter against two champions", "Its wins; 66.7% is fair"]
    yield [f"From the champion's play, {result['steps']:,} steps", win_rate(result["exploiter"])]


if __name__ == "__main__":
    run_parts("pig", __doc__, [suite, stalls, exploiter])
