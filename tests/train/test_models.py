"""What people really have: models, their .zip files, wrappers and modules of many kinds."""

import pickle
import zipfile
from contextlib import closing
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from sb3_contrib import QRDQN, MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecCheckNan,
    VecFrameStack,
    VecNormalize,
)
from torch import nn

import pigpen
import pigpen.train
from pigpen import InputError
from pigpen.train.exporting.model_agent import ModelAgent

BUTA, FLIP, SIZE = "pigpen/buta-v1", 54, 313
BRIEFLY = {
    PPO: {"n_steps": 16, "batch_size": 16, "n_epochs": 1},
    MaskablePPO: {"n_steps": 16, "batch_size": 16, "n_epochs": 1},
    A2C: {},
    DQN: {"buffer_size": 64},
    QRDQN: {"buffer_size": 64, "policy_kwargs": {"n_quantiles": 3}},
}

pytestmark = pytest.mark.filterwarnings("ignore:.*Masked actions are replaced")


def learnt(algorithm, env):
    return algorithm("MlpPolicy", env, seed=0, **BRIEFLY[algorithm]).learn(32)


def positions(game="buta", **options):
    """A step of the batch after some turns."""
    batch = pigpen.make_batch(game, 40, **options)
    step, rng = batch.reset(seed=1), np.random.default_rng(0)
    for _ in range(20):
        step = batch.step((step.masks * rng.random(step.masks.shape)).argmax(axis=1))
    return step.observations, step.masks


def assert_same_choices(agent, choose, game="buta", **options):
    seen, masks = positions(game, **options)
    wanted = choose(seen)
    assert len(set(wanted)) > 1
    assert np.array_equal(agent.probabilities(seen, np.ones_like(masks)).argmax(axis=1), wanted)


def cpu_of(model, game=None, **settings):
    """What `export` would write, without the step to ONNX."""
    return ModelAgent.of("it", model, game, **settings)


def masked_softmax(logits, masks):
    return logits.detach().masked_fill(torch.tensor(masks) == 0, -torch.inf).softmax(dim=1)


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


class Answers(nn.Linear):
    def __init__(self, answer):
        super().__init__(SIZE, 55)
        self.answer = answer

    def forward(self, observations):
        return self.answer(super().forward(observations))


@pytest.mark.parametrize(
    ("answer", "has_values"),
    [
        (lambda logits: (logits, None), False),
        (lambda logits: [logits, logits[:, :1]], True),
        (lambda logits: (logits, logits[:, 0], None), True),
        (lambda logits: (logits.softmax(dim=1), None), False),
    ],
)
def test_a_module_may_return_a_tuple_or_probabilities(answer, has_values):
    module, (seen, masks) = Answers(answer), positions()
    agent = pigpen.load_agent(module, "buta")
    wanted = masked_softmax(nn.Linear.forward(module, torch.tensor(seen)), masks)
    assert agent.has_values == has_values
    assert np.allclose(agent.probabilities(seen, masks), wanted, atol=1e-5)


@pytest.mark.parametrize(
    ("answer", "says"),
    [(lambda logits: (logits, logits), "state_size"), (lambda x: {"logits": x}, "not dict")],
)
def test_other_answers_are_refused(answer, says):
    with pytest.raises(InputError, match=says):
        pigpen.load_agent(Answers(answer), "buta")


def test_a_module_is_told_its_game_memory_and_encoding():
    space = pigpen.make_batch("buta", 1, memory="perfect", encoding="cards").observation_space
    module = nn.Linear(*space.shape, 55)
    with pytest.raises(InputError, match="say which game"):
        pigpen.load_agent(module)
    with pytest.raises(InputError, match="give its env, or its memory and encoding"):
        pigpen.load_agent(module, "buta")
    assert cpu_of(module, "buta", memory="perfect", encoding="cards").memory == "perfect"
    module.memory, module.encoding = "perfect", "cards"
    assert pigpen.load_agent(module, "buta").memory == "perfect"


def test_a_module_with_a_method_of_an_agent_is_asked_by_it():
    class Flipper(nn.Linear):
        def act(self, observations, masks):
            return [FLIP] * len(masks)

    assert set(pigpen.load_agent(Flipper(1, 1), "buta").act(*positions())) == {FLIP}


@pytest.mark.parametrize("sample", [False, True])
def test_a_cpu_can_replace_masked_actions_as_an_environment_does(tmp_path, sample):
    module, file = Answers(lambda logits: (logits.softmax(dim=1), None)), tmp_path / "cpu.onnx"
    pigpen.train.export(module, file, "buta", sample=sample, replace_masked=True)
    seen, masks = positions()
    own = module(torch.tensor(seen))[0].detach().numpy()
    wanted = (own if sample else np.eye(55)[own.argmax(axis=1)]) * masks
    wanted[:, FLIP] += 1 - wanted.sum(axis=1)
    assert np.allclose(pigpen.load_agent(file).probabilities(seen, masks), wanted, atol=1e-5)
