import os
from typing import NamedTuple

import pytest
from hypothesis import settings

from pigpen.cli import main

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
