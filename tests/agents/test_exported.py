import copy
import json
import pickle
import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx
import pytest

import pigpen
from pigpen import InputError
from pigpen.agents.exported import ExportedAgent
from pigpen.agents.metadata import read_metadata

FIXTURES = Path(__file__).parents[1] / "fixtures"
CPU = FIXTURES / "buta-run-1" / "cpu.onnx"
FACTS = json.loads(onnx.load(CPU).metadata_props[0].value)


def with_metadata(path, facts):
    model = onnx.load(CPU)
    del model.metadata_props[:]
    if facts is not None:
        onnx.helper.set_model_props(model, {"pigpen": json.dumps(facts)})
    onnx.save(model, path)
    return path


@pytest.mark.parametrize("game", ["buta", "pig"])
def test_a_cpu_of_format_1_still_plays(game):
    result = pigpen.evaluate(FIXTURES / f"{game}-run-1" / "cpu.onnx", games=40)
    assert (result["game"], result["games"], result["illegal_actions"]) == (game, 40, 0)


@pytest.mark.parametrize("game", ["buta", "pig"])
def test_the_champions_are_small_and_have_values(game):
    champion = pigpen.load_agent("champion", game)
    step = pigpen.make_batch(game, 3, memory=champion.memory).reset(seed=0)
    assert len(champion.content) <= 2_000_000
    assert champion.values(step.observations, step.masks).shape == (len(step.masks),)


def test_external_weights_are_refused_by_name_from_any_folder(
    refusal, tmp_path, monkeypatch, agent_folder
):
    split = tmp_path / "split.onnx"
    onnx.save(
        onnx.load(CPU), split, save_as_external_data=True, location="weights.bin", size_threshold=99
    )
    for folder in (tmp_path.parent, tmp_path):
        monkeypatch.chdir(folder)
        assert "external data" in refusal("agents", "add", split)
        assert "external data" in refusal("bench", f"search:model={split}", "--game", "buta")
    assert not agent_folder.exists()
    joined = onnx.load(split)
    joined.metadata_props.add(key="location", value="Kyoto")
    onnx.save(joined, "joined.onnx")
    assert pigpen.load_agent("joined.onnx").game.name == "buta"


def test_a_copy_goes_on_with_the_same_draws():
    agent = pigpen.load_agent(FIXTURES / "pig-run-1", seed=3)
    step = pigpen.make_batch("pig", 600, encoding="cards").reset(seed=0)
    twins = [copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))]
    actions = agent.act(step.observations, step.masks)
    assert step.masks[np.arange(len(actions)), actions].all()
    for twin in twins:
        assert np.array_equal(twin.act(step.observations, step.masks), actions)


@pytest.mark.parametrize(
    ("facts", "says"),
    [
        (None, "not a Pigpen CPU"),
        ([], "no valid format version"),
        (FACTS | {"format": 3}, "newer than this Pigpen"),
        (
            FACTS | {"env_id": "pigpen/buta-v7"},
            "'pigpen/buta-v7', and this Pigpen has pigpen/buta-v1",
        ),
        (FACTS | {"memory": "table"}, "does not fit the game"),
        (FACTS | {"tables": [{"players": 77}]}, "damaged: players"),
        (
            FACTS | {"test_vectors": [FACTS["test_vectors"][0] | {"logits": [1] * 55}]},
            "its own test",
        ),
    ],
)
def test_foreign_metadata_is_refused_in_one_line(refusal, tmp_path, facts, says):
    assert says in refusal("bench", with_metadata(tmp_path / "cpu.onnx", facts))


@pytest.mark.parametrize("content", [b"", b"not a model", CPU.read_bytes()[:5000]], ids=len)
def test_a_damaged_file_is_refused_in_one_line(refusal, tmp_path, content):
    (tmp_path / "cpu.onnx").write_bytes(content)
    assert "damaged, or is not an ONNX file" in refusal("bench", tmp_path / "cpu.onnx")


def test_a_model_for_the_other_game_is_refused(refusal):
    assert "plays Buta no Shippo" in refusal("bench", CPU, "--game", "pig")


def test_keys_from_a_later_version_are_passed_over(tmp_path):
    agent = pigpen.load_agent(with_metadata(tmp_path / "cpu.onnx", FACTS | {"colour": "pink"}))
    assert agent.memory == FACTS["memory"]


def mutated(value, rng):
    odd = [None, True, -1, 2**70, 1.5, float("nan"), "", "x" * 999, [], [[]], {}, {"a": None}]
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        value = copy.copy(value)
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if rng.random() < 0.15:
            del value[key]
        else:
            value[key] = mutated(value[key], rng)
        return value
    return rng.choice(odd)


def test_fuzzed_metadata_is_read_or_refused():
    rng, refusals = random.Random(0), []
    for _ in range(400):
        try:
            read_metadata(json.dumps(mutated(FACTS, rng)))
        except InputError as error:
            refusals.append(str(error))
    assert 130 < len(refusals) < 400
    assert all(len(line) < 400 and "\n" not in line for line in refusals)


def test_fuzzed_files_are_loaded_or_refused():
    rng, whole, loaded = random.Random(0), CPU.read_bytes(), 0
    start = whole.index(b'{"format"')
    for _ in range(15):
        content = bytearray(whole)
        content[rng.randrange(start, len(whole))] = rng.randrange(256)
        with suppress(InputError):
            ExportedAgent("cpu.onnx", bytes(content))
            loaded += 1
    assert loaded < 15


@pytest.mark.parametrize(("seats", "says"), [(2, "shape (batch, 55, 5)"), (5, "not from 0 to 1")])
def test_foreign_win_chances_are_checked_on_loading(refusal, tmp_path, seats, says):
    model, make = onnx.load(CPU), onnx.helper.make_node
    model.graph.node.extend(
        [
            make("Constant", [], ["last_axis"], value_ints=[2]),
            make("Unsqueeze", ["logits", "last_axis"], ["one_seat"]),
            make("Concat", ["one_seat"] * seats, ["win_chances"], axis=2),
        ]
    )
    port = onnx.helper.make_tensor_value_info("win_chances", 1, ["batch", 55, seats])
    model.graph.output.append(port)
    onnx.save(model, tmp_path / "cpu.onnx")
    assert says in refusal("bench", tmp_path / "cpu.onnx")
