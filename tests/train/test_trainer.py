import csv
import errno
import json
import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch

import pigpen
from pigpen import InputError
from pigpen.train.loop import train_run
from pigpen.train.recipes.loading import find_recipe, load_recipe
from pigpen.train.runs.default_folders import latest_folder, next_free_folder
from pigpen.train.runs.folder import RunFolder
from pigpen.train.runs.starting import resume_run, start_run
from tests.train import own_parts
from tests.train.runs import LEAGUE, TINY, flags, interrupt_at, same_weights, tiny_run, trained

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_a_short_run_learns_and_leaves_a_whole_folder(pigpen_command, tmp_path):
    folder = tmp_path / "豚 の しっぽ"
    (folder / ".ipynb_checkpoints").mkdir(parents=True)
    for name in ".DS_Store", ".gitkeep":
        (folder / name).touch()
    changes = {"steps": 150_000, "table.ranks": 4, "ppo.n_envs": 256, "ppo.n_steps": 16}
    status, out, err = pigpen_command("train", "buta-duel", "--out", folder, *flags(changes))
    assert status == 0
    assert "150,000 of 150,000 steps, winning" in err
    assert "95% interval" in out
    assert re.search(r"Against the champion it wins \d+\.\d% \(.+\) of 400 games", out)
    assert f"play --cpu '{folder / 'cpu.onnx'}'" in out

    result = pigpen.evaluate(folder, vs="safe", games=2000, players=2, ranks=4)
    assert result["win_rate_ci"][0] > 0.53  # `safe` gets 0.5, and an untrained network far less.
    facts = json.loads((folder / "run.json").read_text())
    assert (facts["format"], facts["seed"], facts["versions"]["torch"]) == (2, 0, torch.__version__)
    assert load_recipe(folder) == load_recipe("buta-duel", changes)
    assert (folder / "learning_curve.png").read_bytes().startswith(b"\x89PNG")
    assert any(folder.glob("tensorboard/events.*"))
    with (folder / "progress.csv").open() as file:
        assert float(list(csv.DictReader(file))[-1]["win_rate/safe"]) > 0.45


