"""A command that fails while it makes its folder can simply be run again."""

import errno
import itertools
import os
from pathlib import Path

import pytest

from pigpen import InputError
from pigpen.train.algos.ppo.algorithm import Ppo
from pigpen.train.runs.folder import RunFolder
from tests.train.runs import TINY, flags, tiny_run

pytestmark = pytest.mark.usefixtures("quick_runs")

MODEL = Path(__file__).parents[1] / "fixtures" / "buta-run-1" / "cpu.onnx"
COMMANDS = {
    "train": ["train", "buta-duel", "--set", f"opponents={MODEL}"],
    "exploit": ["exploit", MODEL],
}
# A start writes its metadata, a copy of the opponent, its recipe and a first checkpoint.
WRITES = 4


def fill_disk(patch, after):
    """Let `after` files be written, and no more."""
    writes = itertools.count()

    def fsync(descriptor):
        if next(writes) >= after:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    patch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize(
    "out", [[], pytest.param(["--out", "runs/mine"], marks=pytest.mark.slow)], ids=str
)
@pytest.mark.parametrize("name", COMMANDS)
def test_the_same_command_starts_after_a_full_disk(
    pigpen_command, tmp_path, monkeypatch, name, out
):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Ppo, "update", stop)
    command = [*COMMANDS[name], *out, *flags(TINY)]
    for written in range(WRITES):
        (tmp_path / str(written)).mkdir()
        monkeypatch.chdir(tmp_path / str(written))
        with monkeypatch.context() as patch:
            fill_disk(patch, after=written)
            assert "No space left" in pigpen_command(*command).err
        assert pigpen_command(*command).status == 130
        (folder,) = Path("runs").iterdir()
        assert (
            RunFolder(folder if name == "train" else folder / "scratch").checkpoint()["steps"] == 0
        )
    if out:
        assert "--resume" in pigpen_command(*command).err


def test_a_failed_start_leaves_no_opponent_to_the_next(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        fill_disk(patch, after=2)
        with pytest.raises(InputError, match="No space left"):
            tiny_run(tmp_path, opponents=[MODEL])
    assert (tmp_path / "opponents" / "0.onnx").is_file()
    run = tiny_run(tmp_path, opponents=["safe"])
    assert not hasattr(run.opponents(run.recipe())[0], "content")


def test_a_folder_with_only_the_users_recipe_is_not_taken_for_a_failed_start(tmp_path):
    (tmp_path / "recipe.toml").write_text("mine")
    with pytest.raises(InputError, match="not an empty folder"):
        tiny_run(tmp_path)
    assert (tmp_path / "recipe.toml").read_text() == "mine"
