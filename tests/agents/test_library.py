import pytest

import pigpen
from pigpen.agents.library import saved_agents
from tests.play.helpers import write_cpu


@pytest.fixture
def duel(tmp_path):
    return write_cpu(tmp_path / "duel" / "cpu.onnx", "buta", {"players": 2}, steps=12_000)


@pytest.fixture(autouse=True)
def wide_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")


def test_an_added_agent_is_listed_plays_and_can_be_removed(pigpen_command, duel):
    assert "None yet" in pigpen_command("agents").out
    assert pigpen_command("agents", "add", duel, "--name", "ぶた-v1.2").status == 0
    duel.unlink()
    listing = " ".join(pigpen_command("agents").out.split())
    assert "ぶた-v1.2 buta Trained for 12,000 steps on 2 players." in listing
    assert "safe buta" in listing
    assert "watcher pig" in listing
    assert pigpen.load_agent("ぶた-v1.2").game.name == "buta"
    assert pigpen_command("agents", "remove", "ぶた-v1.2").status == 0
    assert saved_agents() == {}


def test_a_run_folder_lends_its_name(pigpen_command, duel):
    pigpen_command("agents", "add", duel.parent)
    assert saved_agents()["duel"].read_bytes() == duel.read_bytes()


@pytest.mark.parametrize(
    "name", ["", "../up", "a/b", "a\\b", "m:f", ".x", "-x", "a b", "x\n", "x.onnx", "NUL", "x" * 41]
)
def test_an_unsafe_name_is_refused(refusal, duel, agent_folder, name):
    assert "cannot name an agent" in refusal("agents", "add", duel, f"--name={name}")
    assert not agent_folder.exists()


@pytest.mark.parametrize("name", ["safe", "Greedy"])
def test_the_names_of_built_in_cpus_are_taken(refusal, duel, name):
    assert "built-in" in refusal("agents", "add", duel, "--name", name)


def test_overwriting_must_be_asked_for(pigpen_command, refusal, duel, tmp_path):
    other = write_cpu(tmp_path / "other.onnx", "pig", {})
    pigpen_command("agents", "add", duel, "--name", "mine")
    for arguments in ["mine"], ["MINE"], ["MINE", "--replace"]:
        assert "already saved" in refusal("agents", "add", other, "--name", *arguments)
    assert pigpen.load_agent("mine").game.name == "buta"
    pigpen_command("agents", "add", other, "--name", "mine", "--replace")
    assert pigpen.load_agent("mine").game.name == "pig"


def test_a_file_that_is_not_listed_is_not_overwritten(refusal, duel, agent_folder, tmp_path):
    agent_folder.mkdir()
    (agent_folder / "mine.onnx").symlink_to(tmp_path / "on a disk that is unplugged.onnx")
    assert "--replace" in refusal("agents", "add", duel, "--name", "mine")
    assert (agent_folder / "mine.onnx").is_symlink()


def test_a_damaged_file_is_not_added(refusal, duel):
    duel.write_bytes(duel.read_bytes()[:40])
    assert "damaged" in refusal("agents", "add", duel)
    assert saved_agents() == {}


def test_a_damaged_file_spoils_only_its_own_row(pigpen_command, agent_folder):
    write_cpu(agent_folder / "wide.onnx", "pig", *({"players": n} for n in range(3, 14)))
    (agent_folder / "[red]\x1b[2J.onnx").write_text("rubbish")
    status, out, _ = pigpen_command("agents")
    assert status == 0
    assert r"Unusable: [red]\x1b[2J is damaged" in out
    assert "Trained on 3 players; 4 players; and 9 more." in out


def test_only_a_saved_agent_can_be_removed(pigpen_command, refusal, duel):
    assert "holds none" in refusal("agents", "remove", "duel")
    pigpen_command("agents", "add", duel.parent)
    assert "did you mean 'duel'" in refusal("agents", "remove", "dual")
    assert "unknown saved agent" in refusal("agents", "remove", "../duel/cpu")
    assert duel.exists()
