"""What a CPU takes from the environment of its model: the tables and the wrappers."""

from contextlib import closing
from functools import partial

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecFrameStack,
    VecNormalize,
)
from torch import nn

import pigpen
import pigpen.train
from pigpen import InputError
from tests.train.exporting.models import (
    BUTA,
    FLIP,
    SIZE,
    assert_same_choices,
    cpu_of,
    learnt,
    positions,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*Masked actions are replaced")


@pytest.mark.parametrize("algorithm", [PPO, DQN])
@pytest.mark.parametrize("encoding", ["cards", "relative"])
def test_a_missing_vec_normalize_is_refused_unless_it_scaled_rewards(tmp_path, algorithm, encoding):
    file = tmp_path / "model.zip"
    env = VecNormalize(pigpen.train.make_vec_env("buta", 2, encoding=encoding))
    learnt(algorithm, env).save(file)
    lost = [file, algorithm.load(file), *[algorithm.load(file, env=env.venv)] * (algorithm is PPO)]
    for model in lost:
        with pytest.raises(InputError, match="VecNormalize"):
            pigpen.load_agent(model, trust=True)
    assert pigpen.load_agent(algorithm.load(file, env=env)).game.name == "buta"

    env = VecNormalize(env.venv, norm_obs=False)
    learnt(algorithm, env).save(file)
    for model in algorithm.load(file), algorithm.load(file, env=env):
        assert pigpen.load_agent(model).game.name == "buta"


def test_normalize_observation_goes_into_the_file_and_is_missed_in_a_zip(tmp_path):
    env = wrappers.NormalizeObservation(gymnasium.make(BUTA, encoding="cards"))
    model, file = learnt(PPO, env), tmp_path / "model.zip"
    model.save(file)
    with pytest.raises(InputError, match="NormalizeObservation"):
        pigpen.train.export(file, tmp_path / "cpu.onnx", trust=True)
    pigpen.train.export(file, tmp_path / "cpu.onnx", env=env, trust=True)
    env.update_running_mean = False
    assert_same_choices(
        pigpen.load_agent(tmp_path / "cpu.onnx"),
        lambda seen: model.predict(env.observation(seen), deterministic=True)[0],
        encoding="cards",
    )


def test_a_module_gets_the_settings_and_scaling_of_a_vector_environment():
    bare = gymnasium.make_vec(BUTA, 4, players=3, ranks=9)
    envs, module = wrappers.vector.NormalizeObservation(bare), nn.Linear(SIZE, 55)
    envs.reset(seed=0)
    envs.update_running_mean = False
    agent = cpu_of(module, env=envs, rules={"players": 2})
    assert [(table.players, table.ranks) for table in agent.trained_tables()] == [(2, 9)]
    assert_same_choices(
        agent, lambda seen: module(torch.tensor(envs.observations(seen)).float()).argmax(1).numpy()
    )
    halved = wrappers.vector.TransformObservation(bare, lambda seen: seen / 2)
    with pytest.raises(InputError, match="TransformObservation"):
        cpu_of(module, env=halved)


class Shaped(gymnasium.Wrapper):
    def step(self, action):
        return self.env.step(action)


class Doubled(wrappers.NormalizeObservation):
    def observation(self, observation):
        return 2 * super().observation(observation)


def clipped(env, limit):
    return wrappers.TransformObservation(env, lambda seen: seen.clip(-limit, limit), None)


def clipped_after_scaling(env):
    env = clipped(wrappers.NormalizeObservation(env), 10)
    env.reset(seed=0)
    return env


@pytest.mark.parametrize(
    "wrap",
    [
        partial(clipped, limit=0.5),
        clipped_after_scaling,
        lambda env: wrappers.TransformAction(env, lambda action: FLIP - action, None),
        lambda env: wrappers.MaxAndSkipObservation(env, 2),
        lambda env: wrappers.DelayObservation(env, 1),
        lambda env: wrappers.StickyAction(env, 0.1),
        lambda env: wrappers.FrameStackObservation(env, 2),
        lambda env: VecFrameStack(DummyVecEnv([lambda: env]), 2),
        Shaped,
        Doubled,
    ],
)
def test_a_wrapper_that_may_change_the_game_is_refused_by_name(wrap):
    env = wrap(gymnasium.make(BUTA))
    with pytest.raises(InputError, match=f"the wrapper {type(env).__name__} "):
        pigpen.load_agent(PPO("MlpPolicy", env))


def test_harmless_wrappers_pass_and_any_other_can_be_left_out():
    class Halved(gymnasium.RewardWrapper):
        def reward(self, reward):
            return reward / 2

    env = wrappers.FlattenObservation(wrappers.NormalizeReward(gymnasium.make(BUTA, players=3)))
    env = wrappers.RecordEpisodeStatistics(Halved(clipped(env, 10)))
    assert pigpen.load_agent(learnt(MaskablePPO, env)).trained_tables()[0].players == 3
    assert cpu_of(learnt(MaskablePPO, Shaped(env)), env=env.unwrapped).trained_tables()
    with pytest.raises(InputError, match="Shaped"):
        cpu_of(
            nn.Linear(SIZE, 55),
            env=DummyVecEnv([lambda: env, lambda: Shaped(gymnasium.make(BUTA))]),
        )


@pytest.mark.parametrize(
    "vectorised",
    [
        partial(SubprocVecEnv, start_method="fork"),
        partial(gymnasium.vector.AsyncVectorEnv, context="fork"),
    ],
    ids=["SubprocVecEnv", "AsyncVectorEnv"],
)
def test_games_in_other_processes_tell_their_table_and_their_wrappers(vectorised):
    def make():
        env = wrappers.NormalizeObservation(
            wrappers.ClipReward(gymnasium.make(BUTA, players=3), 0, 1)
        )
        env.reset(seed=0)
        for _ in range(5):
            env.step(FLIP)
        return env

    module, turns = nn.Linear(SIZE, 55), positions()
    wanted = cpu_of(module, env=make()).probabilities(*turns)
    assert not np.allclose(wanted, cpu_of(module, "buta").probabilities(*turns), atol=0.1)
    with closing(vectorised([make])) as envs:
        agent = cpu_of(module, env=envs)
    assert [table.players for table in agent.trained_tables()] == [3]
    assert np.array_equal(agent.probabilities(*turns), wanted)
    with pytest.raises(InputError, match="env is closed"):
        cpu_of(module, "buta", env=envs)
    with closing(vectorised([lambda: clipped(make(), 1)])) as envs:
        with pytest.raises(InputError, match="TransformObservation is in another process"):
            cpu_of(module, env=envs)
        envs.reset()


def test_every_table_of_vary_is_recorded(tmp_path):
    vary = {"players": [3, 2, 3], "jokers": [0, 2]}
    model = learnt(MaskablePPO, pigpen.train.make_vec_env("buta", 2, vary=vary, encoding="cards"))
    pigpen.train.export(model, tmp_path / "cpu.onnx")
    batch = pigpen.make_batch("buta", 1, vary=vary)
    for agent in pigpen.load_agent(tmp_path / "cpu.onnx"), cpu_of(nn.Linear(SIZE, 55), env=batch):
        tables = [(table.players, table.jokers) for table in agent.trained_tables()]
        assert tables == [(3, 0), (3, 2), (2, 0), (2, 2)]
