"""The guides to a game of one's own show the example package as it is."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "examples" / "my_games"
GUIDES = "".join(
    (ROOT / "docs" / name).read_text("utf-8") for name in ("own-game.md", "house-rule.md")
)


def test_they_show_every_file_whole():
    listings = re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)^```", GUIDES, re.DOTALL | re.MULTILINE)
    files = [*PACKAGE.glob("*.toml"), *PACKAGE.glob("my_games/**/*.py")]
    sources = {file.relative_to(PACKAGE).as_posix(): file.read_text("utf-8") for file in files}
    del sources["my_games/nim/__init__.py"]  # It holds only a docstring.
    assert dict(listings) == sources


def test_every_excerpt_is_from_the_package():
    sources = "".join(file.read_text("utf-8") for file in PACKAGE.glob("my_games/**/*.py"))
    excerpts = re.findall(r"^```py\n(.*?)^```", GUIDES, re.DOTALL | re.MULTILINE)
    assert excerpts
    assert [excerpt for excerpt in excerpts if excerpt not in sources] == []


@pytest.mark.slow
def test_their_commands_run(my_games, pigpen_command, monkeypatch):
    shorter = {
        "bench": ["--games", "40"],
        "train": ["--set", "steps=2000"],
        "tournament": ["--games", "40", "--workers", "1"],
    }
    monkeypatch.setattr("builtins.input", lambda *_: "quit")
    commands = re.findall(r"^pigpen (.*)", GUIDES, re.MULTILINE)
    assert len(commands) >= 8
    for command in commands:
        name, *words = shlex.split(command)
        words = [ROOT / word if word.startswith("examples/") else word for word in words]
        if name != "sweep":  # test_nim.py runs a smaller one.
            ran = pigpen_command(name, *words, *shorter.get(name, []))
            assert (command, ran.status) == (command, 0), ran.err