@pytest.mark.usefixtures("no_export")
class TestWithoutExport:
    def test_the_same_seed_gives_the_same_run(self, tmp_path):
        seeds = {"a": 1, "b": 1, "c": 2}
        a, b, c = (trained(tmp_path / name, seed=seed, steps=512) for name, seed in seeds.items())
        assert same_weights(a, b)
        assert not same_weights(a, c)

    def test_shaping_steers_the_learner(self, tmp_path):
        def flip_logit(bonus):
            run = trained(tmp_path / str(bonus), **{"shaping.actions.flip": bonus})
            return run.checkpoint()["network"]["others.bias"][-1]

        assert flip_logit(1) > 0 > flip_logit(-1)

    @pytest.mark.parametrize(
        ("recipe", "changes"),
        [("buta-4p", LEAGUE | {"vary.players": [2, 3]}), ("pig-4p", {})],
    )
    def test_a_resumed_run_ends_as_an_unbroken_one(self, tmp_path, recipe, changes):
        broken = tiny_run(tmp_path / "broken", recipe, **changes)
        with pytest.raises(KeyboardInterrupt):
            train_run(broken, interrupt_at(1536))
        assert broken.checkpoint()["steps"] == 1024
        train_run(resume_run(recipe, broken.path, {}))
        assert same_weights(broken, trained(tmp_path / "unbroken", recipe, **changes))
        checkpoint = broken.last_checkpoint()
        assert [row["steps"] for row in checkpoint["history"]] == [512, 1024, 1536, 2048]
        assert len(checkpoint["algorithm"]["league"]["selves"]) == (2 if changes else 0)

    def test_only_one_process_trains_in_a_folder(self, tmp_path):
        run = tiny_run(tmp_path)
        with run.locked(), pytest.raises(InputError, match="another process is training"):
            train_run(RunFolder(tmp_path))

    @pytest.mark.slow
    def test_a_killed_run_goes_on(self, tmp_path):
        command = [sys.executable, "-m", "pigpen.cli", "train", "buta-duel", "--out", tmp_path]
        with subprocess.Popen([*command, *flags(TINY | {"steps": 10**9})]) as process:
            try:
                deadline = time.monotonic() + 240
                while len(list(tmp_path.glob("checkpoints/*.pt"))) < 3:
                    assert process.poll() is None, "the run ended"
                    assert time.monotonic() < deadline, "the run wrote no checkpoints"
                    time.sleep(0.05)
                with pytest.raises(InputError, match="another process is training"):
                    train_run(RunFolder(tmp_path))
            finally:
                process.kill()
        assert process.returncode == -signal.SIGKILL
        steps = RunFolder(tmp_path).checkpoint()["steps"]
        train_run(resume_run(str(tmp_path), None, {"steps": steps + 512}))
        assert RunFolder(tmp_path).checkpoint()["steps"] == steps + 512 > 512

    def test_a_damaged_checkpoint_is_passed_over(self, tmp_path):
        run, whole = trained(tmp_path / "run"), trained(tmp_path / "whole")
        _, middle, newest = sorted(run.path.glob("checkpoints/*.pt"))
        newest.write_bytes(newest.read_bytes()[:1000])
        content = bytearray(middle.read_bytes())
        content[content.index(run.checkpoint()["network"]["trunk.0.weight"].numpy().tobytes())] ^= 1
        middle.write_bytes(content)
        assert run.checkpoint()["steps"] == 1024
        train_run(run)
        assert same_weights(run, whole)

    def test_a_full_disk_leaves_the_last_checkpoint_whole(self, tmp_path, monkeypatch):
        def no_room(descriptor):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        def fill_disk(row):
            if row["steps"] == 1024:
                monkeypatch.setattr(os, "fsync", no_room)

        run = tiny_run(tmp_path)
        with pytest.raises(InputError, match="No space left"):
            train_run(run, fill_disk)
        assert run.checkpoint()["steps"] == 512
        assert not list(tmp_path.rglob("*.part"))

    @pytest.mark.parametrize("log", ["progress.csv", "learning_curve.png", "tensorboard"])
    def test_a_log_that_cannot_be_written_costs_one_warning(self, tmp_path, monkeypatch, log):
        monkeypatch.setattr("pigpen.train.runs.logs.learning_curve", lambda history: b"picture")
        warnings = []
        monkeypatch.setattr(logging.getLogger("pigpen"), "warning", lambda *a: warnings.append(a))
        run = tiny_run(tmp_path)
        obstacle = tmp_path / log
        make, remove = (
            (Path.touch, Path.unlink) if log == "tensorboard" else (Path.mkdir, Path.rmdir)
        )
        make(obstacle)
        train_run(run)
        assert run.checkpoint()["steps"] == 2048
        assert [warning[1] for warning in warnings] == [log]
        remove(obstacle)
        train_run(run)
        assert obstacle.exists()
        assert len((tmp_path / "progress.csv").read_text().splitlines()) == 5

    def test_a_folder_resumes_by_its_own_recipe(self, tmp_path, pigpen_command):
        mine = tmp_path / "mine.toml"
        mine.write_text(find_recipe("buta-duel").read_text())
        run = tiny_run(tmp_path / "run", mine)
        mine.write_text(mine.read_text().replace("gae_lambda = 0.93", "gae_lambda = 0.5"))
        for source in mine, "a-recipe-that-is-gone":
            assert resume_run(source, run.path, {}).recipe().ppo.gae_lambda == 0.93
        said = pigpen_command("train", mine, "--out", run.path, "--resume").err
        assert "its own recipe, which has ppo.gae_lambda=0.93, not 0.5" in said

    @pytest.mark.parametrize(
        ("old", "new", "says"),
        [
            ("width = 8", "width = 9", "network.width=8"),
            ("n_envs = 32", "n_envs = 64", "ppo.n_envs=32"),
            ("players = 2", "players = 3", "table.players=2"),
            ('"safe",', '"safe", "tips"', "opponents=1"),
        ],
    )
    def test_an_edited_recipe_that_no_longer_fits_says_so(self, tmp_path, refusal, old, new, says):
        recipe = trained(tmp_path, steps=512).path / "recipe.toml"
        recipe.write_text(recipe.read_text().replace(old, new))
        for command in ("train", "--resume"), ("export", "-o", tmp_path / "cpu.onnx"):
            line = refusal(*command, tmp_path)
            assert f"no longer fits the run's checkpoint: it was made for {says}" in line

    def test_an_older_run_whose_recipe_was_edited_says_so(self, tmp_path, pigpen_command):
        recipe = shutil.copytree(FIXTURES / "buta-run-1", tmp_path / "run") / "recipe.toml"
        recipe.write_text(recipe.read_text().replace("\ndepth = ", "\ndepth = 1"))
        assert "no longer fits" in pigpen_command("train", recipe.parent, "--resume").err

    def test_opponents_can_be_any_mix_and_outlive_their_files(self, tmp_path):
        rival = Path(shutil.copy(FIXTURES / "buta-run-1" / "cpu.onnx", tmp_path))
        names = ["flip", "tips", str(rival), "champion"]
        run = tiny_run(tmp_path / "run", "buta-4p", opponents=names)
        rival.unlink()
        train_run(run)
        assert {f"win_rate/{name}" for name in names} < set(run.last_checkpoint()["history"][-1])

    @pytest.mark.parametrize("game", ["buta", "pig"])
    def test_a_run_folder_of_format_1_goes_on(self, tmp_path, game):
        folder = shutil.copytree(FIXTURES / f"{game}-run-1", tmp_path / "run")
        train_run(resume_run(str(folder), None, {"steps": 2560}))
        history = RunFolder(folder).last_checkpoint()["history"]
        assert [row["steps"] for row in history] == [512, 1024, 1536, 2048, 2560]


