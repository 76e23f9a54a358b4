"""Stable-Baselines3's models and their .zip files, as agents."""

import pickle
import zipfile
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import (
    VecCheckNan,
    VecNormalize,
)
from torch import nn

import pigpen
import pigpen.train
from pigpen import InputError
from tests.train.exporting.models import (
    BRIEFLY,
    BUTA,
    FLIP,
    assert_same_choices,
    cpu_of,
    learnt,
    positions,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*Masked actions are replaced")


@pytest.mark.parametrize("algorithm", BRIEFLY)
@pytest.mark.parametrize(("game", "encoding"), [("buta", "relative"), ("pig", "cards")])
def test_a_model_is_an_agent_with_its_normalisation(algorithm, game, encoding):
    env = VecCheckNan(VecNormalize(pigpen.train.make_vec_env(game, 2, encoding=encoding)))
    model = learnt(algorithm, env)
    for weights in model.policy.parameters():  # So that its choices vary.
        nn.init.normal_(weights)
    agent = pigpen.load_agent(model)
    assert (agent.name, agent.game.name) == (algorithm.__name__, game)
    assert agent.metadata.sample == (algorithm not in (DQN, QRDQN))

    def choose(seen):
        return model.predict(env.venv.normalize_obs(seen), deterministic=True)[0]

    assert_same_choices(agent, choose, game, encoding=encoding)


def test_a_model_and_its_zip_score_as_its_own_moves_do(tmp_path, pigpen_command):
    model, file = learnt(MaskablePPO, gymnasium.make(BUTA, memory="table")), tmp_path / "Model.ZIP"
    model.save(file)

    class ByHand:
        memory, encoding = "table", "relative"

        @torch.no_grad()
        def probabilities(self, observations, masks):
            return model.policy.get_distribution(
                torch.tensor(observations), masks
            ).distribution.probs

    state, agents = torch.get_rng_state(), (ByHand(), model, file)
    results = [pigpen.evaluate(one, "buta", "random", 100, trust=True) for one in agents]
    assert len({(result["win_rate"], result["illegal_actions"]) for result in results}) == 1
    assert torch.equal(state, torch.get_rng_state())
    assert pigpen_command("bench", file, "--games", 8, "--trust").status == 0
    with pytest.raises(InputError, match="plays Buta no Shippo"):
        pigpen.evaluate(model, "pig")


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_a_model_without_masks_plays_as_in_its_environment(algorithm):
    model = learnt(algorithm, gymnasium.make(BUTA))
    head = model.policy.action_net if algorithm is PPO else model.policy.q_net.q_net[-1]
    head.bias.data[:FLIP], head.bias.data[52] = 50, 100  # It asks for a joker, and there is none.
    seen, masks = positions()
    assert set(pigpen.load_agent(model).act(seen, masks)) == {FLIP}
    best_legal = cpu_of(model, replace_masked=False).act(seen, masks)
    assert np.array_equal(best_legal == FLIP, masks.sum(axis=1) == 1)


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        (PPO, {"encoding": "cards", "memory": "recent"}),
        (MaskablePPO, {"encoding": "suits", "memory": "perfect", "match": "suit"}),
        (A2C, {"encoding": "cards"}),
        (DQN, {"memory": "table"}),
        (QRDQN, {}),
    ],
)
def test_a_zip_is_known_by_its_spaces(tmp_path, algorithm, options):
    model = learnt(algorithm, pigpen.train.make_vec_env("buta", 1, **options))
    model.save(tmp_path / "model.zip")
    saved, live = (pigpen.load_agent(one, trust=True) for one in (tmp_path / "model.zip", model))
    turns = positions(**options)
    assert np.array_equal(saved.probabilities(*turns), live.probabilities(*turns))
    other_table = live.game.rules.parse({"players": 2})
    assert (saved.trained_for(other_table), live.trained_for(other_table)) == (True, False)


