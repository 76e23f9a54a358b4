"""The ways of naming an agent."""

import os
import sys
from pathlib import Path

import pytest

import pigpen
from pigpen import InputError
from pigpen.agents.opponents import load_opponents
from pigpen.envs.registry import get_game


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    """A user's file in the current folder."""
    (tmp_path / "my_players.py").write_text(
        "class Bots:\n"
        "    class Lazy:\n"
        "        memory = 'table'\n"
        "        def act(self, observations, masks):\n"
        "            return [13] * len(masks)\n"
    )
    (tmp_path / "my_wreck.py").write_text("raise RuntimeError('in two\\nlines')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    yield
    sys.modules.pop("my_players", None)


def test_a_built_in_name_says_its_game_unless_both_have_it():
    assert [pigpen.load_agent(name).game.name for name in ("Safe", "greedy")] == ["buta", "pig"]
    assert pigpen.load_agent("random", game="pig").game.name == "pig"
    with pytest.raises(InputError, match="say which game random is to play: buta or pig"):
        pigpen.load_agent("random")


def test_any_path_like_object_names_an_agent():
    class Run:
        def __fspath__(self):
            return os.fsencode(Path(__file__).parents[1] / "fixtures" / "pig-run-1")

    assert pigpen.load_agent(Run()).game.name == "pig"


def test_a_loaded_agent_passes_through_but_not_to_the_other_game():
    agent = pigpen.load_agent("safe")
    assert pigpen.load_agent(agent, "buta") is agent
    with pytest.raises(InputError, match=r"safe plays Buta no Shippo .* not Pig"):
        pigpen.load_agent(agent, "pig")


@pytest.mark.usefixtures("own_module")
def test_module_and_attribute():
    agent, step = (
        pigpen.load_agent("my_players:Bots.Lazy", "pig"),
        pigpen.make_batch("pig", 1).reset(),
    )
    assert (agent.name, agent.memory) == ("my_players:Bots.Lazy", "table")
    assert agent.act(step.observations, step.masks).tolist() == [13] * 4


@pytest.mark.usefixtures("own_module")
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("saef", "did you mean 'safe'.*module:attribute"),
        ("", "unknown agent ''"),
        ("x" * 5000, "unknown agent"),
        ("a\0b", "unknown agent"),
        ("lost.onnx", "no file or folder 'lost.onnx'"),
        ("runs/lost", "no file or folder"),
        (".", "holds no cpu.onnx"),
        ("my_players.py", "not an ONNX file"),
        ("no_such_module:agent", "No module named"),
        ("my_players:Keen", "no attribute 'Keen'"),
        ("my_players:Bots", "is not an agent"),
        ("my_wreck:agent", "RuntimeError"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_name_that_leads_nowhere_gets_one_short_line(name, message):
    with pytest.raises(InputError, match=message) as refusal:
        pigpen.load_agent(name, "buta")
    assert "\n" not in str(refusal.value)
    assert len(str(refusal.value)) < 300


@pytest.mark.parametrize(
    ("opponents", "names", "lineup"),
    [
        (None, ["safe"], [0, 0, 0]),
        (["flip"], ["flip"], [0, 0, 0]),
        (("tips", "flip", "tips"), ["tips", "flip"], [0, 1, 0]),
    ],
)
def test_each_distinct_opponent_is_loaded_once(opponents, names, lineup):
    agents, seated = load_opponents(opponents, get_game("buta"), 4)
    assert ([agent.name for agent in agents], seated) == (names, lineup)
