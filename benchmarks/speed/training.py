"""The part that times training: Pigpen's recipes, and the usual way with PettingZoo."""

import csv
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
_EARLIEST = 100_000
_ROLLOUT = 2048  # MaskablePPO's default

Row = dict[str, str]


def training(seconds: float) -> dict[str, Any]:
    rates = {"tutorial": _tutorial_rate(seconds)}
    for recipe in RECIPES:
        _, last = _train(recipe, 0, lambda row: float(row["seconds"]) >= 4 * seconds)
        rates[recipe] = float(last["steps"]) / float(last["seconds"])
    return rates


def duel(seconds: float) -> dict[str, Any]:
    """Seconds from typing the command to the first report at the goal, or `None` for never."""

    def reached(row: Row) -> bool:
        # The first rows hold a handful of games, which chance alone can win.
        return float(row["steps"]) >= _EARLIEST and float(row["win_rate"] or 0) >= GOAL

    runs = {str(seed): _train("buta-duel", seed, reached) for seed in SEEDS}
    return {seed: waited if reached(row) else None for seed, (waited, row) in runs.items()}


def _train(recipe: str, seed: int, enough: Callable[[Row], bool]) -> tuple[float, Row]:
    """Run `pigpen train` up to the first row of progress that is enough, or else to its end."""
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
                if (found := next(filter(enough, rows), None)) or status is not None:
                    return time.perf_counter() - began, found or rows[-1]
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
