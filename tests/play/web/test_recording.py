"""`pigpen play --record`."""

import io
import json
import os
import re
from collections import Counter
from pathlib import Path

import pytest

import pigpen
from pigpen.envs.replay import load_replay, replay_steps
from pigpen.play.buta.levels import LEVELS
from pigpen.play.recording import Recorder
from pigpen.play.web.sharing import Share
from tests.play.helpers import write_cpu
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
    assert (game["win_shares"], game["visitor"], game["coach"]) == (match.win_shares(), None, False)


def test_a_person_who_is_out_has_lost_even_without_watching_the_end(connect, tmp_path):
    cpus = [pigpen.load_agent("greedy")]
    client = connect(*table("pig", players=4, word="P"), cpus, seed=0, recorder=Recorder(tmp_path))
    tab = Tab.open(client, "pig")
    assert not tab.play_until(lambda view: 0 not in view["seats"])["over"]
    assert [game["win_shares"] for game in recorded(tmp_path)] == [[0, None, None, None]]
    tab.play_until()
    (game,) = recorded(tmp_path)
    assert sorted(game["win_shares"]) == [0, 0, 1, 1]


def test_a_browser_stays_one_visitor_when_it_or_the_server_is_restarted(connect, tmp_path):
    first, second = (
        connect(*DUEL, share=Share("127.0.0.1"), recorder=Recorder(tmp_path)) for _ in range(2)
    )
    Tab.open(first, "buta").play_until()
    first.cookies.jar.clear_session_cookies()  # This is what a restart does to a browser.
    Tab.open(first, "buta").play_until()
    second.cookies = first.cookies
    Tab.open(second, "buta").play_until()
    second.cookies.clear()
    Tab.open(second, "buta").play_until()
    assert sorted(Counter(game["visitor"] for game in recorded(tmp_path)).values()) == [1, 3]


def test_the_coach_counts_only_while_the_result_is_open(connect, tmp_path):
    cpus = [pigpen.load_agent("greedy")]
    client = connect(*table("pig", players=4), cpus, seed=0, recorder=Recorder(tmp_path))
    tab = Tab.open(client, "pig")
    assert not tab.play_until(lambda view: 0 not in view["seats"])["over"]
    tab.ask("advice", "greedy")
    tab.play_until()
    assert [game["coach"] for game in recorded(tmp_path)] == [False]


def test_a_seat_that_passes_between_two_models_of_one_name_has_both(
    connect, tmp_path, agent_folder
):
    file = write_cpu(agent_folder / "mine.onnx", "buta", {})
    hashes = [pigpen.load_agent(file).model_hash]
    client = connect(*DUEL, recorder=Recorder(tmp_path / "games"))
    tab = Tab.open(client, "buta", cpus=[None, "mine"])
    tab.play_until(lambda view: view["turn"] == 4)
    os.utime(write_cpu(file, "buta", {}, weight=99), (0, 0))
    hashes.append(pigpen.load_agent(file).model_hash)
    tab.send("swap", seat=1, cpu="mine")
    tab.play_until()
    (game,) = recorded(tmp_path / "games")
    assert game["agents"] == [None, "mine, then mine"]
    assert game["model_hashes"] == [None, ", then ".join(hashes)]


def test_a_weakened_model_is_recorded_with_the_path_that_visitors_do_not_see(connect, tmp_path):
    file = write_cpu(tmp_path / "private" / "cpu.onnx", "buta", {})
    options = {"share": Share("127.0.0.1"), "recorder": Recorder(tmp_path / "games")}
    tab = Tab.open(connect(*DUEL, [pigpen.load_agent(file)], level=LEVELS["4"], **options), "buta")
    tab.play_until()
    assert tab.state["cpus"] == [None, "level:strength=0.5,model=cpu.onnx"]
    (game,) = recorded(tmp_path / "games")
    assert game["agents"] == [None, f"level:strength=0.5,model={file}"]


def test_the_manuals_program_keeps_models_and_coached_games_apart(
    connect, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    expected = []
    for weight in 100, 99:  # The run is trained again, so both models have the same path.
        cpu = pigpen.load_agent(str(write_cpu(Path("run/cpu.onnx"), "buta", {}, weight=weight)))
        name = f"{cpu.name} ({cpu.model_hash})"
        options = {"seed": weight, "share": Share("127.0.0.1"), "recorder": Recorder(Path("games"))}
        client = connect(*DUEL, [cpu], **options)
        Tab.open(client, "buta", watch=True).play_until()
        for coach, games in ("without the Coach", 3), ("with the Coach", 1):
            won = 0
            for _ in range(games):
                tab = Tab.open(client, "buta")
                if coach == "with the Coach":
                    tab.ask("advice", "safe")
                places = tab.play_until()["places"]
                won += 1 / places.count(1) if places[0] == 1 else 0
            expected.append(f"{won / games:.0%} of {games} games against {name}, {coach}")
        saved = json.loads(tab.send("replay").json()["text"])
        assert (saved["agents"][1], saved["model_hashes"][1]) == ("cpu.onnx", cpu.model_hash)
    older = saved | {"win_shares": [1, 0], "visitor": None}
    del older["model_hashes"]
    Path("games/older.json").write_text(json.dumps(older))
    expected.append("100% of 1 games against cpu.onnx (hash unknown), Coach unknown")

    capsys.readouterr()
    (program,) = blocks(ROOT / "docs/sharing.md", "python")
    exec(program, {})
    assert sorted(re.findall("People won (.*)", capsys.readouterr().out)) == sorted(expected)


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