def test_a_network_that_cannot_be_exported_is_refused_before_any_training(tmp_path):
    with pytest.raises(InputError, match="nothing was trained, because a trial export failed"):
        tiny_run(tmp_path / "run", **{"network.kind": f"{own_parts.__name__}:Unexportable"})
    assert not (tmp_path / "run").exists()


@pytest.mark.usefixtures("no_export")
def test_a_users_own_file_among_the_checkpoints_is_kept(tmp_path):
    run = tiny_run(tmp_path)
    (tmp_path / "checkpoints").mkdir()
    (mine := tmp_path / "checkpoints" / "0.pt").write_text("mine")
    train_run(run)
    assert mine.read_text() == "mine"


@pytest.mark.usefixtures("quick_runs")
def test_a_run_never_overwrites_anything(refusal, tmp_path):
    run = tiny_run(tmp_path / "run")
    (tmp_path / "notes.txt").write_text("mine")
    assert "--resume" in refusal("train", "buta-duel", "--out", run.path)
    for taken in (tmp_path, tmp_path / "notes.txt"):
        assert "not an empty folder" in refusal("train", "buta-duel", "--out", taken)
    assert "Not a directory" in refusal("train", "buta-duel", "--out", taken / "run")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_default_folders_are_numbered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(3):
        next_free_folder("duel", is_free=lambda folder: False).mkdir(parents=True)
    shutil.rmtree("runs/duel-2")
    assert latest_folder("duel").name == "duel-3"
    assert next_free_folder("duel", is_free=lambda folder: False).name == "duel-4"


@pytest.mark.usefixtures("quick_runs")
def test_resuming_refuses_other_settings(refusal, tmp_path):
    out = ("--out", tiny_run(tmp_path / "run").path, "--resume")
    assert "seed=0, not 4" in refusal("train", "buta-duel", *out, "--seed", 4)
    assert "not a run folder" in refusal("train", "buta-duel", "--out", tmp_path, "--resume")


@pytest.mark.usefixtures("quick_runs")
def test_a_run_of_a_newer_format_says_so(refusal, tmp_path):
    tiny_run(tmp_path)
    (tmp_path / "run.json").write_text('{"format": 3}')
    assert "newer than this Pigpen" in refusal("export", tmp_path)


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"opponents": ["saef"]}, "did you mean 'safe'"),
        ({"opponents": [str(FIXTURES / "pig-run-1")]}, "plays Pig"),
        ({"start_from": str(FIXTURES / "pig-run-1")}, "its game is pig"),
        ({"start_from": "champoin"}, "did you mean 'champion'"),
        ({"shaping.function": "math:pi"}, "not a function"),
        ({"shaping.function": "no_such_module:bonus"}, "cannot load no_such_module:bonus"),
        ({"network.kind": "math:sqrt"}, "the network math:sqrt failed"),
        ({"network.kind": "torch.nn:Identity"}, r"55 logits and a value.*shapes \[\(3, "),
        ({"network.kind": "gru"}, "cannot train a network with a state; use 'mappo'"),
        ({"device": "abacus"}, "device 'abacus' is not available"),
        ({"ppo.n_envs": 10**6, "ppo.n_steps": 10**5}, "GiB is free"),
    ],
)
def test_a_run_that_cannot_start_leaves_no_folder(tmp_path, changes, says):
    with pytest.raises(InputError, match=says):
        start_run(load_recipe("buta-duel", changes), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.usefixtures("quick_runs")
def test_the_automatic_device_is_checked_like_a_named_one(tmp_path, monkeypatch):
    # Nothing can be read back from a "meta" tensor, so it stands in for a GPU that does not work.
    monkeypatch.setattr("pigpen.train.algos.base.get_device", lambda name: torch.device("meta"))
    with pytest.raises(InputError, match=r"'meta', which 'auto' chose.*device=cpu"):
        tiny_run(tmp_path / "run")
    assert not (tmp_path / "run").exists()
    assert tiny_run(tmp_path / "run", device="cpu").exists


def test_without_the_extra_the_message_says_what_to_install():
    code = "import sys; sys.modules['torch'] = None; from pigpen.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", code, "train", "buta-duel"]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1
    assert "[train]" in done.stderr
