import io
import os
import shlex
import shutil

import pytest

from pigpen.cli import main

from .released import FILES

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture
def released_files(tmp_path, monkeypatch):
    """Work in a copy of the files that the release wrote."""
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "files"))


@pytest.fixture(autouse=True)
def _empty_agent_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PIGPEN_AGENTS", str(tmp_path / "agent folder"))


@pytest.fixture
def run(released_files, capsys, monkeypatch):
    """Run a `pigpen` command line. Return its output, or its errors if it is meant to fail."""

    def run(line, status=0, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        capsys.readouterr()
        found = main(shlex.split(line))
        out, err = capsys.readouterr()
        assert found == status, f"pigpen {line}\n{err}"
        return err if status else out

    return run
