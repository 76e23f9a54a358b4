"""The part that times `buta-duel`, from the command to a strong agent."""

import csv
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

GOAL = 0.97
SEEDS = 0, 1, 2
_WINDOW = 8  # A row of progress holds about 100 games, too few to tell 94% from 97%.

Row = dict[str, str]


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
                # Several rows may have arrived since the last look, and any of them may be enough.
                for count in range(1, len(rows) + 1):
                    if enough(rows[:count]):
                        return time.perf_counter() - began, rows[:count]
                if status is not None:
                    return time.perf_counter() - began, rows
                time.sleep(0.2)
        finally:
            process.kill()
            process.wait()


def _progress(run: Path) -> list[Row]:
    path = run / "progress.csv"
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []
