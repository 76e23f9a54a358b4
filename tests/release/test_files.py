"""What commit 0535245 wrote still opens, and its runs go on."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import pigpen
import pigpen.play
import pigpen.train

from . import released

pytestmark = pytest.mark.usefixtures("released_files")

# Each run was stopped before its end, and its last checkpoint is at 256 of 384 steps.
each_run = pytest.mark.parametrize("name", ["buta-mlp", "pig-shared", "buta-league"])


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def read_csv(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


def positions(game, memory):
    """A few positions from the middle of some games, which have a choice of moves."""
    batch = pigpen.make_batch(game, 8, memory=memory, players=3, encoding="cards")
    step = batch.reset(seed=list(range(8)))
    for _ in range(30 if game == "buta" else 2):
        legal = [np.flatnonzero(mask) for mask in step.masks]
        step = batch.step([actions[-1 if game == "buta" else 0] for actions in legal])
    rows = np.argsort(-step.masks.sum(axis=1), kind="stable")[:3]
    return step.observations[rows], step.masks[rows]


def open_model(path):
    """The metadata and some outputs of an exported CPU, read as another program would."""
    import onnxruntime  # Its telemetry must be turned off before it is imported.

    session = onnxruntime.InferenceSession(str(path))
    about = json.loads(session.get_modelmeta().custom_metadata_map["pigpen"])
    game = about["env_id"].removeprefix("pigpen/").removesuffix("-v1")
    observations, masks = positions(game, about["memory"])
    inputs = {"observation": observations, "action_mask": masks}
    logits, values = session.run(["logits", "value"], inputs)
    return about, {"logits": logits[masks == 1].tolist(), "values": values.tolist()}


@pytest.mark.parametrize("game", ["buta", "pig"])
def test_exported_cpus_play_as_they_did(game, run, tmp_path):
    (tmp_path / "agent folder").mkdir()
    shutil.copy(f"cpus/{game}.onnx", tmp_path / "agent folder" / "saved.onnx")
    for name in (f"cpus/{game}.onnx", "saved"):
        agent = pigpen.load_agent(name, game)
        observations, masks = positions(game, agent.memory)
        found = agent.probabilities(observations, masks)[masks == 1].tolist()
        released.assert_values(f"probabilities of {game}.onnx", found, tolerance=1e-4)
    assert json.loads(run("bench saved --games 8 --json"))["env_id"] == f"pigpen/{game}-v1"


@pytest.mark.parametrize("name", ["buta", "buta-fixed-deal", "buta-person", "pig", "pig-person"])
def test_replays_open(name, run):
    stored = read_json(f"replays/{name}.json")
    record = pigpen.play.load_replay(f"replays/{name}.json")
    assert list(record.moves) == stored["moves"]
    assert str(stored["table"]["players"]) in record.table.label()
    pigpen.play.save_replay(record, "again.json")
    stored["env_id"] = stored["env_id"].replace("-v0", "-v1")
    released.assert_within(stored, read_json("again.json"), name)
    assert run(f"replay replays/{name}.json --terminal", typed="end\n")


@each_run
def test_runs_export(name, run):
    run(f"export unfinished/{name} -o out.onnx")
    about, outputs = open_model("out.onnx")
    released.assert_values(f"outputs of {name}", outputs, tolerance=1e-3)
    released.assert_keys(f"metadata of {name}", about)
    assert about["training"]["steps"] == 256


@each_run
def test_runs_resume(name):
    folder = Path("unfinished", name)
    before = read_csv(folder / "progress.csv")
    shutil.rmtree("cpus")  # A run has its own copies of its opponents.
    pigpen.train.train(folder, resume=True, games=2)
    after = read_csv(folder / "progress.csv")
    assert {"steps", "seconds", "win_rate", "mean_reward", "truncated"} <= set(after[0])
    assert float(after[-1]["steps"]) == 384
    # A run that had begun again would have other times in its first rows.
    for old, new in zip(before[:2], after[:2], strict=True):
        assert float(new["seconds"]) == float(old["seconds"])
    about, outputs = open_model(folder / "cpu.onnx")
    assert about["training"]["steps"] == 384
    assert outputs["values"] != pytest.approx(
        released.RECORDED[f"outputs of {name}"]["values"], abs=1e-5
    )
    assert pigpen.evaluate(folder.as_posix(), games=4)["illegal_actions"] == 0


@pytest.mark.slow
@each_run
def test_recipes_train_and_runs_serve_as_start_from(name):
    """The league's recipe has all the keys that there were. The others name no format."""
    changes = {"start_from": f"unfinished/{name}", "steps": 128, "seed": 77, "encoding": "cards"}
    changes |= {"ppo.learning_rate": 1e-9, "ppo.final_learning_rate": 1e-9}
    pigpen.train.train(f"recipes/{name}.toml", "next", changes=changes, games=2)
    # So low a learning rate leaves the weights as the run had them.
    released.assert_values(f"outputs of {name}", open_model("next/cpu.onnx")[1], tolerance=1e-3)
    assert {"format", "env_id", "seed", "changes", "versions"} <= set(read_json("next/run.json"))


