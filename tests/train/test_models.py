"""What people really have: models, their .zip files, wrappers and modules of many kinds."""

import pickle
import warnings
import zipfile
from contextlib import closing

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import SubprocVecEnv, VecMonitor, VecNormalize
from torch import nn

import pigpen
import pigpen.train
from pigpen import InputError
from pigpen.envs.registry import get_game
from pigpen.train.exporting.cpu_module import prepare_model
from pigpen.train.exporting.trained import Trained, trained

BUTA, FLIP = "pigpen/buta-v1", 54
SIZE = get_game("buta").layout.sizes["seen"]
BRIEFLY = {
    PPO: {"n_steps": 16, "batch_size": 16, "n_epochs": 1},
    MaskablePPO: {"n_steps": 16, "batch_size": 16, "n_epochs": 1},
    A2C: {},
    DQN: {"buffer_size": 64},
}

pytestmark = [
    pytest.mark.filterwarnings("ignore:.*Masked actions are replaced"),
    pytest.mark.filterwarnings("ignore:.*chooses a masked action"),
    pytest.mark.filterwarnings("ignore:.*is out of date"),
]


def learnt(algorithm, env):
    return algorithm("MlpPolicy", env, seed=0, **BRIEFLY[algorithm]).learn(32)


def positions(game="buta-v1"):
    """Observations, masks of all ones, and the same positions in the cards encoding."""
    batches = [pigpen.make_batch(game, 40), pigpen.make_batch(game, 40, encoding="cards")]
    own, cards = (batch.reset(seed=1) for batch in batches)
    for _ in range(20):
        actions = own.masks.argmax(axis=1)
        real = batches[0].real_actions()[np.arange(len(actions)), actions]
        own, cards = batches[0].step(actions), batches[1].step(real)
    return own.observations, np.ones_like(own.masks), cards.observations, batches[0].real_actions()


def assert_same_choices(agent, choose, game="buta-v1"):
    seen, everything, cards, real = positions(game)
    wanted = real[np.arange(len(seen)), choose(seen)]
    assert len(set(wanted)) > 1
    assert np.array_equal(agent.act(cards, everything), wanted)


def logits_of(module, game="buta", env=None, **settings):
    """What the CPU of a module gives, and its positions, without the slow step to ONNX."""
    prepared = prepare_model(Trained(module, env), game, **settings)
    inputs = torch.tensor(prepared.observations), torch.tensor(prepared.masks)
    with torch.no_grad():
        return prepared.cpu(*inputs), inputs[0].float(), inputs[1]


@pytest.mark.parametrize("algorithm", BRIEFLY)
@pytest.mark.parametrize("game", ["buta-v1", "pig-v1", "pig-v0"])
def test_a_model_is_an_agent_with_its_normalisation(algorithm, game):
    env = VecMonitor(VecNormalize(pigpen.train.make_vec_env(game, num_envs=2)))
    model = learnt(algorithm, env)
    for weights in model.policy.parameters():  # So that its choices vary.
        nn.init.normal_(weights)
    agent = pigpen.load_agent(model)
    assert (agent.name, agent.game.id) == (algorithm.__name__, game)
    scale = env.venv.normalize_obs
    assert_same_choices(agent, lambda seen: model.predict(scale(seen), deterministic=True)[0], game)


def test_a_model_and_its_zip_score_as_its_own_moves_do(tmp_path, pigpen_command):
    model, file = learnt(MaskablePPO, gymnasium.make(BUTA, memory="table")), tmp_path / "Model.ZIP"
    model.save(file)

    class ByHand:
        memory, encoding = "table", "relative"

        def act(self, observations, masks):
            return model.predict(observations, action_masks=masks, deterministic=True)[0]

    state = torch.get_rng_state()
    results = [pigpen.evaluate(one, "buta-v1", "random", 200) for one in (ByHand(), model, file)]
    assert len({(result["win_rate"], result["illegal_actions"]) for result in results}) == 1
    assert torch.equal(state, torch.get_rng_state())
    assert pigpen_command("bench", file, "--games", 8).status == 0
    with pytest.raises(InputError, match="plays Buta no Shippo"):
        pigpen.evaluate(model, "pig-v1")


@pytest.mark.parametrize("algorithm", BRIEFLY)
def test_a_zip_holds_the_same_policy(tmp_path, algorithm):
    model = learnt(algorithm, gymnasium.make(BUTA))
    model.save(tmp_path / "model.zip")
    saved, live = (prepare_model(trained(one)) for one in (tmp_path / "model.zip", model))
    assert saved.config.game.id == "buta-v1"
    assert torch.equal(saved.wanted, live.wanted)


