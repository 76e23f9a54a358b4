"""An installed game that Pigpen has never heard of gets every tool from its registration."""

import io
import json
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test
from PIL import Image

import pigpen

pytestmark = pytest.mark.usefixtures("my_games")

RECIPE = Path(__file__).parents[2] / "examples" / "my_games" / "nim.toml"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoo():
    api_test(pettingzoo.make("aec", "pigpen/nim-v0", players=3))


@pytest.mark.slow
def test_gymnasium_and_the_batch():
    check_env(gymnasium.make("pigpen/nim-v0").unwrapped, skip_render_check=True)
    envs = gymnasium.make_vec("pigpen/nim-v0", 32)
    envs.reset(seed=0)
    rewards = [envs.step(np.zeros(32, int))[1] for _ in range(20)]
    assert set(np.ravel(rewards)) == {-1, 0, 1}

    step = pigpen.make_batch("nim", 100, sticks=8).reset(seed=0)
    assert set(pigpen.decode("nim", step.observations)["sticks"].argmax(axis=1) + 1) == {5, 6, 7, 8}


def test_bench_takes_its_flags_and_its_cpu(pigpen_command):
    """Between perfect players the deal decides, and each plays both seats of every deal."""
    ran = pigpen_command(
        "bench", "fours", "--vs", "fours", "--sticks", 15, "--games", 200, "--json"
    )
    result = json.loads(ran.out)
    assert (result["win_rate"], result["rules"]) == (0.5, {"players": 2, "sticks": 15})
    assert pigpen.evaluate("fours", games=200)["win_rate"] > 0.9


def test_a_game_in_the_terminal_and_its_replay(pigpen_command, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("take 1\n" * 12))
    played = pigpen_command("play", "--terminal", "--cpu", "fours", "--save", "nim.json")
    assert played.status == 0, played.err
    assert "You took 1." in played.out

    assert "Sticks left: 0" in pigpen_command("replay", "nim.json").out
    assert pigpen_command("replay", "nim.json", "--gif", "nim.gif").status == 0
    with Image.open("nim.gif") as gif:
        assert gif.n_frames > 3


def test_the_browser_refuses_it_and_names_the_terminal(refusal):
    assert "--terminal" in refusal("play", "--game", "nim")


@pytest.mark.slow
def test_training_export_and_a_tournament(pigpen_command):
    assert pigpen_command("train", RECIPE, "--out", "run").status == 0
    assert pigpen_command("export", "run", "--out", "nim.onnx").status == 0
    two_or_three_left = pigpen.encode("nim", {"sticks": np.eye(20)[[1, 2]], "players": [2, 2]})
    chances = pigpen.load_agent("nim.onnx").probabilities(two_or_three_left, [[1, 1, 0], [1, 1, 1]])
    assert chances.argmax(axis=1).tolist() == [1, 2]

    flags = "--games", 200, "--workers", 1, "--out", "cup", "--json"
    ran = pigpen_command("tournament", "nim.onnx", "random", *flags)
    assert ran.status == 0, ran.err
    matchups = json.loads(ran.out)["tables"][0]["matchups"]
    assert next(one for one in matchups if one["agent"] != "random")["win_rate"] > 0.7


@pytest.mark.slow
def test_the_workers_of_a_sweep_find_it(pigpen_command):
    flags = "--set", "steps=2000", "--seeds", 1, "--games", 40, "--workers", 2, "--out", "sweep"
    ran = pigpen_command("sweep", RECIPE, *flags)
    assert ran.status == 0, ran.err
    (cpu,) = Path("sweep").glob("*/cpu.onnx")
    assert pigpen.load_agent(cpu).game.id == "nim-v0"
