import csv
import errno
import json
import shutil
import sys
from pathlib import Path
from unittest.mock import Mock, patch

import numpy as np
import pytest

import pigpen
from pigpen.cli import main
from pigpen.jobs.cache import JobCache
from pigpen.train.loop import train_run
from pigpen.train.recipes.loading import load_recipe
from pigpen.train.runs.folder import RunFolder
from pigpen.train.runs.starting import start_run
from pigpen.train.studies import sweep_jobs, sweep_summary, sweeps
from pigpen.train.studies.sweep_grid import parse_grid
from tests.cluster import cluster_that_loses_a_worker
from tests.jobs.in_process import jobs_in_this_process
from tests.train import own_parts

RECIPE = """
game = "buta"
steps = 512
table = {players = 2, suits = 3, ranks = 3, max_turns = 100}
network = {kind = "mlp", width = 8, depth = 1}
ppo = {n_envs = 32, n_steps = 8, batch_size = 128}
"""
RIVAL = "def last(observation, mask):\n    return mask.nonzero()[0][-1]\n"
COMMAND = [
    *("sweep", "小 recipe.toml", "--grid", "ppo.learning_rate=1e-2,0.1", "--seeds", "2"),
    *("--set", "start_from=parent", "--set", "opponents=[rival:last,rival.onnx]"),
    *("--vs", "rival.onnx", "--games", "200"),
    "--resume",
]


@pytest.fixture(scope="module", autouse=True)
def _without_workers():
    with jobs_in_this_process():
        yield


@pytest.fixture(autouse=True)
def _without_charts(monkeypatch, quick_runs):
    """They take a second each, so only the sweep of `swept` draws one."""
    monkeypatch.setattr(sweep_summary, "save_chart", Mock())


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    """A folder with a recipe, the files that `COMMAND` names, and its sweep in `out`."""
    folder = tmp_path_factory.mktemp("swept")
    (folder / "小 recipe.toml").write_text(RECIPE)
    (folder / "rival.py").write_text(RIVAL)
    with pytest.MonkeyPatch.context() as patched:
        patched.chdir(folder)
        patched.syspath_prepend(folder)
        patched.setattr("pigpen.train.runs.starting._try_export", Mock())
        patched.setattr("pigpen.train.runs.logs.learning_curve", lambda history: None)
        train_run(start_run(load_recipe("小 recipe.toml"), "parent"))
        shutil.copy("parent/cpu.onnx", "rival.onnx")
        assert main([*COMMAND, "--out", "out", "--workers", "1"]) == 0
    sys.modules.pop("rival")
    return folder


@pytest.fixture
def summary(swept, tmp_path, monkeypatch):
    """Work in a copy of that folder."""
    monkeypatch.chdir(shutil.copytree(swept, tmp_path / "copy"))
    monkeypatch.syspath_prepend(Path.cwd())
    yield json.loads(Path("out/summary.json").read_text())
    sys.modules.pop("rival", None)


def test_the_summary_is_the_mean_over_real_runs(summary):
    assert [one["values"] for one in summary["settings"]] == [
        {"ppo.learning_rate": rate} for rate in (0.01, 0.1)
    ]
    setting, rates = summary["settings"][1], []
    for seed, run in enumerate(setting["runs"]):
        recipe = RunFolder(Path("out", run["folder"])).recipe()
        assert (recipe.seed, recipe.ppo.learning_rate, recipe.start_from) == (seed, 0.1, "parent")
        assert recipe.opponents == ["rival:last", "rival.onnx"]
        result = pigpen.evaluate(f"out/{run['folder']}", vs="rival.onnx", games=200, **recipe.table)
        rates.append(result["win_rate"])
        assert run["model_hash"] == pigpen.load_agent(f"out/{run['folder']}").model_hash
    assert setting["vs_model_hash"] == [pigpen.load_agent("rival.onnx").model_hash]
    assert summary.keys() == pigpen.train.SweepResult.__required_keys__
    assert run.keys() == pigpen.train.SweepRun.__annotations__.keys() - {"problem"}
    assert [run["win_rate"] for run in setting["runs"]] == rates
    rows = list(csv.DictReader(Path("out/summary.csv").read_text().splitlines()))
    assert float(rows[1]["win_rate"]) == setting["win_rate"] == pytest.approx(sum(rates) / 2)