def test_the_commands_export_a_zip(tmp_path, pigpen_command, refusal):
    file, out = tmp_path / "model.zip", tmp_path / "cpu.onnx"
    learnt(DQN, gymnasium.make("pigpen/pig-v1", memory="table", encoding="cards")).save(file)
    export = "export", file, "-o", out, "--trust"
    assert pigpen_command(*export, "--players", 5, "--game", "pig").status == 0
    agent = pigpen.load_agent(out)
    assert (agent.game.name, agent.memory, agent.metadata.sample) == ("pig", "table", False)
    assert [table.players for table in agent.trained_tables()] == [5]
    assert "takes memory='table' and encoding='cards'" in refusal(*export, "--memory", "seen")
    assert "a run records" in refusal("export", tmp_path, "--players", 2)
    assert pigpen_command("agents", "add", file, "--trust").status == 0
    assert pigpen.load_agent("model").metadata.test_vectors


def test_a_zip_runs_no_code_without_trust(tmp_path, refusal):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    model, file = MaskablePPO("MlpPolicy", gymnasium.make(BUTA)), tmp_path / "friend.zip"
    model.note = Marker()
    model.save(file)
    for call in (
        partial(pigpen.load_agent, file),
        partial(pigpen.load_agent, f"search:model={file}"),
        partial(pigpen.train.export, file, tmp_path / "cpu.onnx"),
        partial(gymnasium.make, BUTA, opponents=file),
    ):
        with pytest.raises(InputError, match=r"can run any code.*safe to share"):
            call()
    for command in ("export", file), ("agents", "add", file), ("bench", "safe", "--vs", file):
        assert "--trust" in refusal(*command)
    assert not (tmp_path / "ran").exists()
    assert pigpen.load_agent(f"search:model={file}", trust=True).model.name == str(file)
    assert (tmp_path / "ran").exists()


def test_a_model_is_an_opponent_as_it_was_when_it_sat_down():
    model, turns = learnt(MaskablePPO, gymnasium.make(BUTA)), positions()
    agent = pigpen.load_agent(model)
    before = agent.probabilities(*turns)
    model.policy.action_net.bias.data[FLIP] = 1e6
    assert np.array_equal(pickle.loads(pickle.dumps(agent)).probabilities(*turns), before)
    assert before[:, FLIP].min() < 0.5
    env = gymnasium.make(BUTA, players=2, opponents=model)
    env.reset(seed=0)
    while not env.step(FLIP)[2]:
        pass
    assert np.all(np.array(env.unwrapped.record.moves) == FLIP)


def test_a_compiled_model_is_exported_and_so_is_its_zip(tmp_path):
    model, turns = learnt(MaskablePPO, gymnasium.make(BUTA, encoding="cards")), positions()
    wanted = pigpen.load_agent(model).probabilities(*turns)
    model.policy.action_net = torch.compile(model.policy.action_net, backend="eager")
    model.policy = torch.compile(model.policy, backend="eager")
    model.save(tmp_path / "model.zip")
    for one in model, tmp_path / "model.zip":
        pigpen.train.export(one, tmp_path / "cpu.onnx", trust=True)
        found = pigpen.load_agent(tmp_path / "cpu.onnx").probabilities(*turns)
        assert np.allclose(found, wanted, atol=1e-5)


def test_a_policy_with_a_route_of_its_own_is_refused():
    class Halving(ActorCriticPolicy):
        def get_distribution(self, observations):
            return super().get_distribution(observations / 2)

    with pytest.raises(InputError, match="Halving does not choose by its layers alone"):
        pigpen.load_agent(PPO(Halving, gymnasium.make(BUTA), seed=0))


def test_only_a_sound_zip_is_loaded(tmp_path):
    (tmp_path / "text.zip").write_text("no")
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as file:
        file.writestr("pig.jpg", "oink")
    PPO("MlpPolicy", "CartPole-v1").save(tmp_path / "pole.zip")
    (tmp_path / "pole.onnx").write_bytes((tmp_path / "pole.zip").read_bytes())
    for name, says in {
        "text.zip": "is damaged",
        "photos.zip": "holds no policy",
        "pole.zip": "no game of Pigpen",
        "pole.onnx": "not an ONNX file",
        "absent.zip": "there is no file",
    }.items():
        with pytest.raises(InputError, match=says):
            pigpen.load_agent(tmp_path / name, "buta", trust=True)
