"""The programs of docs/libraries.md, run as they stand there."""

import re
import runpy
import sys
from pathlib import Path

import pytest
import torch

import pigpen

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "libraries.md").read_text(encoding="utf-8")
PROGRAMS = dict(re.findall(r"^#+ (.*)\n(?s:.*?)^```python\n((?s:.*?))^```", PAGE, re.MULTILINE))
START = PROGRAMS.pop("Other libraries")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "examples")
    torch.set_num_threads(1)
    torch.manual_seed(0)


def test_the_page_has_every_library():
    libraries = [heading.split()[0] for heading in PROGRAMS]
    assert libraries == ["SuperSuit", "A", "Tianshou", "TorchRL", "TorchRL"]


@pytest.mark.parametrize("game", ["buta-v1", "pig-v1"])
@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.filterwarnings("error:.*Masked actions are replaced")
def test_a_program_trains_and_gives_a_cpu_that_plays(program, game):
    names = {}
    exec(START, names)
    # Seats go out of a match of four.
    names |= {"GAME": f"pigpen/{game}", "TABLE": {"players": 4}, "STEPS": 1024}
    exec(PROGRAMS[program], names)

    cpu = pigpen.load_agent("cpu.onnx")
    assert cpu.game.id == game
    assert cpu.metadata.sample == (program != "Tianshou")
    assert [table.players for table in cpu.trained_tables()] == [4]
    result = pigpen.evaluate(cpu, vs="random", games=8, players=4)
    assert (result["games"], result["illegal_actions"]) == (8, 0)


@pytest.mark.parametrize(
    ("example", "arguments", "floor"),
    [
        ("torchrl_ppo.py", ["--updates", "10"], 75),  # A fair share is 66.7%.
        ("vector_ppo.py", ["--steps", "32768"], 25),  # `random` wins under 1%.
    ],
)
def test_an_example_learns(monkeypatch, capsys, example, arguments, floor):
    monkeypatch.setattr(sys, "argv", [example, *arguments])
    runpy.run_path(str(ROOT / "examples" / example), run_name="__main__")
    assert float(re.search(r"([\d.]+)%", capsys.readouterr().out)[1]) > floor
