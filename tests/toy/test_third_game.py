"""A game that the package has never heard of gets every tool from its spec alone."""

import json
from dataclasses import replace

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

import pigpen
from pigpen.envs import registry
from pigpen.play import load_replay, save_replay
from pigpen.registration import register
from tests.toy.spec import NIM

RECIPE = """
game = "nim"
steps = 30_000
network = { kind = "mlp" }
ppo = { games = 64, rollout = 16, minibatch = 256, epochs = 2 }
"""


@pytest.fixture(autouse=True)
def nim(monkeypatch):
    monkeypatch.setattr(registry, "_GAMES", dict(registry._GAMES))
    register("nim-v0", "tests.toy.spec:NIM")


pytestmark = pytest.mark.filterwarnings("ignore:.*Overriding environment")


def leave_a_multiple_of_four(observation, mask):
    return max((observation.argmax() + 1) % 4 - 1, 0)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoo_and_replays(tmp_path):
    api_test(pettingzoo.make("aec", "pigpen/nim-v0", players=3))
    env = pettingzoo.make("aec", "pigpen/nim-v0", render_mode="ansi")
    env.reset(seed=0)
    before = env.render()
    env.step(2)
    assert env.render() == before[3:]
    save_replay(env, tmp_path / "nim.json")
    assert load_replay(tmp_path / "nim.json").moves == [2]


def test_gymnasium():
    check_env(gymnasium.make("pigpen/nim-v0").unwrapped, skip_render_check=True)
    envs = gymnasium.make_vec("pigpen/nim-v0", 32)
    envs.reset(seed=0)
    rewards = [envs.step(np.zeros(32, int))[1] for _ in range(20)]
    assert set(np.ravel(rewards)) == {-1, 0, 1}


def test_the_all_seats_batch():
    step = pigpen.make_batch("nim", 100).reset(seed=0)
    assert set(pigpen.decode("nim", step.observations)["sticks"].argmax(axis=1) + 1) == {5, 6, 7, 8}


def test_the_arena_knows_the_theory_of_nim():
    """Between perfect players the deal decides, and each plays both seats of every deal."""
    perfect = leave_a_multiple_of_four
    assert pigpen.evaluate(perfect, "nim", vs=perfect, games=200)["win_rate"] == 0.5
    assert pigpen.evaluate(perfect, "nim", games=200)["win_rate_ci"][0] > 0.75


def test_training_export_and_a_tournament(tmp_path, pigpen_command):
    (tmp_path / "nim.toml").write_text(RECIPE)
    assert pigpen_command("train", tmp_path / "nim.toml", "--out", tmp_path / "run").status == 0
    cpu = pigpen.load_agent(tmp_path / "run" / "cpu.onnx")
    two_or_three_left = np.eye(12)[[1, 2]], [[1, 1, 0], [1, 1, 1]]
    assert cpu.probabilities(*two_or_three_left).argmax(axis=1).tolist() == [1, 2]

    flags = "--games", 200, "--workers", 2, "--out", tmp_path / "cup", "--json"
    ran = pigpen_command("tournament", tmp_path / "run", "random", *flags)
    assert ran.status == 0, ran.err
    matchups = json.loads(ran.out)["tables"][0]["matchups"]
    assert next(one for one in matchups if one["agent"] != "random")["win_rate"] > 0.7


def test_a_spec_past_the_limits_is_refused():
    with pytest.raises(ValueError, match="at most 64 actions"):
        replace(NIM, actions=tuple(map(str, range(65))))
