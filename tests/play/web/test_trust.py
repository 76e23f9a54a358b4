"""A `.zip` runs its code only for the user's own `--trust`, and never for the page."""

import io
import json

import pytest
from sb3_contrib import MaskablePPO

import pigpen
import pigpen.train
from pigpen.play import save_replay
from pigpen.play.web import server
from tests.play.helpers import cpu_game, play_until
from tests.play.web.helpers import Tab

SOLVED = {"players": 2, "match": "suit", "ranks": 3}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "friend.zip"
    env = pigpen.train.make_vec_env("buta", num_envs=1, **SOLVED)
    MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=8, seed=0).save(path)
    return path


@pytest.mark.slow
def test_the_commands_need_trust(model, refusal, pigpen_command, tmp_path, monkeypatch):
    replay = tmp_path / "game.json"
    save_replay(play_until(cpu_game("buta", **SOLVED)), replay)
    monkeypatch.setattr("sys.stdin", io.StringIO("\n\n"))
    for command in ["play", "--terminal", "--cpu", model], ["review", replay, "--agent", model]:
        assert "--trust" in refusal(*command)
        assert pigpen_command(*command, "--trust").status == 0
    assert "--trust" in refusal("play", "--no-browser", "--cpu", f"search:model={model}")
    with pytest.raises(pigpen.InputError, match="trust=True"):
        pigpen.review(replay, model)
    assert pigpen.review(replay, model, trust=True)["exact"]


def test_a_trusted_model_plays_and_coaches_and_the_page_can_load_no_other(
    model, connect, pigpen_command, monkeypatch, agent_folder
):
    opened = []

    def serve(*opening, **_):
        with pytest.raises(pigpen.InputError, match="trust"):
            pigpen.load_agent(model)
        opened.append(connect(*opening))

    monkeypatch.setattr(server, "serve", serve)
    flags = ["--players", 2, "--match", "suit", "--ranks", 3]
    assert pigpen_command("play", "--cpu", model, "--trust", *flags).status == 0
    agent_folder.mkdir()
    for name in "other.zip", "disguised.onnx":
        (agent_folder / name).write_bytes(model.read_bytes())
    tab = Tab.open(opened[0], "buta")
    for name in "other", "disguised", str(agent_folder / "other.zip"):
        assert "unknown agent" in tab.send("swap", seat=1, cpu=name).json()["error"]
    tab.play_until(lambda view: view["mover"] == 0)
    assert tab.ask("advice", str(model))["advice"]["moves"]
    assert tab.ask("move_values", str(model))["moves"]
    assert tab.play_until()["over"]
    assert json.loads(tab.send("replay").json()["text"])["agents"] == [None, str(model)]
