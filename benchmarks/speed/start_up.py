"""The part that times new processes, from their launch to their end."""

import os
import statistics
import subprocess
import sys
import tempfile
from time import perf_counter
from typing import Any

from benchmarks.speed.subjects import GAMES
from pigpen.envs.registry import get_game

_FIRST_STEP = """
import pettingzoo, pigpen
env = pettingzoo.make("aec", "{}")
env.reset()
env.step(env.last()[0]["action_mask"].argmax())
"""


def start_up(seconds: float) -> dict[str, Any]:
    found = {"help": _median(seconds, ["-m", "pigpen.cli", "--help"])}
    for game in GAMES:
        arguments = ["-c", _FIRST_STEP.format(get_game(game).env_id)]
        with tempfile.TemporaryDirectory() as empty:
            found[f"{game} cold"] = _run(arguments, NUMBA_CACHE_DIR=empty)
            found[f"{game} warm"] = _median(seconds, arguments, NUMBA_CACHE_DIR=empty)
    return found


def _median(seconds: float, arguments: list[str], **variables: str) -> float:
    times: list[float] = []
    while sum(times) < seconds or len(times) < 3:
        times.append(_run(arguments, **variables))
    return statistics.median(times)


def _run(arguments: list[str], **variables: str) -> float:
    began = perf_counter()
    command = [sys.executable, *arguments]
    # Python's own cache of bytecode is part of a warm start.
    environment = os.environ | variables | {"PYTHONDONTWRITEBYTECODE": ""}
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    return perf_counter() - began
