"""The file that an export writes, and the models that it takes or refuses."""

import json
import logging
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from sb3_contrib import MaskablePPO
from torch import nn

import pigpen
import pigpen.train
from pigpen import InputError
from pigpen.envs.encodings import all_encodings
from pigpen.envs.registry import get_game
from pigpen.train.exporting import converters

FIXTURES = Path(__file__).parents[2] / "fixtures"
SIZE = get_game("buta").layout.sizes["seen"]

SYMBOLIC = converters.symbolic


@pytest.fixture(autouse=True)
def only_the_quick_converter(monkeypatch):
    """The slow one would hide a network or an encoding that the tracer no longer converts."""
    monkeypatch.setattr(converters, "symbolic", lambda *_: pytest.fail("the trace was not used"))


def positions(game="buta", **options):
    batch = pigpen.make_batch(game, 50, encoding="cards", **options)
    player, step = pigpen.load_agent("random", game), batch.reset(seed=1)
    for _ in range(30):
        step = batch.step(player.act(step.observations, step.masks))
    return step.observations, step.masks


def test_a_stock_model_plays_the_same_and_knows_its_table(tmp_path):
    env = gymnasium.make("pigpen/buta-v1", encoding="cards", players=3, jokers=2)
    model = MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0).learn(64)
    pigpen.train.export(model, tmp_path / "cpu.onnx", sample=False)
    agent, (seen, masks) = pigpen.load_agent(tmp_path / "cpu.onnx"), positions()
    wanted, _ = model.predict(seen, action_masks=masks, deterministic=True)
    assert np.array_equal(agent.act(seen, masks), wanted)
    values = model.policy.predict_values(torch.as_tensor(seen)).detach()[:, 0]
    assert np.allclose(agent.values(seen, masks), values, atol=1e-4)
    assert [table.label() for table in agent.metadata.trained_tables()] == ["3 players, jokers=2"]
    assert [path.name for path in tmp_path.iterdir()] == ["cpu.onnx"]


@pytest.mark.parametrize(
    ("game", "encoder"),
    [
        pytest.param(game, encoder, marks=() if encoder.memory == "seen" else pytest.mark.slow)
        for game in ("buta", "pig")
        for encoder in all_encodings(get_game(game))
    ],
    ids=str,
)
def test_every_encoding_goes_into_the_file(tmp_path, game, encoder):
    torch.manual_seed(0)
    module, file = nn.Linear(encoder.size, encoder.n_actions), tmp_path / "cpu.onnx"
    pigpen.train.export(module, file, game, encoder.memory, encoding=encoder.name)
    agent = pigpen.load_agent(file)
    assert agent.metadata.observation == agent.game.layout.describe(encoder.memory)

    cards, masks = positions(game, memory=encoder.memory, **encoder.usual_rules)
    seen, own_masks, real = encoder.from_cards(cards, masks)
    logits = module(torch.tensor(seen).float()).detach()
    wanted = logits.masked_fill(torch.tensor(own_masks) == 0, -torch.inf).softmax(dim=1).numpy()
    found = agent.probabilities(cards, masks)
    assert np.allclose(found, encoder.real_weights(wanted, real), atol=1e-4)
    assert np.allclose(agent.probabilities(seen, own_masks), wanted, atol=1e-4)


def test_a_model_of_the_suits_encoding_makes_legal_moves_at_other_tables(tmp_path):
    env = pigpen.train.make_vec_env("buta", 1, encoding="suits", match="suit", memory="recent")
    model, file = MaskablePPO("MlpPolicy", env, seed=0), tmp_path / "cpu.onnx"
    pigpen.train.export(model, file)
    result = pigpen.evaluate(file, vs="random", games=12, match="suit_or_rank", jokers=2)
    assert (result["illegal_actions"], len(result["untrained"])) == (0, 1)
    with pytest.raises(InputError, match="needs match='suit' and jokers=0"):
        pigpen.train.export(model, file, jokers=2)


