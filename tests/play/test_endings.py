"""Every way that a game can end, in everything that shows a game. The page has its own test."""

import io
import re

import numpy as np
import pytest
from PIL import Image

import pigpen
from pigpen.envs.registry import get_game
from pigpen.games.pig.state import LOOK, TOUCH
from pigpen.play import gif, save_replay
from pigpen.play.live_game import LiveGame
from pigpen.play.terminal.parts import terminal_part
from pigpen.play.terminal.session import TerminalSession
from tests.play.endings import ENDINGS


@pytest.mark.parametrize("ending", ENDINGS.values(), ids=ENDINGS)
def test_an_ending_is_told_and_drawn(ending, tmp_path, pigpen_command, monkeypatch):
    match, file = ending.play(), tmp_path / "game.json"
    renderer, table = match.game.renderer(), match.table
    names = [f"player_{seat}" for seat in range(table.players)]
    told = renderer.describe_events(match.view(None), table, names)
    assert re.search(ending.text, " ".join(told))
    for seat in range(table.players):
        assert renderer.describe_events(match.view(seat), table, names) == told
        assert "player_1" in " ".join(
            terminal_part(match, seat).board(match.view(seat), table, names)
        )

    save_replay(match, file)
    monkeypatch.setattr(gif, "MAX_FRAMES", 2)
    monkeypatch.setattr(gif, "_PALETTE_FRAMES", 2)
    monkeypatch.setattr("sys.stdin", io.StringIO("end\n\n"))
    ran = pigpen_command("replay", file, "--terminal", "--gif", tmp_path / "game.gif")
    assert ran.status == 0
    assert told[-1] in ran.out
    with Image.open(tmp_path / "game.gif") as animation:
        animation.seek(1)
        last = np.asarray(animation.convert("RGB"), int)
    gaps = np.abs(last - np.asarray(renderer.picture(match.view(None), table)))
    assert (gaps.max(axis=2) > 40).sum() < 100


@pytest.mark.parametrize(
    ("rules", "words"),
    [({}, "the smallest sets lose"), ({"time_up": "void", "max_cycles": 200}, "limit of ticks")],
)
def test_cpus_run_out_of_time_once_the_person_is_out(rules, words, capsys, monkeypatch):
    def tires(observation, mask):
        """Touches at once at a table of four, and never at a table of three."""
        in_play = pigpen.decode("pig", observation, memory="seen")["ranks_in_play"].sum()
        return TOUCH if mask[TOUCH] and in_play == 4 else LOOK

    game, cpu = get_game("pig"), pigpen.load_agent(tires, "pig")
    monkeypatch.setattr("sys.stdin", io.StringIO("look\n" * 5000))
    live = LiveGame(game, game.rules.parse(rules), [None, cpu, cpu, cpu], seed=0)
    TerminalSession(live).play()
    shown = capsys.readouterr().out
    assert "Nobody touched in 200 ticks" in shown
    assert words in shown
    assert "Game over" in shown
