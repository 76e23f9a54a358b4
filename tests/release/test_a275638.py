"""What commit a275638 wrote still opens, and its runs go on."""

import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

import pigpen
import pigpen.play
import pigpen.train
from pigpen.train.recipes.loading import load_recipe

from . import released

FILES = Path(__file__).with_name("a275638")
RUNS = json.loads((FILES / "recorded.json").read_text())["runs"]
(RECORDING,) = (FILES / "recordings").iterdir()


@pytest.fixture
def released_files(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "files"))


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def assert_plays_as_recorded(source, name):
    recorded = RUNS[name]
    inputs = recorded["observations"], recorded["masks"]
    # Each question gets an agent of its own, because one of the CPUs has a state.
    probabilities = pigpen.load_agent(source).probabilities(*inputs)
    values = pigpen.load_agent(source).values(*inputs)
    assert probabilities == pytest.approx(np.array(recorded["probabilities"]), abs=2e-3)
    assert values == pytest.approx(recorded["values"], abs=1e-3)


@pytest.mark.parametrize("name", RUNS)
def test_cpus_give_the_same_probabilities(name):
    assert_plays_as_recorded(FILES / "runs" / name / "cpu.onnx", name)


@pytest.mark.parametrize(
    "name",
    [name if name == "mappo-muon" else pytest.param(name, marks=pytest.mark.slow) for name in RUNS],
)
def test_a_run_exports_the_same_cpu_and_goes_on(name, run):
    run(f"export runs/{name} -o again.onnx")
    assert_plays_as_recorded("again.onnx", name)

    steps = RUNS[name]["steps"]
    longer = pigpen.train.train(f"runs/{name}", resume=True, changes={"steps": 2 * steps}, games=2)
    logged = [row["steps"] for row in longer.history]
    assert steps in logged
    assert logged[-1] >= 2 * steps


@pytest.mark.parametrize("path", sorted(FILES.glob("recipes/*.toml")), ids=lambda path: path.stem)
def test_the_shipped_recipes_keep_their_settings(path):
    stored = tomllib.loads(path.read_text())
    algorithm = stored.get("algorithm", "ppo")
    loaded = load_recipe(path).model_dump(mode="json")
    assert loaded["steps"] == stored["steps"]
    for section in ("network", algorithm):
        for key, value in stored.get(section, {}).items():
            # One number may stand for a list that has it for each number of players.
            assert np.all(np.array(loaded[section][key]) == value), f"{section}.{key}"


def test_a_recording_opens_and_its_review_keeps_every_key():
    assert list(pigpen.play.load_replay(RECORDING).moves) == read_json(RECORDING)["moves"]
    old = read_json(FILES / "review.json")
    new = json.loads(json.dumps(pigpen.review(RECORDING, "champion-v2")))
    # That release's champion was not trained for this deck, so the moves it dislikes are doubts.
    assert released.key_paths(old["mistakes"]) <= released.key_paths(new["doubts"])
    assert old.keys() <= new.keys()
    assert old["seats"][0].keys() <= new["seats"][0].keys()


def test_a_web_folder_plays_and_can_be_exported_again(run):
    assert_plays_as_recorded("site", "ppo")
    Path("site/mine.js").write_text("// mine")
    run("export runs/mappo-muon --web site")
    assert_plays_as_recorded("site", "mappo-muon")
    assert Path("site/mine.js").read_text() == "// mine"


def test_a_sweep_is_compared_again_in_the_folder_of_its_comparison(run):
    old = read_json("comparison/comparison.json")
    new = json.loads(run("compare tiny=sweep safe --games 20 --out comparison --json"))
    assert new == read_json("comparison/comparison.json")
    assert released.key_paths(old) <= released.key_paths(new)
    assert [one["mean"] for one in new["methods"]] == [one["mean"] for one in old["methods"]]
