import json
from pathlib import Path

import gymnasium
import numpy as np
import onnx
import pytest
import torch
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

import pigpen
import pigpen.train
from pigpen import InputError
from pigpen.envs.registry import get_game
from pigpen.envs.relative import relative_encoding

FIXTURES = Path(__file__).parents[1] / "fixtures"
SIZE = get_game("buta").layout.sizes["seen"]

pytestmark = pytest.mark.filterwarnings("ignore:.*Masked actions are replaced")


def positions(game="buta", **options):
    batch = pigpen.make_batch(game, 50, **options)
    player, step = pigpen.load_agent("random", game), batch.reset(seed=1)
    for _ in range(30):
        step = batch.step(player.act(step.observations, step.masks))
    return step.observations, step.masks


def test_a_stock_model_plays_the_same_and_knows_its_table(tmp_path):
    env = gymnasium.make("pigpen/buta-v0", players=3, jokers=2)
    model = MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0).learn(64)
    pigpen.train.export(model, tmp_path / "cpu.onnx", game="buta")
    agent, (seen, masks) = pigpen.load_agent(tmp_path / "cpu.onnx"), positions()
    wanted, _ = model.predict(seen, action_masks=masks, deterministic=True)
    assert np.array_equal(agent.act(seen, masks), wanted)
    values = model.policy.predict_values(torch.as_tensor(seen)).detach()[:, 0]
    assert np.allclose(agent.values(seen, masks), values, atol=1e-4)
    assert [table.label() for table in agent.metadata.trained_tables()] == ["3 players, jokers=2"]
    assert [path.name for path in tmp_path.iterdir()] == ["cpu.onnx"]


@pytest.mark.parametrize(("game", "memory"), [("buta", "perfect"), ("pig", "seen")])
def test_a_relative_model_needs_only_a_path_and_plays_under_both_versions(tmp_path, game, memory):
    env = pigpen.train.make_vec_env(f"{game}-v1", num_envs=2, players=3, memory=memory)
    model = MaskablePPO("MlpPolicy", env, seed=0)
    nn.init.normal_(model.policy.action_net.weight)
    pigpen.train.export(model, tmp_path / "cpu.onnx", sample=True)
    agent = pigpen.load_agent(tmp_path / "cpu.onnx")
    assert (agent.game.id, agent.memory) == (f"{game}-v1", memory)
    assert [table.players for table in agent.trained_tables()] == [3]
    assert agent.metadata.observation == agent.game.layout.describe(memory)

    cards, masks = positions(game, memory=memory)
    seen, relative_masks, real = relative_encoding(agent.game, memory).from_cards(cards, masks)
    with torch.no_grad():
        wanted = model.policy.get_distribution(
            torch.tensor(seen), relative_masks
        ).distribution.probs
    found = np.take_along_axis(agent.probabilities(cards, masks), real, axis=1)
    assert np.allclose(found, wanted, atol=1e-4)
    for version in ("v0", "v1"):
        result = pigpen.evaluate(agent, f"{game}-{version}", "random", games=6, players=3)
        assert result["illegal_actions"] == 0


@pytest.mark.parametrize("algorithm", [PPO, DQN, QRDQN])
def test_other_algorithms_export_with_their_normalisation(tmp_path, algorithm):
    env = VecNormalize(pigpen.train.make_vec_env("pig", num_envs=8))
    env.reset()
    model = algorithm("MlpPolicy", env, seed=0, **({} if algorithm is PPO else {"buffer_size": 8}))
    pigpen.train.export(model, tmp_path / "cpu.onnx", game="pig")
    seen, masks = positions("pig")
    wanted, _ = model.predict(env.normalize_obs(seen), deterministic=True)
    agent = pigpen.load_agent(tmp_path / "cpu.onnx")
    assert np.array_equal(agent.act(seen, np.ones_like(masks)), wanted)


def test_a_torch_module_is_sampled_and_left_as_it_was(tmp_path):
    module = nn.Sequential(nn.Linear(SIZE, 55), nn.Dropout(0.5))
    pigpen.train.export(module, tmp_path / "cpu.onnx", game="buta", sample=True, players=2)
    assert module.training
    agent, (seen, masks) = pigpen.load_agent(tmp_path / "cpu.onnx"), positions()
    logits = module[0](torch.as_tensor(seen).float()).detach()
    wanted = logits.masked_fill(torch.as_tensor(masks) == 0, -torch.inf).softmax(dim=1)
    assert np.allclose(agent.probabilities(seen, masks), wanted, atol=1e-5)
    assert not agent.has_values


@pytest.mark.parametrize("game", ["buta", "pig"])
def test_a_stored_run_exports_as_it_did(pigpen_command, tmp_path, game):
    run, file = FIXTURES / f"{game}-run-1", tmp_path / "cpu.onnx"
    assert pigpen_command("export", run, "-o", file).status == 0
    then, now = pigpen.load_agent(run), pigpen.load_agent(file)
    seen, masks = positions(game, memory=then.memory)
    assert np.allclose(now.probabilities(seen, masks), then.probabilities(seen, masks), atol=1e-5)
    assert np.allclose(now.values(seen, masks), then.values(seen, masks), atol=1e-5)

    assert b".py" not in file.read_bytes()
    model = onnx.load(file)
    assert [part.name for part in model.graph.input] == ["observation", "action_mask"]
    assert [part.name for part in model.graph.output] == ["logits", "value"]
    facts = json.loads(model.metadata_props[0].value)
    assert facts["env_id"] == f"pigpen/{game}-v0"
    assert sum(field["size"] for field in facts["observation"]) == seen.shape[1]


class MixesRows(nn.Module):
    def forward(self, observations):
        return 9 * (observations - observations.mean(dim=0))[:, :55]


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: nn.Linear(10, 55), f"observations of {SIZE} numbers"),
        (lambda: nn.Linear(SIZE, 16), "must return 55 finite logits"),
        (lambda: "model.zip", "cannot read model.zip"),
        (lambda: print, "not builtin_function"),
        (lambda: RecurrentPPO("MlpLstmPolicy", gymnasium.make("pigpen/buta-v0")), "feed-forward"),
        (MixesRows, "does not play as the model does"),
    ],
)
def test_a_failed_export_keeps_the_old_file(tmp_path, make, says):
    (tmp_path / "cpu.onnx").write_text("old")
    with pytest.raises(InputError, match=says):
        pigpen.train.export(make(), tmp_path / "cpu.onnx", game="buta")
    assert (tmp_path / "cpu.onnx").read_text() == "old"
