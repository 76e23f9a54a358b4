import logging
import shutil
import sys
from pathlib import Path

import pytest

from tests.play.helpers import write_cpu

PROGRESS = (
    "steps,seconds,win_rate,mean_reward\n100,1,,\n200,2,0.25,-0.1\n300,3,nan,0.2\n400,4,0.5\n"
)


@pytest.fixture
def warnings_logged(caplog, monkeypatch):
    """`caplog`, also after a command has stopped Pigpen's log from reaching it."""
    monkeypatch.setattr(logging.getLogger("pigpen"), "propagate", True)
    return caplog


@pytest.fixture
def policies(tmp_path, monkeypatch):
    """Work in a folder that holds a user's module, `policies`, which nothing else can import."""
    shutil.copy(Path(__file__).with_name("policies.py"), tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.delitem(sys.path_importer_cache, "", raising=False)
    yield tmp_path / "policies.py"
    sys.modules.pop("policies", None)


@pytest.fixture
def run_folder(tmp_path):
    """A training run for three-player Pig, whose exported model picks any legal action."""
    (folder := tmp_path / "子豚 run").mkdir()
    write_cpu(folder / "cpu.onnx", "pig", {"players": 3})
    (folder / "progress.csv").write_text(PROGRESS)
    return folder
