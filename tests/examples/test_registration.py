"""Registering a game, and finding the games of installed packages, broken ones included."""

import logging
import os
import pickle
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

import pigpen
from pigpen import InputError
from pigpen.envs import registry
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.registry import Part, game_names, get_game, registration_of, registrations
from pigpen.installed_games import register_installed_games
from pigpen.registration import register

pytestmark = pytest.mark.usefixtures("own_registries")

REGISTER = "from pigpen.registration import register\n"
QUICK_BENCH = "bench", "safe", "--games", 8, "--json"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a package of one module, whose entry point names that module."""

    def install(source):
        info = tmp_path / "site" / "plug-1.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: plug\nVersion: 1\n")
        (info / "entry_points.txt").write_text("[pigpen.games]\nplug = plug\n")
        (info.parent / "plug.py").write_text(source)
        monkeypatch.syspath_prepend(info.parent)
        register_installed_games()

    yield install
    sys.modules.pop("plug", None)


@pytest.fixture
def warnings(monkeypatch):
    """What is logged, whether or not a command has redirected the log."""
    logged = []
    monkeypatch.setattr(logging.getLogger("pigpen"), "warning", logged.append)
    return logged


@pytest.mark.parametrize("registration", registrations(), ids=lambda one: one.id)
def test_every_part_of_a_built_in_game_loads(registration):
    parts = [part for part in vars(registration).values() if isinstance(part, Part)]
    assert all(part.load() for part in parts)
    assert registration.rules.load() is get_game(registration.id).rules


@pytest.mark.parametrize("game_id", ["nim", "Nim-v0", "pigpen/nim-v0", "nim-v01", "-v0", None])
def test_a_bad_id_is_refused(game_id):
    with pytest.raises(InputError, match="must look like 'nim-v0'"):
        register(game_id, "nim:NIM")


def test_a_part_must_be_named_by_a_string():
    with pytest.raises(InputError, match=r"entry_point must be a string .* not GameSpec"):
        register("mine-v0", BUTA)
    with pytest.raises(InputError, match="cpus must be a string"):
        register("mine-v0", "mine:MINE", cpus="my cpus.py")
    assert "mine" not in game_names()


@pytest.mark.parametrize("game_id", ["buta-v1", "buta-v2"])
def test_a_name_cannot_be_taken_over(game_id):
    with pytest.raises(InputError, match=r"'buta' is taken by buta-v1 from pigpen\.envs"):
        register(game_id, "mine:MINE")
    assert get_game("buta") is BUTA


@pytest.mark.filterwarnings("ignore:.*Overriding environment")
def test_registering_a_game_again_renews_its_parts():
    register("mine-v0", "mine:MINE")
    register("mine-v0", "mine:MINE", cpus="mine:CPUS")
    assert registrations()[-1].cpus == Part("mine:CPUS")


def test_the_spec_must_have_the_registered_id():
    register("mine-v0", "pigpen.envs.buta.spec:BUTA")
    with pytest.raises(InputError, match=r"GameSpec of mine-v0, not GameSpec\('buta-v1'\)"):
        get_game("mine")


def test_a_pickled_game_brings_its_registration(my_games):
    nim = get_game("nim")
    registration, pickled = registration_of(nim), pickle.dumps(nim)
    del registry._GAMES["nim"]
    assert pickle.loads(pickled) is nim
    assert registration_of(nim) == registration


def test_a_game_in_a_model_of_an_earlier_release_is_unpickled():
    stored = b"cpigpen.envs.registry\n_unpickle\n(Vbuta-v1\nVpigpen.envs.buta.spec:BUTA\ntR."
    assert pickle.loads(stored) is BUTA
    assert registration_of(BUTA).cpus is not None


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"actions": tuple(map(str, range(65)))}, "at most 64 actions"),
        ({"actions": ("flip",)}, "ACTIONS is 55, but the spec names 1"),
        ({"layout": BUTA.overview_layout}, "memory level 'seen'"),
        ({"loops": SimpleNamespace(kernels=None)}, "kernels of buta-v1 lack ACTIONS, FALLBACK"),
    ],
)
def test_a_spec_that_cannot_work_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        replace(BUTA, **changes)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_library", "No module named 'no_such_library'"),
        ("raise SystemExit('gone')", "gone"),
        ("def broken(:", "SyntaxError"),
        ("", "registered no game"),
        (REGISTER + "register('buta-v1', 'plug:BUTA')", "'buta' is taken"),
        (REGISTER + "register('mine-v0', 'no_such_spec:MINE')", "No module named 'no_such_spec'"),
        (REGISTER + "register('mine-v0', 'plug:register')", "must be the GameSpec of mine-v0"),
        (REGISTER + "register('mine-v0', 'plug', commands='plug')", "plug must be"),
    ],
)
def test_a_broken_package_is_reported_and_stops_nothing(
    source, cause, install, warnings, pigpen_command
):
    install(source)
    for command in QUICK_BENCH, ["agents"]:
        ran = pigpen_command(*command)
        assert ran.status == 0, ran.err
    assert warnings
    assert all(cause in warning for warning in warnings)


def test_asking_for_a_broken_game_names_the_cause(install, warnings, refusal):
    install(REGISTER + "register('mine-v0', 'no_such_spec:MINE')")
    assert "No module named 'no_such_spec'" in refusal("bench", "random", "--game", "mine")


CLASHING = """
from pydantic import Field
from pigpen.games.options import Rules

class Mine(Rules):
    games: int = Field(1, description="The same name as a parameter.")
    hand: int = Field(1, description="A switch in another game.")
    speed: str = Field("slow", description="Numbers in another game.")

def hello():
    "Greet."
    print("hello")

COMMANDS = {"bench": hello, "hello": hello}
register("mine-v0", "plug:MINE", rules="plug:Mine", commands="plug:COMMANDS")
"""


def test_a_game_adds_commands_and_flags_but_takes_none_over(install, warnings, pigpen_command):
    install(REGISTER + CLASHING)
    assert pigpen_command("hello").out == "hello\n"
    assert '"hand": false' in pigpen_command(*QUICK_BENCH, "--no-hand").out
    assert "mine: Numbers in another game" in " ".join(
        pigpen_command("bench", "--help").out.split()
    )
    for clash in "command 'bench' of mine", "option 'games' of mine", "option 'hand' of mine":
        assert sum(clash in warning for warning in warnings) == 1


def test_installing_a_variant_changes_no_name(my_games, pigpen_command):
    assert pigpen.load_agent("safe").game is BUTA
    assert pigpen.load_agent("fours").game.id == "nim-v0"
    assert '"game": "buta"' in pigpen_command(*QUICK_BENCH, "--jokers", 2).out


@pytest.mark.parametrize("first", ["pigpen", "my_games"])
def test_a_new_process_finds_the_games_and_loads_none(site, first):
    program = f"""
import {first}, sys, gymnasium
from pigpen.cli import main
main(["--help"])
assert "pigpen/nim-v0" in gymnasium.registry
assert not {{"numba", "pydantic", "my_games.nim"}} & set(sys.modules)
"""
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