def test_the_commands_export_a_zip(tmp_path, pigpen_command):
    model = learnt(DQN, gymnasium.make("pigpen/pig-v0", memory="table"))
    model.save(tmp_path / "model.zip")
    assert pigpen_command("export", tmp_path / "model.zip", "-o", tmp_path / "cpu.onnx").status == 0
    agent = pigpen.load_agent(tmp_path / "cpu.onnx")
    assert (agent.game.id, agent.memory) == ("pig-v0", "table")
    assert pigpen_command("agents", "add", tmp_path / "model.zip").status == 0
    assert pigpen.load_agent("model").metadata == agent.metadata


def test_a_model_is_an_opponent_as_it_was_when_it_sat_down():
    model = learnt(MaskablePPO, gymnasium.make(BUTA))
    agent, (_, everything, cards, _) = pigpen.load_agent(model), positions()
    before = agent.act(cards, everything)
    model.policy.action_net.bias.data[FLIP] = 1e6
    assert np.array_equal(pickle.loads(pickle.dumps(agent)).act(cards, everything), before)
    assert set(before) != {FLIP}
    env = gymnasium.make(BUTA, players=2, opponents=model)
    env.reset(seed=0)
    while not env.step(FLIP)[2]:
        pass
    assert np.all(np.array(env.unwrapped.record.moves) == FLIP)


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
            pigpen.load_agent(tmp_path / name, "buta")


@pytest.mark.parametrize("algorithm", [PPO, DQN])
@pytest.mark.parametrize("game", ["buta-v0", "buta-v1"])
def test_a_missing_vec_normalize_is_refused_unless_it_scaled_rewards(tmp_path, algorithm, game):
    file = tmp_path / "model.zip"
    env = VecNormalize(pigpen.train.make_vec_env(game, num_envs=2))
    learnt(algorithm, env).save(file)
    for model in (file, algorithm.load(file)):
        with pytest.raises(InputError, match="VecNormalize"):
            pigpen.load_agent(model)
    assert pigpen.load_agent(algorithm.load(file, env=env)).game.id == game

    learnt(algorithm, VecNormalize(env.venv, norm_obs=False)).save(file)
    assert pigpen.load_agent(algorithm.load(file)).game.id == game


def test_a_model_that_is_loaded_with_a_bare_environment_mentions_its_vec_normalize(tmp_path):
    bare = pigpen.train.make_vec_env("buta-v1", num_envs=2)
    learnt(PPO, VecNormalize(bare)).save(tmp_path / "model.zip")
    with pytest.warns(UserWarning, match="VecNormalize"):
        pigpen.load_agent(PPO.load(tmp_path / "model.zip", env=bare))


def test_normalize_observation_goes_into_the_file_and_is_missed_in_a_zip(tmp_path):
    env = wrappers.NormalizeObservation(gymnasium.make("pigpen/buta-v0"))
    model, file = learnt(PPO, env), tmp_path / "model.zip"
    model.save(file)
    with pytest.raises(InputError, match="NormalizeObservation"):
        pigpen.train.export(file, tmp_path / "cpu.onnx")
    pigpen.train.export(file, tmp_path / "cpu.onnx", env=env)
    env.update_running_mean = False
    assert_same_choices(
        pigpen.load_agent(tmp_path / "cpu.onnx"),
        lambda seen: model.predict(env.observation(seen), deterministic=True)[0],
        "buta-v0",
    )


def test_a_module_gets_the_settings_and_scaling_of_a_vector_environment():
    bare = gymnasium.make_vec("pigpen/buta-v0", 4, players=3)
    envs, module = wrappers.vector.NormalizeObservation(bare), nn.Linear(SIZE, 55)
    envs.reset(seed=0)
    envs.update_running_mean = False
    (logits,), seen, masks = logits_of(module, None, envs)
    wanted = module(torch.tensor(envs.observations(seen.numpy())).float())
    assert torch.allclose(logits[masks == 1], wanted[masks == 1], rtol=1e-4, atol=1e-2)
    halved = wrappers.vector.TransformObservation(bare, lambda seen: seen // 2)
    with pytest.raises(InputError, match="TransformObservation"):
        logits_of(module, None, halved)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: wrappers.TransformObservation(env, lambda seen: seen.clip(0, 0.5), None),
        lambda env: wrappers.TransformAction(env, lambda action: FLIP - action, None),
    ],
)
def test_a_wrapper_that_changes_the_game_is_refused(wrap):
    env = wrap(gymnasium.make(BUTA))
    with pytest.raises(InputError, match=type(env).__name__):
        pigpen.load_agent(PPO("MlpPolicy", env))


