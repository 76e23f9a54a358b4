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
def test_the_self_play_trainer_learns(example):
    assert example("self_play.py", "--updates", 15) > 57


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
