import io

import pytest

from pigpen.play import load_replay
from pigpen.play.buta.levels import LEVELS
from pigpen.play.opening import terminal_game
from pigpen.play.web import server
from tests.play.helpers import FIXTURES, write_cpu


@pytest.fixture
def served(pigpen_command, monkeypatch):
    """What a command hands to the server."""

    def run(*arguments):
        calls = []
        for name in "serve", "serve_replay":
            monkeypatch.setattr(server, name, lambda *given, **named: calls.append((*given, named)))
        assert pigpen_command(*arguments).status == 0
        (call,) = calls
        return call

    return run


def test_with_nothing_named_the_page_chooses(served):
    private = {"level": None, "share": None, "recorder": None}
    usual = {"port": None, "open_browser": True, "seed": None}
    assert served("play") == (None, None, [], usual | private)
    game, table, _, options = served(
        "play", "--game", "pig", "--port", 9, "--no-browser", "--seed", 4
    )
    assert (game.name, table) == ("pig", None)
    assert options == {"port": 9, "open_browser": False, "seed": 4} | private


NORMAL = "notice_looking=0.8, notice_busy=0.6"


@pytest.mark.parametrize(
    ("arguments", "label"),
    [
        ("--players 3", "3 players, hand=False"),
        ("--word PIG", f"4 players, word=PIG, pace=free, {NORMAL}"),
        ("--cpu greedy --players 9", f"9 players, pace=free, {NORMAL}"),
        ("--cpu tips", "4 players"),
        ("--level 3", "4 players"),
        (
            "--game pig --level EASY --speed 0.7",
            "4 players, pace=free, notice_looking=0.3, notice_busy=0.15",
        ),
        ("--cpu tips --preset suit_only", "4 players, match=suit, hand=False"),
    ],
)
def test_flags_go_on_top_of_the_browsers_own_table(served, arguments, label):
    assert served("play", *arguments.split())[1].label() == label


def test_a_file_opens_the_table_that_it_was_trained_on(served, tmp_path):
    duel = write_cpu(tmp_path / "duel.onnx", "buta", {"players": 2, "jokers": 2}, {"players": 5})
    assert served("play", "--cpu", duel)[1].label() == "2 players, jokers=2"
    assert served("play", "--cpu", duel, "--players", 3)[1].label() == "3 players, jokers=2"


def test_models_that_disagree_need_a_rule_and_an_unknown_table_has_no_say(
    served, refusal, pigpen_command, tmp_path, monkeypatch
):
    tables = {"duel": [{"players": 2}], "five": [{"players": 5}], "unknown": []}
    duel, five, unknown = (write_cpu(tmp_path / f"{n}.onnx", "buta", *tables[n]) for n in tables)
    for where in "--terminal", "--no-browser":
        assert "different tables" in refusal("play", where, "--cpu", duel, "--cpu", five)
    assert served("play", "--cpu", duel, "--cpu", five, "--players", 3)[1].players == 3
    assert served("play", "--cpu", "safe", "--cpu", unknown, "--cpu", five)[1].players == 5
    monkeypatch.setattr("sys.stdin", io.StringIO())
    shown = pigpen_command("play", "--terminal", "--cpu", duel, "--cpu", unknown).out
    assert "duel.onnx (not trained for this table)" in shown
    assert "unknown.onnx\n" in shown


def test_a_models_endings_are_left_in_training_and_the_users_are_kept(served, tmp_path):
    file = write_cpu(tmp_path / "pig.onnx", "pig", {"episode": "deal", "time_up": "void"})
    assert served("play", "--cpu", file)[1].label() == "4 players"
    assert served("play", "--cpu", file, "--time-up", "void")[1].label().endswith("time_up=void")


def test_the_browser_takes_cpus_of_both_games(served, tmp_path):
    file = write_cpu(tmp_path / "pig.onnx", "pig", {"players": 7})
    game, table, cpus, _ = served("play", "--cpu", "random", "--cpu", file, "--cpu", "safe")
    assert (game.name, table.players) == ("pig", 7)
    assert [cpu.game.name for cpu in cpus] == ["pig", "pig", "buta"]


@pytest.mark.parametrize("typed", ["2", "easy", " Easy "])
def test_a_level_goes_by_its_number_or_its_name(served, typed):
    assert served("play", "--level", typed)[-1]["level"] == LEVELS["easy"]


@pytest.mark.parametrize(
    ("game", "cpus", "level", "seated"),
    [
        ("buta", [], "normal", "level:strength=0.625,model=champion"),
        ("buta", [], "8", "champion"),
        (None, ["tips"], "1", "level:strength=0.125,model=tips"),
        ("pig", [], "easy", "dreamer"),
    ],
)
def test_a_level_at_the_terminal_seats_its_cpu_or_weakens_the_users(game, cpus, level, seated):
    live = terminal_game(game, cpus, {}, 0, level)
    assert [agent.name for agent in live.seats[1:]] == [seated] * 3
    assert game != "pig" or live.match.table.notice_busy == 0.15


@pytest.mark.parametrize(
    ("level", "last_line"),
    [
        ("1", "That was level 1 of 8. --level 2 is harder."),
        ("normal", "That was level 5 of 8. --level 4 is easier. --level 6 is harder."),
        ("hard", "That was level 8 of 8. --level 7 is easier."),
    ],
)
def test_the_terminal_names_the_next_levels(pigpen_command, monkeypatch, level, last_line):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n" * 100))
    ran = pigpen_command("play", "--terminal", "--cpu", "safe", "--ranks", 2, "--level", level)
    assert ran.out.splitlines()[-1] == last_line


def test_a_replay_opens_in_the_browser(served):
    record, options = served("replay", FIXTURES / "pig-1.json", "--no-browser")
    assert record == load_replay(FIXTURES / "pig-1.json")
    assert options == {"port": None, "open_browser": False}


def test_several_cpus_take_one_seat_each_at_the_terminal():
    seats = terminal_game(None, ["tips", "flip"], {"suits": 2, "ranks": 3}, 0).seats
    assert [seat and seat.name for seat in seats] == [None, "tips", "flip"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--game pog", "did you mean 'pig'"),
        ("--cpu saef", "did you mean 'safe'"),
        ("--players 9", "players must be from 2 to 5"),
        ("--game buta --word PIG", "unknown option 'word'"),
        ("--cpu safe --cpu tips --players 5", "one for each of the 4 other seats"),
        ("--cpu perfect", "perfect cannot sit at this table"),
        ("--cpu level:model=perfect", "cannot sit at this table"),
        ("--level 9", "choose from 1, 2, 3, 4, 5, 6, 7, 8, easy, normal, hard"),
        ("--level eazy", "did you mean 'easy'"),
        ("--game pig --level 4", "choose from 1, 2, 3, easy"),
        ("--seed -1", "seed must be a whole number"),
    ],
)
def test_a_bad_opening_is_refused(refusal, arguments, message):
    assert message in refusal("play", "--terminal", *arguments.split())