@pytest.mark.slow
def test_a_dask_cluster_needs_no_shared_disk_and_may_lose_a_worker(
    summary, pigpen_command, monkeypatch, tmp_path
):
    def remove_inputs(cache):
        shutil.rmtree("parent", ignore_errors=True)
        for name in ("rival.py", "rival.onnx", "小 recipe.toml"):
            Path(name).unlink(missing_ok=True)

    monkeypatch.setattr(JobCache, "prepare", remove_inputs)
    with cluster_that_loses_a_worker(tmp_path / "dask", after_jobs=2) as (address, kept):
        ran = pigpen_command(*COMMAND, "--out", "far", "--scheduler", address, "--json")
    assert len(kept) == 8
    assert json.loads(ran.out) == summary
    for model in Path("out").glob("*/cpu.onnx"):
        assert Path("far", *model.parts[1:]).read_bytes() == model.read_bytes()


def test_an_interrupted_sweep_trains_only_what_is_missing(summary, pigpen_command):
    last = summary["settings"][1]["runs"][1]["folder"]
    shutil.rmtree(Path("out", last))
    for job in Path("out/jobs").iterdir():
        kind, recipe, *_ = json.loads(job.read_text().partition("\n")[0])["key"]
        if kind == "train" and (recipe["seed"], recipe["ppo"]["learning_rate"]) == (1, 0.1):
            job.unlink()
    ran = pigpen_command(*COMMAND, "--out", "out", "--json")
    assert "Using 3 of 4 jobs" in ran.err
    assert json.loads(ran.out) == summary
    assert Path("out", last, "cpu.onnx").is_file()


def test_other_opponents_measure_the_same_runs_again(summary, pigpen_command, monkeypatch):
    monkeypatch.setattr(sweeps, "train_one", None)
    ran = pigpen_command(*COMMAND[:-5], "--resume", "--games", 10, "--out", "out", "--workers", 1)
    assert ran.status == 0
    assert "against safe in Buta no Shippo (buta-v1), 2 players, suits=3, ranks=3" in ran.out


def test_a_changed_input_is_trained_anew_and_a_failure_costs_only_its_run(
    summary, pigpen_command, monkeypatch
):
    model = Path("rival.onnx").read_bytes()

    def train_one(recipe, *_):
        if recipe.seed == 1:
            raise pigpen.InputError("out of \x1b[31mmemory")
        return {"cpu.onnx": model}

    monkeypatch.setattr(sweeps, "train_one", train_one)
    Path("rival.py").write_text(RIVAL + "# edited\n")
    ran = pigpen_command(*COMMAND, "--out", "out", "--workers", 1, "--json")
    assert ran.status == 1
    assert r"ppo.learning_rate=0.1 seed=1 failed: out of \x1b[31mmemory" in ran.err
    assert [(s["seeds"], s["win_rate_ci"]) for s in json.loads(ran.out)["settings"]] == [
        (1, None)
    ] * 2
    assert len(list(Path("out").glob("*/cpu.onnx"))) == 4 + 2
    assert "1 of 2" in pigpen_command(*COMMAND, "--out", "out", "--workers", 1).out
    rows = csv.DictReader(Path("out/summary.csv").read_text().splitlines())
    assert [row["failed"] for row in rows] == ["1", "1"]


def test_the_function_returns_what_the_command_prints(summary):
    grid = {"ppo.learning_rate": [0.01, 0.1]}
    changes = {"start_from": "parent", "opponents": ["rival:last", "rival.onnx"]}
    options = {"changes": changes, "seeds": 2, "vs": "rival.onnx", "games": 200, "out": "out"}
    options["resume"] = True
    assert pigpen.train.sweep("小 recipe.toml", grid, **options) == summary
    with pytest.raises(pigpen.InputError, match="needs a list of values"):
        pigpen.train.sweep("buta-duel", {"opponents": "safe"})
    Path("out/summary.json").write_text('"mine"')
    with pytest.raises(pigpen.InputError, match="not the result of a sweep"):
        pigpen.train.sweep("小 recipe.toml", grid, **options)


@pytest.fixture
def trainings(summary, monkeypatch):
    """Collects the recipe of each training job, which at once returns a finished model."""
    recipes, model = [], Path("rival.onnx").read_bytes()
    monkeypatch.setattr(
        sweep_jobs, "start_run", lambda recipe, *_: recipes.append(recipe) or Mock()
    )
    monkeypatch.setattr(sweep_jobs, "train_run", Mock())
    monkeypatch.setattr(sweep_jobs, "_ScratchRun", Mock())
    monkeypatch.setattr(sweep_jobs, "pack_run", lambda _: {"cpu.onnx": model})
    return recipes


