"""A game that has no part for either front end. Buta no Shippo stands in, with its own removed."""

import io
from dataclasses import replace

import pytest

from pigpen.envs.registry import add_game, get_game, registration_of
from pigpen.games.buta.rules import FLIP
from pigpen.play import load_replay
from pigpen.play.web.messages import TableChoice
from pigpen.play.web.store import GameStore
from tests.play.helpers import FIXTURES


@pytest.fixture(autouse=True)
def without_parts():
    whole = registration_of(get_game("buta"))
    add_game(replace(whole, levels=None, terminal=None, browser=None))
    yield
    add_game(whole)


def test_moves_are_listed_and_read_by_name_or_number(pigpen_command, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO("play A♠\n1\n99\nflpi\nFLIP\n55\n" + "\n" * 20))
    flags = ["--cpu", "flip", "--players", 2, "--ranks", 3, "--seed", 1]
    ran = pigpen_command("play", "--terminal", *flags, "--save", tmp_path / "game.json")
    assert "Your moves:\n  [55] flip\n" in ran.out
    assert ran.out.count("The rules do not allow 'play A♠' now.") == 2
    assert ran.out.count("means nothing here") == 2
    assert "Did you mean 'flip'?" in ran.out
    assert ran.out.splitlines()[-3].endswith(" won.")
    assert load_replay(tmp_path / "game.json").moves == [FLIP] * 12


@pytest.mark.parametrize("flags", ["--game buta", "--cpu safe", "--cpu greedy --cpu safe"])
def test_the_browser_says_to_use_the_terminal(refusal, flags):
    assert "cannot show Buta no Shippo; add --terminal" in refusal("play", *flags.split())


def test_the_page_cannot_open_it_either():
    with pytest.raises(ValueError, match="the browser cannot show"):
        GameStore().offer(TableChoice(game="buta", rules={}))


def test_its_replay_opens_in_the_terminal(pigpen_command, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
    assert "Step 0 of 29" in pigpen_command("replay", FIXTURES / "buta-1.json").out
