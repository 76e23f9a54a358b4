"""`pigpen play --record`."""

import io
import json

import pytest

import pigpen
from pigpen.envs.replay import load_replay, replay_steps
from pigpen.play.recording import Recorder
from pigpen.play.web.sharing import Share
from tests.play.web.helpers import Tab, table
from tests.test_manual import ROOT, blocks

DUEL = table("buta", players=2, ranks=3)


def recorded(folder):
    return [json.loads(path.read_text()) for path in sorted(folder.iterdir())]


def test_each_finished_game_is_saved_once_with_its_seats_and_result(connect, tmp_path):
    client = connect(*DUEL, seed=0, recorder=Recorder(tmp_path / "new" / "games"))
    left, tab = Tab.open(client, "buta"), Tab.open(client, "buta", cpus=[None, "flip"])
    left.play_until(lambda view: view["turn"] == 3)
    left.send("give_up")
    tab.play_until(lambda view: view["turn"] == 4)
    tab.send("swap", seat=1, cpu="tips")
    assert recorded(tmp_path / "new" / "games") == []
    tab.play_until()
    (file,) = (tmp_path / "new" / "games").iterdir()
    written = file.stat().st_ino
    for route in "look", "give_up", "close":
        tab.send(route)
    assert [one.stat().st_ino for one in file.parent.iterdir()] == [written]

    *_, match = replay_steps(record := load_replay(file))
    assert (match.over, record.people, record.agents) == (True, (0,), (None, "flip, then tips"))
    (game,) = recorded(file.parent)
    assert (game["win_shares"], game["visitor"]) == (match.win_shares(), None)


def test_a_person_who_is_out_has_lost_even_without_watching_the_end(connect, tmp_path):
    cpus = [pigpen.load_agent("greedy")]
    client = connect(*table("pig", players=4, word="P"), cpus, seed=0, recorder=Recorder(tmp_path))
    tab = Tab.open(client, "pig")
    assert not tab.play_until(lambda view: 0 not in view["seats"])["over"]
    assert [game["win_shares"] for game in recorded(tmp_path)] == [[0, None, None, None]]
    tab.play_until()
    (game,) = recorded(tmp_path)
    assert sorted(game["win_shares"]) == [0, 0, 1, 1]


def test_the_games_of_one_visitor_can_be_told_from_anothers(connect, tmp_path):
    client = connect(*DUEL, share=Share("127.0.0.1"), recorder=Recorder(tmp_path))
    for stays in True, False, False:
        Tab.open(client, "buta").play_until()
        if not stays:
            client.cookies.clear()
    visitors = [game["visitor"] for game in recorded(tmp_path)]
    assert sorted(map(visitors.count, visitors)) == [1, 2, 2]


def test_the_manuals_program_measures_the_people(connect, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    client = connect(*DUEL, seed=0, recorder=Recorder(tmp_path / "games"))
    Tab.open(client, "buta", watch=True).play_until()
    places = [Tab.open(client, "buta").play_until()["places"] for _ in range(4)]
    won = sum((one[0] == 1) / one.count(1) for one in places) / 4
    exec(next(one for one in blocks(ROOT / "docs/playing.md", "python") if "win_shares" in one))
    assert capsys.readouterr().out.startswith(f"People won {won:.0%} of 4 games against ['safe']")


def test_a_folder_that_fails_later_costs_no_move_and_is_tried_again(connect, tmp_path):
    folder = tmp_path / "games"
    tab = Tab.open(connect(*DUEL, recorder=Recorder(folder)), "buta")
    folder.rmdir()
    folder.touch()
    assert tab.play_until()["over"]
    folder.unlink()
    tab.send("look")
    assert len(recorded(folder)) == 1


@pytest.mark.parametrize(("typed", "games"), [("\n" * 99, 1), ("\nquit\n", 0)])
def test_the_terminal_records_too(pigpen_command, monkeypatch, tmp_path, typed, games):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    flags = ["--cpu", "safe", "--players", 2, "--ranks", 3, "--seed", 1]
    ran = pigpen_command("play", "--terminal", "--record", tmp_path, *flags)
    assert (ran.status, ran.out.count("Recorded as")) == (0, games)
    assert [game["agents"] for game in recorded(tmp_path)] == [[None, "safe"]] * games


def test_a_bad_folder_is_refused_at_the_start(refusal, tmp_path):
    (file := tmp_path / "file").touch()
    assert "it is a file" in refusal("play", "--no-browser", "--record", file)
    assert "cannot record games in" in refusal("play", "--terminal", "--record", file / "games")