def small_sweep(grid=None, **options):
    return pigpen.train.sweep("小 recipe.toml", grid, **{"seeds": 1, "games": 2} | options)


def test_runs_that_used_a_users_code_are_kept_only_on_resuming(trainings):
    for resume, count in (False, 1), (False, 2), (True, 2):
        small_sweep(changes={"opponents": "rival:last"}, resume=resume)
        assert len(trainings) == count


@pytest.mark.parametrize("key", ["start_from", "opponents"])
@pytest.mark.parametrize("name", ["mine.onnx", "search:simulations=1,model=mine.onnx"])
def test_a_model_that_has_changed_is_trained_with_anew(key, name, trainings, summary):
    other = Path("out", summary["settings"][0]["runs"][0]["folder"], "cpu.onnx")
    for model, count in ("rival.onnx", 1), ("rival.onnx", 1), (other, 2):
        shutil.copy(model, "mine.onnx")
        small_sweep(changes={key: name})
        assert len(trainings) == count


def test_the_model_inside_search_travels_with_the_job(summary, monkeypatch):
    monkeypatch.setattr(JobCache, "prepare", lambda _: Path("rival.onnx").unlink(missing_ok=True))
    search = "search:simulations=1,model=rival.onnx"
    changes = {
        "start_from": search,
        "opponents": [search, "rival.onnx"],
        "imitation_steps": 64,
        "steps": 256,
    }
    ((run,),) = (one["runs"] for one in small_sweep(changes=changes, out="far")["settings"])
    folder = RunFolder(Path("far", run["folder"]))
    assert folder.recipe().start_from == search
    files = (path for path in folder.path.rglob("*") if path.is_file())
    assert not [path for path in files if b"pigpen-sweep-" in path.read_bytes()]


def test_numpys_numbers_and_paths_give_a_plain_summary(trainings):
    grid = {"table.ranks": np.arange(3, 5), "start_from": [Path("parent")]}
    numbers = {"seeds": np.int8(1), "games": np.int8(2), "changes": {"steps": np.int16(256)}}
    summary = small_sweep(grid, vs=Path("rival.onnx"), out="plain", **numbers)
    assert summary == json.loads(Path("plain/summary.json").read_text())
    home, away = summary["settings"]
    assert home["values"] == {"table.ranks": 3, "start_from": "parent"}
    assert home["untrained"] == []
    assert away["untrained"] == summary["untrained"] == [away["runs"][0]["folder"], "rival.onnx"]
    assert "rival.onnx" in Path("plain/summary.csv").read_text().splitlines()[2]


def test_what_a_script_or_notebook_defines_travels_with_the_job(summary, monkeypatch):
    script = sys.modules["__main__"]
    parts = {
        "Net": own_parts.Network,
        "bonus": own_parts.flip_bonus,
        "first": lambda _, m: m.argmax(),
    }
    vars(script).update(parts)
    # A worker's main module has none of them.
    monkeypatch.setattr(JobCache, "prepare", lambda _: [vars(script).pop(one, 0) for one in parts])
    changes = {
        "network": {"kind": "__main__:Net"},
        "shaping.function": "__main__:bonus",
        "opponents": "__main__:first",
    }
    (run,) = small_sweep(changes=changes)["settings"][0]["runs"]
    assert run.get("problem") is None
    assert not vars(script).keys() & parts.keys()


def test_a_failed_run_keeps_the_whole_of_its_error(summary):
    changes = {"shaping.function": f"{own_parts.__name__}:fails_at_length"}
    (run,) = small_sweep(changes=changes)["settings"][0]["runs"]
    assert run["problem"].endswith("a long preamble, " * 30 + "and at last the cause")


def test_an_endless_list_is_refused_at_once():
    with pytest.raises(pigpen.InputError, match="the limit is 1,000"):
        pigpen.train.sweep("buta-duel", {"steps": range(1, 10**20)})
    with pytest.raises(pigpen.InputError, match="opponents"):
        pigpen.train.sweep("buta-duel", changes={"opponents": range(10**20)})


@pytest.mark.slow
def test_an_algorithm_without_opponents_is_swept(tmp_path):
    changes = {"steps": 64, "td.n_envs": 8, "td.widths": [4, 4]}
    summary = pigpen.train.sweep(
        "buta-selfplay-small", changes=changes, seeds=1, games=2, out=tmp_path
    )
    assert summary["settings"][0]["seeds"] == 1