def test_dropped_settings_are_named(pigpen_command):
    said = pigpen_command("train", "unfinished/buta-league", "--resume", "--seed", 9).err
    for key in "exported_odds", "overtime_after", "overtime_cost", "equal_weight":
        assert said.count(f"league.{key}") == 1


@pytest.mark.slow
def test_an_exploiter_resumes_by_its_own_recipe(run):
    old = read_json("exploit/exploit.json")
    result = json.loads(run("exploit safe --out exploit --resume --set steps=384 --games 4 --json"))
    assert released.key_paths(old) <= released.key_paths(result)
    assert result["exploiter"]["rules"].items() >= {"players": 2, "max_turns": 100}.items()
    steps = [row["steps"] for row in read_csv("exploit/scratch/progress.csv")]
    assert steps == ["128", "256", "384"]


@pytest.mark.slow
def test_a_tournament_runs_again_in_its_folder(run):
    old = read_json("tournament/results.json")
    columns = {name: read_csv(f"tournament/{name}.csv")[0] for name in ("matchups", "ratings")}
    Path("tournament/notes.txt").write_text("mine")
    line = "tournament cpus/buta.onnx safe --players 3 --games 60 --workers 1"
    new = json.loads(run(f"{line} --out tournament --json"))
    assert new == read_json("tournament/results.json")
    assert released.key_paths(old) <= released.key_paths(new)
    # The deals are the same, but the CPUs' random choices are not.
    for before, now in zip(*(one["tables"][0]["matchups"] for one in (old, new)), strict=True):
        lows, highs = zip(before["win_rate_ci"], now["win_rate_ci"], strict=True)
        assert max(lows) < min(highs)
    for name, row in columns.items():
        assert set(row) <= set(read_csv(f"tournament/{name}.csv")[0])
    assert Path("tournament/report.html").is_file()
    assert Path("tournament/notes.txt").read_text() == "mine"


@pytest.mark.slow
def test_a_sweep_runs_again_and_keeps_its_runs(run):
    old, columns = read_json("sweep/summary.json"), read_csv("sweep/summary.csv")[0]
    (folder,) = (path.parent for path in Path("sweep").glob("*/run.json"))
    trained = {path: path.read_bytes() for path in [folder / "cpu.onnx", *folder.rglob("*.pt")]}
    line = "sweep recipes/buta-mlp.toml --grid table.max_turns=900 --seeds 1 --vs flip --games 40"
    new = json.loads(run(f"{line} --workers 1 --out sweep --json"))
    assert new == read_json("sweep/summary.json")
    assert released.key_paths(old) <= released.key_paths(new)
    assert set(columns) <= set(read_csv("sweep/summary.csv")[0])
    assert {path: path.read_bytes() for path in trained} == trained
    result = pigpen.evaluate(folder.as_posix(), vs="flip", games=40, players=2, max_turns=900)
    low, high = old["settings"][0]["runs"][0]["win_rate_ci"]
    assert low <= result["win_rate"] <= high