def test_a_torch_module_is_sampled_and_left_as_it_was(tmp_path):
    module = nn.Sequential(nn.Linear(SIZE, 55), nn.Dropout(0.5))
    pigpen.train.export(module, tmp_path / "cpu.onnx", game="buta", encoding="cards", players=2)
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
    assert facts["env_id"] == f"pigpen/{game}-v1"
    assert (facts["format"], "encoding" in facts) == (1, False)
    assert sum(field["size"] for field in facts["observation"]) == seen.shape[1]


class Bent(nn.Linear):
    def __init__(self, bend):
        super().__init__(SIZE, 55)
        self.bend = bend

    def forward(self, observations):
        return self.bend(super().forward(observations))


def test_what_the_tracer_cannot_convert_takes_the_slow_way_in_silence(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(converters, "symbolic", SYMBOLIC)
    module, file = Bent(torch.special.erfc), tmp_path / "cpu.onnx"
    logging.disable(logging.INFO)
    try:
        pigpen.train.export(module, file, "buta", encoding="cards")
        assert logging.root.manager.disable == logging.INFO
    finally:
        logging.disable(logging.NOTSET)
    assert capfd.readouterr() == ("", "")
    assert b".py" not in file.read_bytes()
    assert_plays_as(pigpen.load_agent(file), module)


def test_another_program_opens_the_file_without_a_warning(tmp_path, capfd):
    module = Bent(lambda x: x.scatter_reduce(1, (x > 0).long(), x, "amax"))
    pigpen.train.export(module, tmp_path / "cpu.onnx", "buta", encoding="cards")
    onnxruntime.InferenceSession(tmp_path / "cpu.onnx")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: nn.Linear(10, 55), f"observations of {SIZE} numbers"),
        (lambda: nn.Linear(SIZE, 16), "must return 55 finite logits"),
        (lambda: "model.zip", "cannot read model.zip"),
        (lambda: print, "not builtin_function"),
        (lambda: Bent(lambda x: 9 * (x - x.mean(dim=0))), "does not play as the model does"),
        (lambda: Bent(lambda x: (x, x[:, 0] - x[:, 0].mean())), "a value is off"),
        (lambda: Bent(lambda x: x if x.max() < 1e6 else -x), "torch cannot export"),
    ],
)
def test_a_failed_export_keeps_the_old_file(tmp_path, monkeypatch, make, says):
    monkeypatch.setattr(converters, "symbolic", converters.traced)
    (tmp_path / "cpu.onnx").write_text("old")
    with pytest.raises(InputError, match=says):
        pigpen.train.export(make(), tmp_path / "cpu.onnx", "buta", encoding="cards")
    assert (tmp_path / "cpu.onnx").read_text() == "old"


def test_a_refusal_names_the_whole_cause(tmp_path, monkeypatch):
    def symbolic(*_):
        raise RuntimeError("general advice") from TypeError("padding " * 100 + "the real cause")

    monkeypatch.setattr(converters, "symbolic", symbolic)
    module = Bent(torch.special.erfc)
    with pytest.raises(InputError, match=r"tracer, .*erfc.*torch.export, .* the real cause"):
        pigpen.train.export(module, tmp_path / "cpu.onnx", "buta", encoding="cards")


def assert_plays_as(agent, module):
    seen, masks = positions()
    wanted = module(torch.tensor(seen).float()).detach().softmax(dim=1)
    assert np.allclose(agent.probabilities(seen, np.ones_like(masks)), wanted, atol=1e-5)


def test_a_module_may_take_the_size_of_its_batch_from_len(tmp_path):
    class Reader(nn.Module):
        def __init__(self):
            super().__init__()
            self.lstm = nn.LSTM(4, 55, batch_first=True)

        def forward(self, seen):
            return self.lstm(seen[:, :12].reshape(len(seen), 3, 4))[0][:, -1]

    pigpen.train.export(module := Reader(), tmp_path / "cpu.onnx", "buta", encoding="cards")
    assert_plays_as(pigpen.load_agent(tmp_path / "cpu.onnx"), module)
    assert "len" not in globals()