def test_a_folder_of_release_4a6f760_runs_again_and_keeps_its_run(tmp_path, monkeypatch):
    stored = Path(__file__).parents[1] / "arena" / "fixtures" / "4a6f760"
    monkeypatch.chdir(shutil.copytree(stored, tmp_path / "copy"))
    old = json.loads(Path("sweep/summary.json").read_text())["settings"][0]
    kept = {path: path.read_bytes() for path in Path("sweep").glob("*/**/*") if path.is_file()}
    grid = {"ppo.learning_rate": [0.01]}
    (new,) = pigpen.train.sweep("tiny.toml", grid, seeds=1, games=30, out="sweep")["settings"]
    assert (new.keys() >= old.keys(), new["seeds"]) == (True, 1)
    assert {path: path.read_bytes() for path in kept} == kept
    assert (
        pigpen.evaluate(Path("sweep", old["runs"][0]["folder"]), games=3)["table"] == old["table"]
    )


def test_a_sweep_draws_its_curves_and_can_be_compared(summary):
    assert Path("out/curves.png").read_bytes().startswith(b"\x89PNG")
    compared = pigpen.compare({"ppo": "out"}, vs="rival.onnx", games=200)
    methods = {one["name"]: one for one in compared["methods"]}
    for setting in summary["settings"]:
        method = methods["ppo ppo.learning_rate={}".format(*setting["values"].values())]
        assert (setting["win_rate_ci"], setting["iqm"]) == (method["mean_ci"], method["iqm"])
    rows = csv.DictReader(Path("out/curves.csv").read_text().splitlines())
    drawn = [value for band in compared["curves"] for value in band["mean"]]
    assert [float(row["mean"]) for row in rows] == drawn


def test_a_figure_in_the_folder_of_an_older_sweep_is_the_users_own(summary):
    del summary["files"]
    Path("out/summary.json").write_text(json.dumps(summary))
    with pytest.raises(pigpen.InputError, match="already holds a curves"):
        small_sweep(out="out")


def test_a_full_disk_leaves_no_half_made_run(summary, pigpen_command):
    lost = Path("out", summary["settings"][0]["runs"][0]["folder"])
    shutil.rmtree(lost)
    with patch("os.fsync", side_effect=[None, OSError(errno.ENOSPC, "No space left on device")]):
        assert "No space" in pigpen_command(*COMMAND, "--out", "out").err
    assert not lost.exists()
    assert json.loads(pigpen_command(*COMMAND, "--out", "out", "--json").out) == summary
    assert (lost / "cpu.onnx").is_file()


def test_a_returned_file_cannot_leave_its_run_folder(tmp_path):
    with pytest.raises(pigpen.InputError, match="outside its folder"):
        sweep_jobs.unpack_run({"cpu.onnx": b"", "../../stray": b""}, tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_grid_values_are_read_as_people_type_them():
    assert parse_grid(["steps = 1e6, 2_000", "opponents=[safe,tips],random,'a,b.onnx'"]) == {
        "steps": [1e6, 2000],
        "opponents": [["safe", "tips"], "random", "a,b.onnx"],
    }


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--grid", "steps"], "expected KEY=VALUE,VALUE"),
        (["--grid", "steps=1,,2"], "expected KEY=VALUE,VALUE"),
        (["--grid", "steps=1", "--grid", "steps=2"], "twice"),
        (["--grid", "steps=1e3,1000"], "repeats a setting"),
        (["--grid", "steps=1", "--set", "steps=2"], "both --grid and --set"),
        (["--grid", "seed=1,2"], "--seeds"),
        (["--grid", "ppo.epoks=1,2"], "did you mean 'epochs'"),
        (["--grid", "ppo.epochs=1,0"], "must be from 1 to 100"),
        (["--grid", "opponents=safe,greedy"], "unknown agent 'greedy'"),
        (["--grid", "steps=1,2", "--seeds", 600], "1,200 runs"),
        (["--seeds", 0], "seeds must be"),
        (["--games", 0], "games must be"),
        (["--workers", 0], "workers must be"),
        (["--vs", "nobody"], "unknown agent 'nobody'"),
        (["--vs", "safe", "--vs", "tips"], "give one opponent"),
        (["--set", "start_from=nowhere"], "not a run folder"),
    ],
)
def test_a_mistake_is_refused_before_any_training(refusal, tmp_path, flags, cause):
    assert cause in refusal("sweep", "buta-duel", "--out", tmp_path / "out", *flags)
    assert not (tmp_path / "out").exists()
