import os
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import settings

from pigpen.cli import main
from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import Lineup
from pigpen.envs.buta.spec import BUTA
from pigpen.games.state import TRUNCATED

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Tests run side by side, where the threads of torch would spend their time waiting for each other.
os.environ["OMP_NUM_THREADS"] = "1"

# Seeded, and with no deadline: the first call of a kernel compiles it.
settings.register_profile("pigpen", derandomize=True, deadline=None, database=None)
settings.load_profile("pigpen")


@pytest.fixture(autouse=True)
def agent_folder(tmp_path, monkeypatch):
    """Keep every test away from the agent folder of whoever runs it."""
    monkeypatch.setenv("PIGPEN_AGENTS", str(tmp_path / "saved agents"))
    return tmp_path / "saved agents"


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def pigpen_command(capsys):
    """Run the `pigpen` command in this process."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture
def refusal(pigpen_command):
    """Run a command that must be refused in one line, and return that line."""

    def run(*arguments):
        status, _, err = pigpen_command(*arguments)
        lines = [line for line in err.splitlines() if not line.startswith("Compiling")]
        assert status != 0
        assert len(lines) == 1, err
        return lines[0]

    return run


@pytest.fixture
def play_games():
    """Play with one agent a seat. Gives seat 0's shares, the openers and which were cut short."""

    def play(table, agents, games):
        engine = Engine(BUTA, table, games)
        engine.reset(engine.all_rows(), 0, None)
        lineup = Lineup(BUTA, agents, np.tile(range(table.players), (games, 1)))
        lineup.play_out(engine)
        assert not lineup.illegal.any()
        states = engine.states
        return engine.win_shares()[:, 0], states["first"], states["status"] == TRUNCATED

    return play