@pytest.mark.filterwarnings("ignore:`torch.jit.* is deprecated")
@pytest.mark.parametrize(
    "convert",
    [
        torch.jit.script,
        lambda module: torch.jit.trace(module, torch.zeros(2, SIZE)),
        lambda module: torch.jit.freeze(torch.jit.script(module.eval())),
        lambda module: nn.Sequential(torch.jit.script(module), nn.Identity()),
    ],
    ids=["scripted", "traced", "frozen", "nested"],
)
def test_a_torchscript_module_plays_is_pickled_and_is_exported(tmp_path, convert):
    class Told(nn.Sequential):
        encoding = "cards"

    modules = [convert(nn.Sequential(nn.Linear(SIZE, 55), nn.Tanh())) for _ in range(2)]
    live, other = (pigpen.load_agent(Told(module), "buta") for module in modules)
    pigpen.train.export(modules[0], tmp_path / "cpu.onnx", "buta", encoding="cards")
    sent = pickle.loads(pickle.dumps(live))
    for agent in live, sent, pigpen.load_agent(tmp_path / "cpu.onnx"):
        assert_plays_as(agent, modules[0])
    assert sent.model_hash == live.model_hash != other.model_hash


class WithChances(nn.Linear):
    def __init__(self, encoder, finish=lambda chances: chances.softmax(2)):
        super().__init__(encoder.size, 6 * encoder.n_actions)
        self.actions, self.finish = encoder.n_actions, finish

    def forward(self, observations):
        parts = super().forward(observations).view(-1, self.actions, 6)
        return parts[:, :, 0], None, self.finish(parts[:, :, 1:])


def encoding(name):
    encoders = all_encodings(get_game("buta"))
    return next(one for one in encoders if (one.name, one.memory) == (name, "seen"))


@pytest.mark.parametrize("name", ["cards", "relative", "suits"])
def test_win_chances_go_into_the_file_for_legal_moves_and_real_seats(tmp_path, name):
    torch.manual_seed(0)
    encoder, file = encoding(name), tmp_path / "cpu.onnx"
    module = WithChances(encoder)
    pigpen.train.export(module, file, "buta", encoding=name)
    agent, (cards, masks) = pigpen.load_agent(file), positions(players=3, match="suit")
    seen, own_masks, real = encoder.from_cards(cards, masks)
    wanted = module(torch.tensor(seen).float())[2].detach().numpy()
    wanted *= own_masks[:, :, None] * [1, 1, 1, 0, 0]
    found = agent.win_chances(cards, masks)
    assert (found.shape, agent.has_values) == ((len(cards), 55, 5), False)
    assert not found[masks == 0].any()
    assert np.allclose(np.take_along_axis(found, real[:, :, None], 1), wanted, atol=1e-5)
    assert np.allclose(agent.win_chances(seen, own_masks), wanted, atol=1e-5)


@pytest.mark.parametrize(
    ("finish", "says"),
    [
        (lambda x: x.softmax(2)[:, :, :2], r"win chances of shape \(55, 5\)"),
        (lambda x: x, "from 0 to 1, not logits"),
        (lambda x: (x - x.mean(0)).softmax(2), "a win chance is off"),
    ],
)
def test_wrong_win_chances_are_not_exported(tmp_path, monkeypatch, finish, says):
    monkeypatch.setattr(converters, "symbolic", converters.traced)
    module = WithChances(encoding("cards"), finish)
    with pytest.raises(InputError, match=says):
        pigpen.train.export(module, tmp_path / "cpu.onnx", "buta", encoding="cards")


def test_win_chances_come_before_a_next_state_and_leave_the_state_alone(tmp_path):
    class Counting(WithChances):
        state_size = 1

        def forward(self, observations, state):
            return *super().forward(observations + state), state + 1

    module, file = Counting(encoding("cards")), tmp_path / "cpu.onnx"
    pigpen.train.export(module, file, "buta", encoding="cards")
    agent, (seen, masks) = pigpen.load_agent(file), positions(players=5)
    for turn in range(2):
        wanted = module(torch.tensor(seen).float(), turn)[2].detach().numpy() * masks[:, :, None]
        for _ in range(2):
            assert np.allclose(agent.win_chances(seen, masks), wanted, atol=1e-5)
        agent.act(seen, masks)
