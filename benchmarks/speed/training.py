"""The part that times training: Pigpen's recipes, and the usual way with PettingZoo."""

import csv
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import pettingzoo

RECIPES = "buta-duel", "buta-4p", "pig-4p"
GOAL = 0.97
SEEDS = 0, 1, 2
_WINDOW = 8  # A row of progress holds about 100 games, too few to tell 94% from 97%.
_ROLLOUT = 2048  # MaskablePPO's default

Row = dict[str, str]


def training(seconds: float) -> dict[str, Any]:
    rates = {"tutorial": _tutorial_rate(seconds)}
    for recipe in RECIPES:
        _, rows = _train(recipe, 0, lambda rows: float(rows[-1]["seconds"]) >= 4 * seconds)
        rates[recipe] = float(rows[-1]["steps"]) / float(rows[-1]["seconds"])
    return rates


def duel(seconds: float) -> dict[str, Any]:
    """Seconds from typing the command until training is at the goal, or `None` for never."""

    def reached(rows: list[Row]) -> bool:
        rates = [float(row["win_rate"] or 0) for row in rows[-_WINDOW:]]
        return len(rates) == _WINDOW and statistics.mean(rates) >= GOAL

    runs = {str(seed): _train("buta-duel", seed, reached) for seed in SEEDS}
    return {seed: waited if reached(rows) else None for seed, (waited, rows) in runs.items()}


def _train(recipe: str, seed: int, enough: Callable[[list[Row]], bool]) -> tuple[float, list[Row]]:
    """Run `pigpen train` until its rows of progress are enough, or else to its end."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        run, began = Path(folder, "run"), time.perf_counter()
        command = [sys.executable, "-m", "pigpen.cli", "train", recipe, "--seed", str(seed)]
        process = subprocess.Popen([*command, "--out", run], stdout=output, stderr=output)
        try:
            while True:
                status, rows = process.poll(), _progress(run)
                if status:
                    output.seek(0)
                    raise RuntimeError(f"pigpen train {recipe} failed: {output.read()}")
                so_far = (rows[: last + 1] for last in range(len(rows)))
                if (found := next(filter(enough, so_far), None)) or status is not None:
                    return time.perf_counter() - began, found or rows
                time.sleep(0.2)
        finally:
            process.kill()
            process.wait()


def _progress(run: Path) -> list[Row]:
    path = run / "progress.csv"
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


class _OnePolicyForAll(gymnasium.Env[Any, Any]):
    """The shape of PettingZoo's tutorial: one AEC game, in which the learner moves every seat."""

    def __init__(self) -> None:
        self.game = pettingzoo.make("aec", "classic/connect_four-v3")
        agent = self.game.possible_agents[0]
        self.observation_space = self.game.observation_space(agent)["observation"]
        self.action_space = self.game.action_space(agent)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self.game.reset(seed=seed)
        return self.game.last()[0]["observation"], {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        mover = self.game.agent_selection
        self.game.step(action)
        seen, _, terminated, truncated, _ = self.game.last()
        return seen["observation"], self.game.rewards[mover], terminated, truncated, {}

    def action_masks(self) -> Any:
        return self.game.last()[0]["action_mask"]


def _tutorial_rate(seconds: float) -> float:
    import torch
    from sb3_contrib import MaskablePPO

    torch.set_num_threads(1)  # A second thread only slows so small a network.
    model = MaskablePPO("MlpPolicy", _OnePolicyForAll(), seed=0, device="cpu")
    model.learn(_ROLLOUT)  # The first update imports more of torch.
    began, steps = time.perf_counter(), 0
    while time.perf_counter() - began < 4 * seconds:
        steps += model.learn(_ROLLOUT).num_timesteps
    return steps / (time.perf_counter() - began)
