"""The arena's speed and memory beside their targets, and what shared deals save.

    python benchmarks/arena.py [--exported AGENT]

Times are those of whole `pigpen` commands, start-up included, once the kernels are compiled.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any, NamedTuple

import numpy as np

import pigpen
from pigpen.arena.rounds import batches, deal_seeds, play_round
from pigpen.arena.stats.intervals import margin
from pigpen.arena.suites import all_suites


class Trial(NamedTuple):
    """An agent and another to compare it with, both against one opponent."""

    game: str
    rules: dict[str, Any]
    agent: str
    other: str
    opponent: str


# Each game's agent and opponent, for timing the built-in CPUs.
BUILT_IN = {"buta": ("tips", "safe"), "pig": ("balanced", "greedy")}
TRIALS = [
    Trial("buta", {"players": 2}, "tips", "random", "safe"),
    Trial("buta", {"players": 4}, "safe", "tips", "random"),
    Trial("buta", {"players": 4}, "tips", "random", "safe"),
    Trial("buta", {"players": 4, "jokers": 2}, "tips", "random", "safe"),
    Trial("pig", {"players": 4}, "balanced", "watcher", "greedy"),
    Trial("pig", {"players": 8}, "balanced", "watcher", "greedy"),
]
SHARED_DEALS = 10_000


class Run(NamedTuple):
    time: str
    megabytes: float
    result: dict[str, Any]


def run(*arguments: object) -> Run:
    command = [sys.executable, "-m", "pigpen.cli", *map(str, arguments), "--json"]
    started = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        if status:
            raise SystemExit(f"{' '.join(command)} failed")
        output.seek(0)
        # macOS counts the peak in bytes, and Linux in kibibytes.
        peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        busy = usage.ru_utime + usage.ru_stime  # far less than `seconds` on a crowded machine
        return Run(f"{seconds:.1f} s, {busy:.1f} s of it computing", peak, json.load(output))


def speed_and_memory(exported: list[str]) -> None:
    for game, (agent, opponent) in BUILT_IN.items():
        bench = ("bench", agent, "--game", game, "--vs", opponent, "--players", 4, "--games")
        run(*bench, 100)  # This compiles the kernels.
        few, many = run(*bench, 100_000), run(*bench, 1_000_000)
        print(f"{game}: 100,000 games of {agent} against {opponent}: {few.time} (target: 10 s)")
        print(
            f"{game}: peak memory {few.megabytes:.0f} MiB, and {many.megabytes:.0f} MiB at ten "
            f"times the games: {(many.megabytes - few.megabytes) * 2**20 / 900_000:+.1f} B a game"
        )
    for agent in exported:
        for game in BUILT_IN if agent == "champion" else [pigpen.load_agent(agent).game.name]:
            took, _, result = run("bench", agent, "--game", game, "--precision", 0.01)
            reach = 100 * margin(result["win_rate"], result["win_rate_ci"])
            print(
                f"{game}: {agent} to ±{reach:.2f} points in {result['games']:,} games: "
                f"{took} (target: 30 s)"
            )
            suite = next(suite.name for suite in all_suites().values() if suite.game == game)
            print(f"{game}: {agent} on {suite}: {run('bench', agent, '--suite', suite).time}")


def shares(game: str, rules: dict[str, Any], agent: str, opponent: str) -> np.ndarray:
    """The agent's share of the win, by deal and seat."""
    agents = [pigpen.load_agent(name, game) for name in (agent, opponent)]
    table = agents[0].game.rules.parse(rules)
    lineup = np.array([0] + [1] * (table.players - 1))
    rounds = (
        play_round(agents[0].game, table, agents, lineup, deal_seeds(0, deals))
        for deals in batches(range(SHARED_DEALS), table.players)
    )
    return np.concatenate([played.shares[:, :, 0] for played in rounds])


def saving() -> None:
    """Independent games would have the variance of single games, and a difference that of both."""
    print("Independent games needed for the precision of one game on shared deals:")
    for game, rules, agent, other, opponent in TRIALS:
        own, others = (shares(game, rules, name, opponent) for name in (agent, other))
        seats = own.shape[1]
        alone = own.var() / (seats * own.mean(axis=1).var())
        paired = (own.var() + others.var()) / (seats * (own - others).mean(axis=1).var())
        print(
            f"{game} {rules}: {agent} against {opponent} {alone:.2f}; "
            f"its difference from {other} {paired:.2f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exported", action="append", help="by default both champions")
    speed_and_memory(parser.parse_args().exported or ["champion"])
    saving()
