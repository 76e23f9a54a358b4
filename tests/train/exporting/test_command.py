"""Where `pigpen export` writes, and what it leaves alone."""

import shutil
from pathlib import Path

import gymnasium
import pytest
from stable_baselines3 import DQN

import pigpen

TESTS = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _beside_another_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cpu.onnx").write_text("another model")


@pytest.mark.parametrize("old_export", ["stale", None])
def test_a_finished_run_gets_its_own_cpu_anew(pigpen_command, old_export):
    shutil.copytree(TESTS / "fixtures" / "pig-run-1", "run", ignore=lambda *_: ["cpu.onnx"])
    if old_export:
        Path("run/cpu.onnx").write_text(old_export)
    assert pigpen_command("export", "run", "--best").out == f"Exported {Path('run/cpu.onnx')}\n"
    assert pigpen.load_agent("run").metadata.sample is False
    assert Path("cpu.onnx").read_text() == "another model"


def test_an_unfinished_run_does_not_come_to_look_finished(pigpen_command):
    shutil.copytree(TESTS / "release" / "files" / "unfinished" / "buta-mlp", "run")
    file = Path(pigpen_command("export", "run").out.split()[-1])
    assert file == Path("run", f"cpu-{pigpen.load_agent(file).metadata.training['steps']}.onnx")
    assert not Path("run/cpu.onnx").exists()
    assert Path("cpu.onnx").read_text() == "another model"


def test_a_zip_replaces_a_file_only_if_that_is_named(pigpen_command, refusal):
    DQN("MlpPolicy", gymnasium.make("pigpen/pig-v1"), buffer_size=1).save("model.zip")
    assert "replace it with --out cpu.onnx" in refusal("export", "model.zip", "--trust")
    assert Path("cpu.onnx").read_text() == "another model"
    assert pigpen_command("export", "model.zip", "--trust", "-o", "cpu.onnx").status == 0
    content = pigpen.load_agent("cpu.onnx").content
    Path("cpu.onnx").unlink()
    assert pigpen_command("export", "model.zip", "--trust").status == 0
    assert Path("cpu.onnx").read_bytes() == content
