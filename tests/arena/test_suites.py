import json
from dataclasses import astuple, replace
from pathlib import Path

import pytest

import pigpen
from pigpen.arena.report.page import render
from pigpen.arena.results import read_result
from pigpen.arena.suites import get_suite, score
from pigpen.jobs.cache import digest
from tests.arena.helpers import MEMORY, shrink_suite
from tests.arena.policies import Counter, Eager, PigStaller, Staller
from tests.play.helpers import write_cpu

RELEASED = Path(__file__).parent / "fixtures" / "4a6f760"


@pytest.mark.parametrize(
    ("name", "game", "definition", "opponent", "first_deals"),
    [
        ("buta-v1", "buta", "7b81bd718d43b5c6fda04b08", "flip", 0.6702083),
        ("pig-v1", "pig-v1", "860c3d2bac2db09e9aa1bea5", "watcher", 0.8207875),
    ],
)
def test_a_published_suite_never_changes(name, game, definition, opponent, first_deals):
    """If this fails, scores are no longer comparable: undo the change, or add a new suite."""
    assert digest(astuple(replace(get_suite(name), game=game))) == definition
    # Neither side chooses at random, so the score depends on the deals and the rules alone.
    few = replace(get_suite(name), deals=10, opponents=(opponent,))
    assert score([Eager()], few)["score"] == pytest.approx(first_deals)


@pytest.mark.parametrize(
    ("game", "name", "content"),
    [
        ("buta", "champion-v0", "4291b3f102f6be97ec082b22"),
        ("buta", "champion-v1", "eec60055187cec906bdb8f41"),
        ("buta", "champion-v2", "d066622f6163d147767b42a2"),
        ("pig", "champion-v0", "2f4178bd22ed82bf4d25ab4c"),
        ("pig", "champion-v1", "0cce8b62d24dd2a1a5d64f09"),
    ],
)
def test_a_frozen_champion_never_changes(game, name, content):
    assert digest(pigpen.load_agent(name, game).content) == content


def test_a_tournament_of_a_retired_suite_still_opens(tmp_path):
    stored = json.loads((RELEASED / "tournament" / "results.json").read_text())
    (tmp_path / "results.json").write_text(json.dumps(stored | {"suite": "buta-v0"}))
    assert "buta-v0" in render(read_result(tmp_path / "results.json", "tournament"))


@pytest.mark.slow
def test_stalling_scores_below_greedy_on_pig_v1():
    result = score([PigStaller(), "greedy"], replace(get_suite("pig-v1"), deals=30))
    assert result["difference_ci"][1] < 0
    assert (result["env_id"], result["void_rate"]) == ("pigpen/pig-v1", None)


def test_a_suite_takes_any_name_for_its_game():
    assert get_suite("PIG-V1", "Pig") == get_suite("pig-v1", "pigpen/pig-v1") == get_suite("pig-v1")


@pytest.fixture
def small_decks(monkeypatch):
    shrink_suite(monkeypatch, MEMORY, ranks=(2, 3), deals=200)


def test_the_memory_suite_never_changes():
    assert astuple(get_suite(MEMORY)) == ((4, 6, 8), 5000, 300, 3000)
    few = replace(get_suite(MEMORY), ranks=(3,), deals=50)
    assert score([Staller()], few)["score"] == pytest.approx(0.215)
    benched = pigpen.evaluate(Staller(), "buta", "perfect", 100, 3000, **few.tables[0].options())
    assert benched["win_rate"] == pytest.approx(0.215)


@pytest.mark.usefixtures("small_decks")
def test_perfect_scores_exactly_a_half_against_itself():
    result = pigpen.evaluate("perfect", suite=MEMORY)
    assert [one["win_rate"] for one in (result, *result["matchups"])] == [0.5, 0.5, 0.5]
    assert (result["games"], result["regret_per_game"]) == (800, 0)


@pytest.mark.parametrize("name", ["buta-v1", "pig-v1"])
def test_an_agent_wins_exactly_a_fair_share_against_itself_at_every_table(name):
    suite = replace(get_suite(name), opponents=("random",), deals=5)
    matchups = score(["random"], suite)["matchups"]
    assert [one["win_rate"] for one in matchups] == pytest.approx(
        [one["fair_share"] for one in matchups]
    )


def test_the_gru_beats_safe_and_sits_only_where_its_encoding_shows_the_table(refusal):
    deck = {"players": 2, "match": "suit", "ranks": 6}
    result = pigpen.evaluate("memory-gru", vs="safe", games=400, **deck)
    assert (result["memory"], result["illegal_actions"], result["untrained"]) == ("recent", 0, [])
    assert result["win_rate_ci"][0] > result["fair_share"]
    assert "needs match='suit' and jokers=0" in refusal("bench", "memory-gru")
    assert "needs match='suit' and jokers=0" in refusal("bench", "memory-gru", "--suite", "buta-v1")


@pytest.mark.usefixtures("small_decks")
def test_the_memory_suite_takes_an_agent_with_a_state_and_solve_repeats_a_deck():
    result = pigpen.evaluate(Counter(), suite=MEMORY, compare="perfect")
    best, decks = result["compare"], result["matchups"]
    assert best["regret_per_game_ci"] == [0, 0]
    assert result["difference_ci"][1] < 0
    assert result["regret_per_game"] == pytest.approx(0.5 - result["win_rate"], abs=0.04)
    for key in ("win_rate", "regret_per_game"):
        assert result[key] == pytest.approx((decks[0][key] + decks[1][key]) / 2)
        assert result[f"{key}_ci"][0] < result[key] < result[f"{key}_ci"][1]
    alone = pigpen.solve(agent=Counter(), vs="perfect", games=400, seed=3000, **decks[0]["rules"])
    for key in ("win_rate_ci", "regret_per_game_ci", "stages", "truncated"):
        assert alone[key] == decks[0][key]


def test_the_memory_suite_cuts_stalled_games_short():
    suite = replace(get_suite(MEMORY), ranks=(3,), deals=25, max_turns=12)
    result = score([Staller()], suite)
    assert result["truncated"] > 25


@pytest.mark.usefixtures("small_decks")
def test_the_memory_suite_marks_the_decks_that_a_model_does_not_know(tmp_path, pigpen_command):
    write_cpu(cpu := tmp_path / "cpu.onnx", "buta", {"players": 2, "match": "suit", "ranks": 3})
    result = json.loads(pigpen_command("bench", cpu, "--suite", MEMORY, "--json").out)
    assert [one["untrained"] for one in (result, *result["matchups"])] == [[str(cpu)]] * 2 + [[]]
    shown = pigpen_command("bench", cpu, "--suite", MEMORY).out
    assert ("ranks=2 *" in shown, "ranks=3 *" in shown) == (True, False)
    assert f"{100 * result['regret_per_game']:.2f}" in shown
