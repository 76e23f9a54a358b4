"""Users' text stays text in every message, and output never fails on a character."""

import io
import logging
import shutil
import sys
from pathlib import Path

import pytest

from pigpen.cli import main
from pigpen.cli.output import command_output
from pigpen.core.text import printable, shell_command

TESTS = Path(__file__).parents[1]
NAME = "a\x1b]0;title\x07b"
SPELT = r"a\x1b]0;title\x07b"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "command", [["bench"], ["replay"], ["train"], ["export"], ["agents", "add"], ["play", "--cpu"]]
)
def test_an_error_spells_out_control_characters(refusal, command):
    Path(f"{NAME}.onnx").write_text("damaged")
    assert SPELT in refusal(*command, f"{NAME}.onnx")


def test_a_success_spells_out_control_characters(pigpen_command, monkeypatch):
    monkeypatch.setenv("PIGPEN_AGENTS", NAME)
    monkeypatch.setattr(sys, "stdin", io.StringIO("quit\n"))
    shutil.copy(TESTS / "fixtures" / "pig-run-1" / "cpu.onnx", f"{NAME}.onnx")
    for command in (
        ["agents", "add", f"{NAME}.onnx", "--name", "mine"],
        ["agents"],
        ["play", "--terminal", "--cpu", f"{NAME}.onnx", "--save", f"{NAME}.json"],
        ["replay", f"{NAME}.json", "--gif", f"{NAME}.gif"],
    ):
        status, out, err = pigpen_command(*command)
        assert status == 0
        assert SPELT in out
        assert "\x1b" not in out + err


def test_the_log_spells_out_control_characters(capsys):
    with command_output():
        logging.getLogger("pigpen").warning("%s is damaged", NAME)
    assert capsys.readouterr().err == f"{SPELT} is damaged\n"


@pytest.mark.parametrize(("encoding", "word"), [("cp932", "ブタ"), ("ascii", r"\u30d6\u30bf")])
def test_results_print_in_any_encoding(monkeypatch, encoding, word):
    monkeypatch.setattr(sys, "stdout", pipe := io.TextIOWrapper(io.BytesIO(), encoding))
    assert main(["bench", "greedy", "--game", "pig", "--games", "20", "--word", "ブタ"]) == 0
    pipe.seek(0)
    assert word in pipe.read()


def test_printable_keeps_every_script_and_spells_out_the_rest():
    names = "豚\u3000しっぽ می\u200cرود 👩\u200d🌾"
    assert printable(names) == names
    assert printable("\n\x9b\u202e\udcff") == r"\n\x9b\u202e\udcff"


@pytest.mark.parametrize(
    ("platform", "line"), [("linux", r"pigpen 'a\b' 'my run'"), ("win32", r'pigpen a\b "my run"')]
)
def test_commands_are_quoted_for_the_platform(monkeypatch, platform, line):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        assert shell_command("pigpen", r"a\b", Path("my run")) == line
