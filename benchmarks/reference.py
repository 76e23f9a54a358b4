"""Measures what a separate implementation of the rules measured, and sets the two side by side.

Run `python -m benchmarks.reference`. It exits with 1 if any figure disagrees.
"""

import argparse
import math
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

import pigpen
from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import Lineup
from pigpen.envs.registry import get_game
from pigpen.games.chance import spawn_seeds

GAMES_AT_ONCE = 10_000

# Mean final counts by turn order, and then the cards left on the pile.
BUTA_COUNTS: list[tuple[dict[str, Any], list[float]]] = [
    ({"preset": "standard", "players": 4}, [11.78, 12.42, 12.53, 12.69, 2.59]),
    ({"preset": "suit_only", "players": 4}, [11.61, 12.17, 12.33, 12.50, 3.39]),
    ({"preset": "standard", "players": 3, "jokers": 2}, [15.83, 16.26, 16.50, 5.40]),
    ({"preset": "standard", "players": 2, "after_take": "again"}, [24.60, 24.82, 2.59]),
]
BUTA_TURNS = {2: 255, 4: 156}
# By opponents: the reference's error, and the percent of deals that each CPU loses to three.
PIG_LOSSES = {
    "greedy": (0.2, {"greedy": 25.0, "watcher": 23.1, "balanced": 21.1}),
    "balanced": (0.2, {"greedy": 27.4, "watcher": 27.7, "balanced": 25.0}),
    "watcher": (1.0, {"greedy": 5.0, "watcher": 25.0, "balanced": 5.0}),
}
PIG_TICKS = 6.1


class Figure(NamedTuple):
    what: str
    measured: float
    error: float  # the standard error of `measured`
    reference: float
    slack: float  # the reference's own error and rounding

    @property
    def agrees(self) -> bool:
        return abs(self.measured - self.reference) <= self.slack + 3 * self.error


def buta_figures(games: int) -> Iterator[Figure]:
    for options, expected in BUTA_COUNTS:
        players = options["players"]
        states = _play("buta", options, ["flip"] * players, games, ["first", "hands", "pile"])
        in_turn_order = (states["first"][:, None] + np.arange(players)) % players
        cards = np.take_along_axis(states["hands"], in_turn_order, axis=1)
        counts = np.bitwise_count(np.column_stack([cards, states["pile"]]))
        names = [*(f"player {place + 1}" for place in range(players)), "pile"]
        table = ", ".join(f"{name}={value}" for name, value in options.items())
        for name, values, reference in zip(names, counts.T, expected, strict=True):
            yield _figure(f"{table}: {name}", values, reference, 0.025)
    for players, reference in BUTA_TURNS.items():
        states = _play("buta", {"players": players}, ["safe"] * players, games // 10, ["clock"])
        yield _figure(f"turns among {players} safe", states["clock"], reference, 0.5)


def pig_figures(deals: int) -> Iterator[Figure]:
    for others, (slack, percents) in PIG_LOSSES.items():
        for cpu, reference in percents.items():
            # Deals among watchers are long, and their reference is rough.
            count = deals // 10 if others == "watcher" else deals
            # The reference leaves out the deals that run out of time with no nose touched.
            options, cpus = {"time_up": "void"}, [cpu, *[others] * 3]
            losers = _play("pig", options, cpus, count, ["last_loser"])["last_loser"]
            lost = 100.0 * (losers[losers >= 0] == 0)
            yield _figure(f"% lost by {cpu} against {others}", lost, reference, slack)
    lengths = _play("pig", {}, ["greedy"] * 4, deals, ["last_length"])["last_length"]
    yield _figure("ticks among 4 greedy", lengths, PIG_TICKS, 0.05)


def _figure(what: str, values: np.ndarray, reference: float, slack: float) -> Figure:
    return Figure(what, values.mean(), values.std() / math.sqrt(len(values)), reference, slack)


def _play(
    name: str, options: dict[str, Any], cpus: Sequence[str], count: int, fields: list[str]
) -> dict[str, np.ndarray]:
    """These fields at the end of `count` games, or of their first deal where they have several."""
    game, distinct = get_game(name), list(dict.fromkeys(cpus))
    agents = [pigpen.load_agent(cpu, name) for cpu in distinct]
    found: dict[str, list[np.ndarray]] = {field: [] for field in fields}
    for seeds in np.array_split(spawn_seeds(0, 0, count), math.ceil(count / GAMES_AT_ONCE)):
        engine = Engine(game, game.rules.parse(options), len(seeds))
        agent_by_seat = np.tile([distinct.index(cpu) for cpu in cpus], (len(seeds), 1))
        lineup = Lineup(game, agents, agent_by_seat)
        rows, rewards = engine.all_rows(), engine.zero_rewards()
        engine.start(rows, seeds)
        while len(rows):
            lineup.choose(engine.states, rows)
            rows = engine.advance(rows, 0, rewards)
            if "deal" in (game.state.names or ()):
                rows = rows[engine.states["deal"][rows] == 0]
        for field in fields:
            found[field].append(engine.states[field].copy())
    return {field: np.concatenate(parts) for field, parts in found.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=3_000_000, help="of Buta no Shippo, a table")
    parser.add_argument("--deals", type=int, default=1_000_000, help="of Pig, a line-up")
    arguments = parser.parse_args()
    if min(arguments.games, arguments.deals) < 100:
        parser.error("--games and --deals must be at least 100")
    print(f"{'':58}{'measured':>10}{'± 1 s.e.':>10}{'reference':>11}")
    all_agree = True
    for figures in buta_figures(arguments.games), pig_figures(arguments.deals):
        for figure in figures:
            all_agree &= figure.agrees
            numbers = f"{figure.measured:10.2f}{figure.error:10.3f}{figure.reference:11.2f}"
            print(f"{figure.what:58}{numbers}{'' if figure.agrees else '  DISAGREES'}", flush=True)
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
