import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import pigpen
from pigpen.solver.buta.states import rebuild

EXAMPLES = Path(__file__).parents[2] / "examples"
CHAMPION = Path(__file__).parents[2] / "agents" / "buta" / "champion-v1.onnx"


@pytest.fixture
def example(monkeypatch, tmp_path, capsys):
    """Run an example as a script in an empty folder, and return the first percentage it prints."""

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return float(re.search(r"([\d.]+)%", capsys.readouterr().out)[1])

    monkeypatch.chdir(tmp_path)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield run
    torch.set_num_threads(threads)


def test_the_own_agent_is_a_match_for_safe_and_loads_by_name(example, monkeypatch):
    assert 45 < example("own_agent.py", "--games", 400) < 65  # `random` wins under 1%.
    monkeypatch.syspath_prepend(EXAMPLES)
    result = pigpen.evaluate("own_agent:hoarder", game="buta-v1", games=12, jokers=2)
    assert result["illegal_actions"] == 0


@pytest.mark.slow
def test_stock_maskable_ppo_learns_and_is_exported(example):
    assert example("maskable_ppo.py", "--steps", 65536) > 25  # `random` wins under 1%.
    agent = pigpen.load_agent("maskable_ppo.onnx")
    assert (agent.game.id, [table.players for table in agent.trained_tables()]) == ("buta-v1", [2])


@pytest.mark.slow
def test_the_self_play_program_makes_a_figure_of_falling_exploitability(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = (EXAMPLES / "self_play.py").read_text()
    for long, short in {
        '"ranks": 4': '"ranks": 3',
        "80, 16": "16, 8",
        "1000, 16": "400, 16",
    }.items():
        assert long in program
        program = program.replace(long, short)
    exec(program, names := {"__name__": "__main__"})
    curve = names["curve"]
    assert (curve["seeds"], len(curve["steps"])) == (3, 3)
    assert curve["max"][-1] < curve["min"][0] / 2
    assert Path("runs/self-play/curves.png").read_bytes().startswith(b"\x89PNG")


def test_the_guide_to_self_play_shows_the_whole_program():
    guide = (EXAMPLES.parent / "docs" / "self-play.md").read_text("utf-8")
    shown = "".join(re.findall(r"^```py\n(.*?)^```", guide, re.DOTALL | re.MULTILINE))
    *_, program = (EXAMPLES / "self_play.py").read_text("utf-8").split('"""', 2)
    assert shown.split() == program.split()


def test_an_exported_cpu_plays_without_pigpen_as_it_does_within(monkeypatch, capsys):
    champion = pigpen.load_agent("champion-v1", "buta")
    with monkeypatch.context() as patch:
        for name in list(sys.modules):
            if name.partition(".")[0] in ("pigpen", "torch", "numba"):
                patch.setitem(sys.modules, name, None)
        patch.setattr(sys, "argv", ["", str(CHAMPION)])
        program = runpy.run_path(str(EXAMPLES / "without_pigpen.py"))
    assert "flip: " in capsys.readouterr().out
    observations, masks = [program["observation"]], [[*program["ours"], 1]]
    assert len(rebuild(np.array(observations, np.int8))) == 1  # It refuses an unsound position.
    probs = program["probs"] / program["probs"].sum()
    assert probs == pytest.approx(champion.probabilities(observations, masks)[0], abs=1e-5)
