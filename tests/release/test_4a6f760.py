"""What commit 4a6f760 wrote still opens, and its runs go on.

The tests of its replays, its kept solution and its review are with those of play and the solver.
"""

import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

import pigpen
import pigpen.train
from pigpen.train.recipes.loading import load_recipe
from pigpen.train.runs.folder import RunFolder

FILES = Path(__file__).with_name("4a6f760")
RECORDED = json.loads((FILES / "recorded.json").read_text())


@pytest.fixture
def released_files(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "files"))
    monkeypatch.syspath_prepend(tmp_path / "files")


def answers(path, recorded):
    agent, inputs = pigpen.load_agent(path), (recorded["observations"], recorded["masks"])
    return np.column_stack([agent.probabilities(*inputs), agent.values(*inputs)])


def as_recorded(recorded):
    return pytest.approx(np.column_stack([recorded["probabilities"], recorded["values"]]), abs=1e-3)


@pytest.mark.parametrize("name", RECORDED["cpus"])
def test_cpus_give_the_same_probabilities(name):
    recorded = RECORDED["cpus"][name]
    assert answers(FILES / "cpus" / f"{name}.onnx", recorded) == as_recorded(recorded)


@pytest.mark.slow
@pytest.mark.parametrize("name", RECORDED["runs"])
def test_a_run_exports_the_same_cpu_and_resumes(name, run):
    folder, recorded = RunFolder(Path("unfinished", name)), RECORDED["runs"][name]
    run(f"export unfinished/{name} -o out.onnx")
    assert answers("out.onnx", recorded) == as_recorded(recorded)

    before = folder.checkpoint()["history"]
    resumed = pigpen.train.train(folder.path, resume=True, games=2)
    assert resumed.history[: len(before)] == before
    assert resumed.history[-1]["steps"] >= folder.recipe().steps > recorded["steps"]
    assert not np.array_equal(answers(resumed, recorded), answers("out.onnx", recorded))
    assert (resumed.result["rules"].get("time_up") == "void") == (name == "pig-v0-mappo")
    assert folder.facts()["format"] == 2


@pytest.mark.parametrize(("name", "tables"), [("buta-td", [2, 3]), ("pig-mappo", [3, 4])])
def test_games_that_were_stored_as_bare_bytes_are_read_rightly(name, tables):
    parts = RunFolder(FILES / "unfinished" / name).checkpoint()["algorithm"]["games"]
    parts = [part.get("states", part) for part in parts]
    assert np.unique(np.concatenate([part["players"] for part in parts])).tolist() == tables
    for part in parts:  # These fields come late in the records, so a wrong offset would show.
        if name == "buta-td":
            assert (np.sort(part["order"][:, :52]) == np.arange(52)).all()
        else:
            assert np.allclose(part["speed"][:, 0], 0.7)
            assert all(len(set(deck[:12])) == 12 for deck in part["deck"])


@pytest.mark.slow
def test_an_exploiter_resumes(run):
    recorded = RECORDED["exploit"]
    run("exploit safe --players 2 --max-turns 100 --games 20 --out exploit --resume")
    values = answers("exploit/scratch", recorded)[:, -1]
    assert values == pytest.approx(recorded["values"], abs=1e-3)


@pytest.mark.parametrize(
    "path", sorted(FILES.glob("recipes/shipped/**/*.toml")), ids=lambda path: path.stem
)
def test_the_shipped_recipes_keep_their_meaning(path):
    stored, recipe = tomllib.loads(path.read_text()), load_recipe(path)
    on_version_0 = stored["game"] in ("buta", "pig")
    is_shared = stored.get("network", {}).get("kind") == "shared"
    assert recipe.config().encoding == ("cards" if on_version_0 or is_shared else "relative")
    if stored["game"].startswith("pig"):
        wanted = "void" if on_version_0 else "smallest_sets"
        assert {table.time_up for table in recipe.tables()} == {wanted}
