import json
from functools import partial
from hashlib import sha256
from importlib.resources import files

import numpy as np
import pytest

import pigpen
from pigpen.arena.buta.exact.decisions import record_games, stages
from pigpen.arena.buta.exact.positions import FILE, RULES, pack, shipped, unpack
from pigpen.core import memory
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta.states import observe_movers, rebuild

DECK = {"players": 2, "match": "suit", "suits": 4, "ranks": 4}
score = partial(pigpen.evaluate, suite="buta-exact-v0")


class Oracle:
    """Looks the suite's positions up, and takes the best move or the worst."""

    memory = "perfect"

    def __init__(self, pick):
        observations, moves = observe_movers(shipped().states)[0], pick(shipped().values, axis=1)
        self.moves = dict(zip(map(bytes, observations), moves, strict=True))

    def act(self, observations, masks):
        return [self.moves[bytes(one)] for one in observations]


class Remembers:
    def act(self, observations, masks):
        return np.full(len(masks), FLIP)

    def reset(self, rows):
        pass


def test_the_suite_is_large_varied_and_never_changes():
    content, positions = (files("pigpen.arena.buta.exact") / FILE).read_bytes(), shipped()
    assert len(content) < 2_000_000
    assert len(positions.states) >= 20_000
    assert len(set(positions.players)) == 6
    assert all(stage.holds(positions.states).sum() > 1500 for stage in stages(52))
    assert sha256(content).hexdigest()[:16] == "1710db8009443b09"


def test_the_positions_are_real_and_have_a_value_for_each_legal_move():
    observations, masks = observe_movers(shipped().states)
    assert np.array_equal(rebuild(observations)["tail"], shipped().states["tail"])
    assert np.array_equal(np.isnan(shipped().values), masks == 0)
    assert np.array_equal(unpack(pack(shipped())).values, shipped().values, equal_nan=True)


def test_flipping_the_last_card_has_the_value_that_counting_gives():
    last = np.bitwise_count(shipped().states["tail"]) == 1
    states = shipped().states[last]
    own, other = np.bitwise_count(states["hands"][:, :2]).astype(int).T
    takes = np.log2(states["tail"]) // 13 == states["top"] // 13
    own += takes * (np.bitwise_count(states["pile"]) + 1)
    assert last.sum() > 100
    assert np.array_equal(shipped().values[last, FLIP], (1 + np.sign(other - own)) / 2)


def test_the_best_moves_have_no_regret_and_the_worst_the_most():
    best, worst = (score(Oracle(pick)) for pick in (np.nanargmax, np.nanargmin))
    spread = np.nanmax(shipped().values, axis=1) - np.nanmin(shipped().values, axis=1)
    assert (best["regret"], best["regret_ci"], best["best_move_share"]) == (0, [0, 0], 1)
    assert (worst["regret"], worst["best_move_share"]) == (pytest.approx(spread.mean()), 0)
    half_width = 1.96 * spread.std() / len(spread) ** 0.5
    assert np.diff(worst["regret_ci"]) / 2 == pytest.approx(half_width, rel=0.3)


def test_a_masked_action_counts_as_a_flip():
    cheat, flip = score(lambda _, mask: 53), score("flip")
    assert cheat["regret"] == flip["regret"] > 0
    assert (cheat["illegal_actions"], flip["illegal_actions"]) == (len(shipped().states), 0)


def test_bench_scores_and_compares_agents_on_the_suite(pigpen_command, refusal):
    flags = ["--suite", "Buta-Exact-v0", "--compare", "safe"]
    result = json.loads(pigpen_command("bench", "random", *flags, "--json").out)
    assert result["regret_ci"][0] < result["regret"] < result["regret_ci"][1]
    assert result["difference"] == pytest.approx(result["regret"] - result["compare"]["regret"])
    assert sum(stage["positions"] for stage in result["stages"]) == result["positions"]
    assert f"{100 * result['regret']:.3f}" in pigpen_command("bench", "random", *flags).out
    assert "not 'pig'" in refusal("bench", "random", "--game", "pig", *flags)
    assert "perfect:keep=FOLDER" in refusal("bench", "perfect", *flags)
    assert "one by one" in refusal("tournament", "safe", "tips", *flags[:2])
    with pytest.raises(pigpen.InputError, match="remembers earlier turns"):
        score(Remembers())


def test_perfect_gives_nothing_away_in_its_own_games():
    result = pigpen.solve(agent="perfect", vs="random", games=100, **DECK)
    assert result["decisions"] > 200
    assert (result["regret_per_game"], result["regret_per_game_ci"]) == (0, [0, 0])


@pytest.mark.slow
def test_against_perfect_play_the_regret_is_the_win_rate_that_is_lost(tmp_path):
    """Only mistakes and luck move the win rate away from a half, and luck averages out."""
    result = pigpen.solve(agent="safe", vs="perfect", games=5000, **DECK)
    played = pigpen.evaluate("safe", "buta", "perfect", 20_000, **DECK)
    assert result["regret_per_game"] == pytest.approx(0.5 - played["win_rate"], abs=0.015)
    assert result["win_rate"] == pytest.approx(played["win_rate"], abs=0.02)
    assert (result["kind"], result["env_id"]) == ("solve", "pigpen/buta-v1")
    assert result["regret_per_game"] > 0.2
    by_stage = sum(stage["regret_per_game"] for stage in result["stages"])
    assert by_stage == pytest.approx(result["regret_per_game"])
    assert result == pigpen.solve(agent="safe", vs="perfect", games=5000, keep=tmp_path, **DECK)


def test_against_itself_the_regret_is_that_of_one_seat():
    both, one = (pigpen.solve(agent="random", vs=vs, **DECK) for vs in (None, "random"))
    assert both["regret_per_game"] == pytest.approx(one["regret_per_game"], rel=0.1)
    assert both["decisions"] == pytest.approx(2 * one["decisions"], rel=0.1)


def test_an_agent_that_remembers_gets_its_regret_but_no_exploitability():
    deck = DECK | {"ranks": 2}
    remembers, flip = (pigpen.solve(agent=one, games=50, **deck) for one in (Remembers(), "flip"))
    assert remembers["regret_per_game"] == flip["regret_per_game"] > 0
    assert flip.keys() - remembers.keys() >= {"exploitability"}


def test_a_deck_that_does_not_fit_is_refused_before_any_game(monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 2**30)
    with pytest.raises(pigpen.InputError, match="4 suits by 13 ranks needs about"):
        pigpen.solve(agent=lambda *_: pytest.fail("It played."), **RULES.options())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--vs", "safe"], "name the agent too"), (["--agent", "safe", "--games", 1], "2 to 5,000")],
)
def test_bad_games_are_refused(refusal, flags, cause):
    assert cause in refusal("solve", *flags)


@pytest.mark.parametrize("deck_size", [4, 9, 32, 52])
def test_every_tail_size_is_in_one_stage(deck_size):
    sizes = [size for most, fewest in stages(deck_size) for size in range(most, fewest - 1, -1)]
    assert sizes == list(range(deck_size, 0, -1))


def test_a_table_without_hands_has_no_decisions():
    rules, flip = ButaRules(players=2, suits=2, ranks=3, hand=False), pigpen.load_agent("flip")
    assert len(record_games(rules, [flip, flip], 10, 0).states) == 0
    assert pigpen.solve(agent="flip", **rules.options())["regret_per_game"] == 0
