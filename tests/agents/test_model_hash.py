"""A model is known by its contents."""

import copy
import json
import pickle

import pytest
import torch
from sb3_contrib import MaskablePPO
from torch import nn

import pigpen
import pigpen.train
from pigpen.agents.metadata import KEY
from pigpen.agents.onnx_parts import with_metadata


def hash_of(agent, **options):
    return pigpen.load_agent(agent, "buta", **options).model_hash


def linear(seed):
    batch = pigpen.make_batch("buta", 1)
    torch.manual_seed(seed)
    return nn.Linear(batch.observation_space.shape[0], int(batch.action_space.n))


def champion_with(path, **changes):
    champion = pigpen.load_agent("champion-v0", "buta")
    text = json.dumps(champion.metadata.model_dump() | changes)
    path.write_bytes(with_metadata(champion.content, KEY, text))
    return path


def test_a_file_is_known_by_its_network_and_not_by_its_name_or_notes(tmp_path):
    noted = champion_with(tmp_path / "noted.onnx", training={"lab": "another"})
    assert pigpen.load_agent(noted).metadata.training == {"lab": "another"}
    assert hash_of(noted) == hash_of("champion-v0") != hash_of("champion-v1")


def test_taking_the_best_move_makes_another_player(tmp_path):
    drawing = champion_with(tmp_path / "drawing.onnx", sample=True)
    assert hash_of(drawing) != hash_of(champion_with(tmp_path / "best.onnx", sample=False))


def test_the_hash_that_stored_results_hold_never_changes():
    assert hash_of("champion-v0") == "0104a2571a878458"


def test_search_has_the_hash_of_its_model():
    assert hash_of("search:simulations=2,model=champion-v0") == hash_of("champion-v0")


@pytest.mark.parametrize("agent", ["tips", "perfect", lambda observation, mask: mask.argmax()])
def test_an_agent_without_a_known_model_has_no_hash(agent):
    assert hash_of(agent) is None


def test_a_live_module_is_known_by_its_weights_and_settings():
    first = linear(0)
    assert hash_of(first) == hash_of(linear(0)) != hash_of(linear(1))
    assert pickle.loads(pickle.dumps(pigpen.load_agent(first, "buta"))).model_hash == hash_of(first)
    for attribute in (0.5, torch.ones(3)):
        changed = copy.deepcopy(first)
        changed.temperature = attribute
        assert hash_of(changed) != hash_of(first)


def test_a_module_that_answers_by_itself_is_known_by_its_weights_too():
    modules = [linear(0), linear(0), linear(1)]
    for module in modules:
        module.act = lambda observations, masks: masks.argmax(axis=1)
    assert hash_of(modules[0]) == hash_of(modules[1]) != hash_of(modules[2])


def test_two_exports_of_the_same_weights_have_one_hash(tmp_path):
    for name in ("first.onnx", "second.onnx"):
        pigpen.train.export(linear(0), tmp_path / name, "buta")
    assert hash_of(tmp_path / "first.onnx") == hash_of(tmp_path / "second.onnx")


def test_a_stable_baselines3_model_has_the_hash_of_its_zip(tmp_path):
    env = pigpen.train.make_vec_env("buta", num_envs=1, players=2)
    model, other = (MaskablePPO("MlpPolicy", env, seed=seed) for seed in (0, 1))
    model.save(tmp_path / "model.zip")
    assert hash_of(tmp_path / "model.zip", trust=True) == hash_of(model) != hash_of(other)