def test_harmless_wrappers_pass_and_an_unknown_one_is_mentioned():
    class Shaped(gymnasium.Wrapper):
        def step(self, action):
            return self.env.step(action)

    env = wrappers.FlattenObservation(wrappers.ClipReward(gymnasium.make(BUTA), 0, 1))
    model = learnt(MaskablePPO, env)
    with warnings.catch_warnings(action="error"):
        pigpen.load_agent(model)
    with pytest.warns(UserWarning, match="Shaped"):
        pigpen.load_agent(MaskablePPO("MlpPolicy", Shaped(env)))


def test_games_in_other_processes_tell_their_table_and_that_they_are_wrapped():
    def make():
        return wrappers.FlattenObservation(gymnasium.make(BUTA, players=3))

    with closing(SubprocVecEnv([make], start_method="fork")) as env:
        model = MaskablePPO("MlpPolicy", env)
        with pytest.warns(UserWarning, match="SubprocVecEnv"):
            assert [table.players for table in pigpen.load_agent(model).trained_tables()] == [3]
    assert pigpen.load_agent(model).game.id == "buta-v1"


class Answers(nn.Linear):
    def __init__(self, answer):
        super().__init__(SIZE, 55)
        self.answer = answer

    def forward(self, observations):
        return self.answer(super().forward(observations))


@pytest.mark.parametrize(
    ("answer", "outputs"),
    [
        (lambda logits: (logits, None), 1),
        (lambda logits: [logits, logits[:, :1]], 2),
        (lambda logits: (logits, logits[:, 0], None), 2),
        (lambda logits: (logits.softmax(dim=1), None), 1),
    ],
)
def test_a_module_may_return_a_tuple_or_probabilities(answer, outputs):
    module = Answers(answer)
    found, seen, masks = logits_of(module, sample=True)
    wanted = nn.Linear.forward(module, seen).masked_fill(masks == 0, -torch.inf)
    assert len(found) == outputs
    assert torch.allclose(found[0].softmax(dim=1), wanted.softmax(dim=1), atol=1e-3)


@pytest.mark.parametrize(
    ("answer", "says"),
    [(lambda logits: (logits, logits), "hidden state"), (lambda x: {"logits": x}, "not dict")],
)
def test_other_answers_are_refused(answer, says):
    with pytest.raises(InputError, match=says):
        logits_of(Answers(answer))


@pytest.mark.parametrize(
    ("game", "memory", "encoding"),
    [
        ("buta-v1", "perfect", "cards"),
        ("buta-v0", "table", "relative"),
        ("pig-v1", "seen", "cards"),
    ],
)
def test_the_size_of_a_module_tells_its_memory_and_encoding(game, memory, encoding):
    batch = pigpen.make_batch(game, 1, memory=memory, encoding=encoding)
    module = nn.Linear(batch.observation_space.shape[0], int(batch.action_space.n))
    config = prepare_model(Trained(module), game).config
    assert (config.game.id, config.memory, config.encoding) == (game, memory, encoding)
    with pytest.raises(InputError, match="say which game"):
        prepare_model(Trained(module))


@pytest.mark.parametrize("sample", [False, True])
def test_a_cpu_can_replace_masked_actions_as_an_environment_does(tmp_path, sample):
    module, file = Answers(lambda logits: (logits.softmax(dim=1), None)), tmp_path / "cpu.onnx"
    pigpen.train.export(module, file, "buta", sample=sample, replace_masked=True)
    seen = positions("buta")[0]
    masks = np.c_[pigpen.decode("buta", seen)["hand"], np.ones(len(seen), int)]
    own = module(torch.tensor(seen).float())[0].detach().numpy()
    wanted = (own if sample else np.eye(55)[own.argmax(axis=1)]) * masks
    wanted[:, FLIP] += 1 - wanted.sum(axis=1)
    assert np.allclose(pigpen.load_agent(file).probabilities(seen, masks), wanted, atol=1e-5)


def test_a_model_that_chooses_masked_actions_says_how_its_cpu_differs():
    with pytest.warns(UserWarning, match="replace_masked=True"):
        pigpen.load_agent(learnt(PPO, gymnasium.make(BUTA)))
