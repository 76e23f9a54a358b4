"""Which table is played at, and who is away from their own."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

import pigpen
from pigpen.agents.tables import choose_table
from pigpen.arena.entrants import Entrant
from tests.jobs.in_process import jobs_in_this_process
from tests.play.helpers import write_cpu

DUEL = {"players": 2, "ranks": 4}
MODELS = {
    "duel": ("buta", DUEL),
    "trio": ("buta", {"players": 3}),
    "many": ("buta", {"players": 5}, DUEL, {"players": 3, "jokers": 2}),
    "tiny": ("buta", {"players": 2, "suits": 2, "ranks": 2}),
    "unknown": ("buta",),
    "void": ("pig", {"players": 3, "time_up": "void"}),
    "pig": ("pig", {"players": 3}),
}
# A model with values, for two players.
GUIDE = (
    Path(__file__).parents[1]
    / "release"
    / "files"
    / "sweep"
    / "max_turns-900_seed-0_13c16137"
    / "cpu.onnx"
)


@pytest.fixture(autouse=True)
def _models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, (game, *tables) in MODELS.items():
        write_cpu(Path(name), game, *tables)


@pytest.mark.parametrize(
    ("names", "rules", "label"),
    [
        ("safe champion unknown", {}, "4 players"),
        ("champion unknown duel", {}, "2 players, ranks=4"),
        ("many", {}, "5 players"),
        ("many duel", {}, "2 players, ranks=4"),
        ("many", {"players": 3}, "3 players, jokers=2"),
        ("duel", {"players": 4}, "4 players, ranks=4"),
        ("duel", {"preset": "standard"}, "2 players, hand=False, ranks=4"),
        ("duel trio", {"players": 3}, "3 players"),
        ("tiny", {"players": 4}, "4 players"),
        ("void", {}, "3 players, time_up=void"),
        ("void pig", {}, "3 players"),
    ],
)
def test_the_models_choose_what_the_rules_leave_open(names, rules, label):
    game = MODELS[names.split()[-1]][0]
    agents = [pigpen.load_agent(name, game) for name in names.split()]
    assert choose_table(agents[0].game, agents, rules).label() == label


@dataclass
class Run:
    """Like a trained run, it stands for a path and cannot be hashed."""

    path: str

    def __fspath__(self):
        return self.path


@pytest.mark.parametrize("place", ["agent", "vs", "compare"])
def test_a_model_chooses_wherever_it_stands(place):
    result = pigpen.evaluate(**{"agent": "safe", "games": 2, place: Run("duel")})
    assert (result["table"], result["untrained"]) == ("2 players, ranks=4", [])
    result = pigpen.evaluate(**{"agent": "safe", "games": 2, place: Run("duel")}, players=3)
    assert result["untrained"] == ["duel"]


def test_the_model_inside_search_chooses_and_travels():
    Path("guide.onnx").write_bytes(GUIDE.read_bytes())
    name = "search:simulations=1,model=guide.onnx"
    agent = pigpen.load_agent(name)
    assert choose_table(agent.game, [agent], {}) == agent.model.trained_tables()[0]
    entrant = Entrant.of(name, agent)
    Path("guide.onnx").unlink()
    assert (entrant.load().name, entrant.load().model.content) == (name, GUIDE.read_bytes())


def test_an_unknown_table_is_not_untrained_but_a_champions_is_known():
    result = pigpen.evaluate("unknown", vs="champion", games=2, **DUEL | {"ranks": 5})
    assert result["untrained"] == ["champion"]


@pytest.mark.parametrize("line", ["bench duel --vs trio", "tournament duel trio --max-turns 99"])
def test_models_that_disagree_ask_for_the_table(line, refusal):
    assert "duel at 2 players, ranks=4; trio at 3 players. Say which" in refusal(*line.split())


def test_a_tournament_plays_at_its_models_table():
    with jobs_in_this_process():
        home = pigpen.tournament(["safe", "duel"], games=2)
        away = pigpen.tournament(["duel", "trio"], games=2, players=3)
    assert (home["tables"][0]["table"], home["untrained"]) == ("2 players, ranks=4", [])
    assert away["untrained"] == away["tables"][0]["untrained"] == ["duel"]


def test_solve_takes_the_agents_table_if_it_can_be_solved(pigpen_command):
    home = json.loads(pigpen_command("solve", "--agent", "tiny", "--games", 4, "--json").out)
    assert (home["table"]["suits"], home["table"]["ranks"], home["untrained"]) == (2, 2, [])
    away = pigpen_command("solve", "--agent", "trio", "--games", 4, "--suits", 2).out
    assert "2 players, suits=2, ranks=3" in away
    assert "weaker here: trio." in away


@pytest.mark.parametrize("flags", [["--players", 3, "--games", 3], ["--suite", "buta-exact-v0"]])
def test_bench_says_who_is_untrained(flags, pigpen_command):
    assert "weaker here: duel." in pigpen_command("bench", "safe", "--compare", "duel", *flags).out
