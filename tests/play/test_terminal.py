import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from pigpen.core.errors import InputError
from pigpen.envs.match import Match
from pigpen.envs.registry import get_game
from pigpen.envs.replay import replay_steps
from pigpen.envs.text.reading import split
from pigpen.games.buta.rules import FLIP, FLIP_AT
from pigpen.games.cards import NAMES
from pigpen.games.pig.state import DRAW, LOOK, PASS_CARD, TOUCH, WAIT
from pigpen.play import load_replay, save_replay
from pigpen.play.terminal import buta, pig, session
from tests.play.helpers import FIXTURES, cpu_game, write_cpu

ENTERS = "\n" * 5000


@pytest.fixture
def typing(pigpen_command, monkeypatch, tmp_path):
    """Run a command with these keys typed, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(keys, *arguments):
        monkeypatch.setattr(sys, "stdin", io.StringIO(keys) if isinstance(keys, str) else keys)
        return pigpen_command(*arguments, "--terminal")

    return run


def saved_match(path="game.json"):
    *_, match = replay_steps(load_replay(path))
    return match


# Any two options of Buta no Shippo meet here in each of their four combinations.
BUTA_RULES = [
    ["--cpu", "safe", "--match", match, hand, "--jokers", jokers, "--after-take", after]
    for match, hand, jokers, after in (
        ("suit", "--hand", 0, "next"),
        ("suit", "--no-hand", 2, "again"),
        ("suit_or_rank", "--hand", 2, "again"),
        ("suit_or_rank", "--no-hand", 0, "again"),
        ("suit_or_rank", "--no-hand", 2, "next"),
    )
]
PIG_RULES = [
    ["--cpu", "balanced", "--pace", "together", "--players", 13],
    ["--cpu", "balanced", "--pace", "free", "--players", 3, "--word", "PIG"],
]


@pytest.mark.parametrize("rules", [*BUTA_RULES, *PIG_RULES, ["--game", "pig"], []], ids=str)
def test_enter_alone_plays_any_table_to_its_end(typing, rules):
    ran = typing(ENTERS, "play", *rules, "--seed", 1, "--save", "game.json")
    assert ran.status == 0
    assert " won." in ran.out
    assert saved_match().over


def test_the_seed_that_is_printed_plays_the_same_game(typing):
    first = typing(ENTERS, "play", "--cpu", "safe").out
    seed = re.search(r"--seed (\d+)", first)[1]
    assert typing(ENTERS, "play", "--cpu", "safe", "--seed", seed).out == first


def test_mistakes_and_help_cost_no_move(typing):
    keys = "flpi\nqd\nflip 99\n[/bold]\x1b[2J\nHELP\nflip 9\nquit\n"
    ran = typing(keys, "play", "--cpu", "flip", "--seed", 2, "--save", "game.json")
    for reply in "Did you mean 'flip'?", "You have no Q♦", "cards only at", "You left before":
        assert reply in ran.out
    assert ran.out.count("save [FILE]") == 2
    assert "\x1b" not in ran.out
    assert [move for move in saved_match().record.moves if move != FLIP] == [FLIP_AT + 8]


class Interrupting(io.StringIO):
    def readline(self):
        if line := super().readline():
            return line
        raise KeyboardInterrupt


@pytest.mark.parametrize(("keys", "status"), [(io.StringIO, 0), (Interrupting, 130)])
def test_leaving_early_is_clean_and_saves(typing, keys, status):
    ran = typing(keys("\n\n"), "play", "--cpu", "watcher", "--seed", 0, "--save", "game.json")
    assert (ran.status, ran.err) == (status, "")
    assert saved_match().view(0)["tick"] == 2


def test_save_never_overwrites_a_file_of_another_game(typing):
    for name in "buta-1.json", "mine.json":
        Path(name).write_text("precious")
    ran = typing("save\n\nsave\nsave mine.json\nSave 'My Game.json'\n", "play", "--cpu", "flip")
    assert "mine.json exists already" in ran.out
    assert Path("buta-1.json").read_text() == Path("mine.json").read_text() == "precious"
    assert load_replay("buta-2.json") == load_replay("My Game.json")
    assert not Path("buta-3.json").exists()


def test_save_flag_replaces_an_earlier_game_and_no_other_file(typing):
    duel = ["play", "--cpu", "flip", "--players", 2, "--ranks", 3]
    for seed in 1, 2:
        typing(ENTERS, *duel, "--seed", seed, "--save", "game.json", "--record", "games")
        assert load_replay("game.json").seed == seed
    Path("notes.json").write_text('{"moves": "precious"}')
    Path("cpu.onnx").write_bytes(b"\xff\x00")
    save_replay(cpu_game("buta").match, "of-a-program.json")
    for file in "notes.json", "cpu.onnx", "of-a-program.json", *Path("games").iterdir():
        before, ran = Path(file).read_bytes(), typing(ENTERS, *duel, "--save", file)
        assert ran.status != 0
        assert f"--save would overwrite {file}" in ran.err
        assert Path(file).read_bytes() == before


def test_a_file_that_is_replaced_during_the_game_is_kept_and_so_is_the_game(typing):
    class Meddling(io.StringIO):
        def readline(self):
            Path("game.json").write_text("precious")
            return super().readline()

    ran = typing(Meddling("save game.json\n"), "play", "--cpu", "flip", "--save", "game.json")
    assert "game.json exists already" in ran.out
    assert "Saved to buta-1.json" in ran.out
    assert Path("game.json").read_text() == "precious"
    assert load_replay("buta-1.json").people == (0,)


def test_a_bad_place_to_save_is_refused_before_the_game(refusal, tmp_path):
    assert "is a folder" in refusal("play", "--terminal", "--save", tmp_path)
    assert "needs --terminal" in refusal("play", "--save", tmp_path / "game.json")


def test_an_exported_cpu_opens_its_table_and_is_marked_at_another(typing, tmp_path):
    write_cpu(tmp_path / "cpu.onnx", "pig", {"players": 3})
    ran = typing(ENTERS, "play", "--cpu", "cpu.onnx", "--seed", 0)
    assert "Pig: 3 players\nCPU1, CPU2: cpu.onnx\n" in ran.out
    assert "Game over" in ran.out
    assert "not trained for this" in typing("", "play", "--cpu", "cpu.onnx", "--players", 5).out


def test_a_game_that_stalls_gives_the_prompt_back(typing, monkeypatch):
    monkeypatch.setattr(session, "_MOST_STEPS_UNASKED", 5)
    ran = typing("", "play", "--cpu", "greedy", "--pace", "free", "--speed", 1e-12, "--seed", 0)
    assert "tick 6" in ran.out


@pytest.mark.slow
def test_an_ascii_terminal_and_stray_bytes_do_no_harm():
    ran = subprocess.run(
        [
            sys.executable,
            "-m",
            "pigpen.cli",
            "play",
            "--terminal",
            "--cpu",
            "greedy",
            "--word",
            "豚",
        ],
        input=b"\xff\xfe\n" + ENTERS.encode(),
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        check=True,
    )
    assert re.search(rb"Your hand: [AKQJ][SHDC] ", ran.stdout)
    assert b"Game over" in ran.stdout


@pytest.mark.parametrize(
    ("line", "card"),
    [
        *((line, "QD") for line in ("qd", " Q D ", "Q♦", "Q♦\ufe0f", "dq", "play qd.")),
        *((line, "QD") for line in ("queen of diamonds", "\uff51\uff44")),
        *((line, "TH") for line in ("10h", "TH", "10 hearts")),
        ("joker", "X2"),
    ],
)
def test_a_card_can_be_spelt_many_ways(line, card):
    view = {"hand": [NAMES.index(name) for name in ("TH", "QD", "X2")]}
    assert NAMES[buta.read_move(split(line), view, get_game("buta").rules())] == card


def pig_match(*hands, **rules):
    game = get_game("pig")
    deal = {"hands": [[NAMES.index(name) for name in hand.split()] for hand in hands]}
    return Match(game, game.rules.parse({"players": 3, **rules}), 0, deal, people=[0])


MIXED = "AS AH AD QS", "AC KS KH QH", "KD KC QD QC"


def read_pig(line, match):
    return pig.read_move(split(line), match.view(0), match.table)


@pytest.mark.parametrize(
    ("line", "move"),
    [("q", 2), ("pass ace", 0), ("ah", PASS_CARD + 13), ("w", WAIT), ("LOOK", LOOK), ("zz", None)],
)
def test_pig_moves_are_read(line, move):
    assert read_pig(line, pig_match(*MIXED)) == move


@pytest.mark.parametrize(
    ("line", "reason"),
    [("k", "You have no K"), ("ac", "no AC"), ("t", "four of a kind"), ("d", "comes to you")],
)
def test_a_pig_move_that_is_not_allowed_says_why(line, reason):
    with pytest.raises(InputError, match=reason):
        read_pig(line, pig_match(*MIXED))


def test_at_free_pace_enter_passes_the_odd_card_and_then_draws():
    match = pig_match(*MIXED, pace="free", speed=1)
    move, name = pig.usual_move(match.view(0))
    assert name == "pass QS"
    match.step({0: move, 1: LOOK, 2: LOOK})
    assert pig.usual_move(match.view(0))[0] == read_pig("d", match) == DRAW
    with pytest.raises(InputError, match="draw first"):
        read_pig("a", match)


def test_the_person_sees_a_nose_at_once_but_must_touch_for_themselves():
    match = pig_match("AS AH QD QS", "KS KH KD KC", "AD AC QH QC", notice_busy=0, notice_looking=0)
    match.step({0: WAIT, 1: TOUCH, 2: LOOK})
    lines = pig.board(match.view(0), match.table, ["You", "CPU1", "CPU2"])
    assert [line.split()[0] for line in lines if "finger on nose" in line] == ["CPU1"]
    assert not re.search("K[SHDC]", "".join(lines))
    assert pig.usual_move(match.view(0))[0] != TOUCH
    assert read_pig("t", match) == TOUCH


def test_enter_touches_with_four_of_a_kind():
    match = pig_match("KS KH KD KC", "AS AH QD QS", "AD AC QH QC")
    assert pig.usual_move(match.view(0))[0] == TOUCH


def test_a_replay_is_stepped_both_ways(typing):
    ran = typing("\n\nb\n20\nbakc\nend\n3\nq\n", "replay", FIXTURES / "buta-1.json")
    assert re.findall(r"Turn (\d+)", ran.out) == ["0", "1", "2", "1", "20", "29", "3"]
    assert "Did you mean 'back'?" in ran.out


def test_a_replay_without_input_is_printed_whole(typing):
    ran = typing("", "replay", FIXTURES / "pig-1.json")
    assert ran.out.count(", tick ") == 110
    assert "player_1 and player_3 won." in ran.out
