"""What `pigpen export --web` writes, and what it leaves alone."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest
from stable_baselines3 import DQN

import pigpen
from pigpen.agents.onnx_parts import network_of

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def export(pigpen_command):
    def run(agent, *flags, folder="site"):
        ran = pigpen_command("export", agent, "--web", folder, *flags)
        assert ran.status == 0, ran.err
        return json.loads(Path(folder, "cpu.json").read_text()), ran.out

    return run


def contents(folder="."):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def test_a_finished_run_is_exported_without_torch_and_without_its_path():
    program = (
        "import sys; sys.modules['torch'] = sys.modules['onnx'] = None; "
        "from pigpen.cli import main; sys.exit(main())"
    )
    run = FIXTURES / "pig-run-1"
    command = [sys.executable, "-c", program, "export", run, "--web", "a/b", "--best"]
    subprocess.run(command, check=True)
    assert network_of(Path("a/b/cpu.onnx").read_bytes()) == network_of(
        pigpen.load_agent(run).content
    )
    text = Path("a/b/cpu.json").read_text()
    assert (json.loads(text)["name"], json.loads(text)["format"]) == ("pig-run-1", 1)
    assert "fixtures" not in text
    assert not Path("a/b/index.html").exists()


def test_the_model_and_its_description_agree_on_drawing_moves(export):
    source = FIXTURES / "pig-run-1"
    for flag, sample in ("--best", False), ("--sample", True):
        description, _ = export(source, flag, folder=flag[2:])
        assert pigpen.load_agent(flag[2:]).metadata.sample is description["sample"] is sample
        source = Path(flag[2:], "cpu.onnx")


def test_an_unfinished_run_gives_its_newest_checkpoint(export):
    shutil.copytree(FIXTURES / "buta-run-1", "run", ignore=shutil.ignore_patterns("cpu.onnx"))
    description, _ = export("run/")
    assert description["name"] == "run"
    assert description["rules"] == description["tables"][0]
    assert not Path("run/cpu.onnx").exists()


def test_a_zip_needs_trust_and_takes_its_table_from_the_flags(export, refusal):
    DQN("MlpPolicy", gymnasium.make("pigpen/pig-v1"), buffer_size=1).save("Model.zip")
    assert "--trust" in refusal("export", "Model.zip", "--web", "site")
    description, _ = export("Model.zip", "--trust", "--players", 5)
    assert (description["name"], description["sample"]) == ("Model", False)
    assert [table["players"] for table in (description["rules"], *description["tables"])] == [5, 5]


def test_a_module_is_named_by_its_import_path(export, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    size = pigpen.make_batch("pig", 1).observation_space.shape[0]
    Path("web_network.py").write_text(f"import torch\nnet = torch.nn.Linear({size}, 16)")
    description, _ = export("web_network:net", "--game", "pig")
    assert len(description["test_vectors"]) == 4


def test_rule_flags_choose_the_table_and_an_untrained_one_is_pointed_out(export):
    assert "not trained" not in export(FIXTURES / "buta-run-1")[1]
    description, out = export(FIXTURES / "buta-run-1", "--players", 5, "--ranks", 6)
    assert (description["rules"]["players"], description["rules"]["ranks"]) == (5, 6)
    assert "not trained at that table" in out


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["safe"], "safe is not a network"),
        (["search:model=champion-v0"], "champion-v0 is not a network"),
        (["chamipon"], "did you mean 'champion'"),
        (["champion", "--players", 9], "players"),
        (["champion", "--memory", "seen"], "are for a .zip"),
        (["champion", "-o", "cpu.onnx"], "leave out --out"),
        ([FIXTURES / "pig-run-1", "--game", "buta"], "plays Pig"),
    ],
)
def test_bad_input_writes_nothing(refusal, arguments, says):
    assert says in refusal("export", *arguments, "--web", "site")
    assert not contents()


def test_a_champion_is_exported_only_for_the_web(refusal):
    assert "other agents need --web" in refusal("export", "champion")


def test_a_folder_of_the_users_is_refused_but_an_empty_repository_is_not(export, refusal):
    Path("mine").mkdir()
    Path("mine/index.html").write_text("mine")
    before = contents()
    for target in "mine", "mine/index.html", ".":
        assert "neither an empty folder" in refusal("export", "champion-v0", "--web", target)
    assert "Not a directory" in refusal("export", "champion-v0", "--web", "mine/index.html/site")
    assert contents() == before
    Path("site/.git").mkdir(parents=True)
    Path("site/.ipynb_checkpoints").mkdir()
    for name in ".DS_Store", ".gitkeep":
        Path("site", name).touch()
    before = contents()
    export("champion-v0")
    assert before.items() < contents().items()


def test_exporting_again_replaces_the_cpu_and_keeps_the_users_work(export):
    export("champion")
    own = {"site/index.html": "edited", "site/example/mine.js": "added"}
    for name, text in own.items():
        Path(name).write_text(text)
    module = Path("site/index.js")
    module.write_bytes(module.read_bytes().replace(b"\n", b"\r\n"))

    description, out = export("champion-v0")
    assert description["name"] == "champion-v0"
    assert Path("site/cpu.onnx").read_bytes() == pigpen.load_agent("champion-v0", "buta").content
    assert "Kept your changes to index.html." in out

    export("champion-v0", "--game", "pig")
    assert [path.name for path in contents("site/example")] == ["mine.js"]
    assert {name: Path(name).read_text() for name in own} == own


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("cpu.json", "{}", "overwrite your own changes to cpu.json"),
        ("index.html", "never exported", "overwrite your own changes to index.html"),
        (".exported.json", '{"format": 2}', "newer than this Pigpen"),
        (".exported.json", '{"format": 1}', "is damaged"),
        (".exported.json", '{"format": 1, "sha256": {"../mine": ""}}', "is damaged"),
    ],
)
def test_a_clash_with_the_users_file_changes_nothing(export, refusal, name, text, says):
    export("champion-v0", "--game", "pig")
    Path("site", name).write_text(text)
    before = contents()
    assert says in refusal("export", "champion-v0", "--web", "site")
    assert contents() == before


@pytest.mark.parametrize("folder", ["site", "new"])
def test_a_full_disk_leaves_everything_as_it_was(export, refusal, monkeypatch, folder):
    export("champion-v0")
    before, room = contents(), iter(range(5))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    line = refusal("export", "champion", "--web", folder)
    assert line.startswith(f"pigpen: cannot write {folder}/")
    assert "No space left" in line
    assert contents() == before
