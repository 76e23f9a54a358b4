import json
from itertools import product

import numpy as np
import pytest

import pigpen
from pigpen.agents.catalog import built_in_cpus
from pigpen.arena.buta.exact.solve_result import SolveResult
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta.best_response import best_response
from pigpen.solver.buta.general import solve
from tests.solver import brute_force

SMALL = ["--suits", 2, "--ranks", 3]


def small(suits=2, ranks=3, **rules):
    return ButaRules.parse({"players": 2, "suits": suits, "ranks": ranks} | rules)


def cpu(name):
    return pigpen.load_agent(name, "buta")


RULE_SETS = [
    small(2, 2 if jokers else 3, match=match, hand=hand, jokers=jokers, after_take=after_take)
    for match, hand, jokers, after_take in product(
        ["suit_or_rank", "suit"], [True, False], [0, 2], ["next", "again"]
    )
]


def slow_with_hands(table):
    """The brute force takes most of a second for a table at which play can go round in circles."""
    is_quick = not table.hand or (table.jokers and table.after_take == "again")
    return table if is_quick else pytest.param(table, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    "table", [*map(slow_with_hands, [*RULE_SETS, small(3, 2)]), small(2, 2)], ids=ButaRules.label
)
def test_the_value_is_that_of_a_brute_force(table):
    assert solve(table).value == brute_force.opening_value(table)


@pytest.mark.parametrize(
    "table", [*RULE_SETS, pytest.param(small(3, 3), marks=pytest.mark.slow)], ids=ButaRules.label
)
def test_perfect_play_cannot_be_exploited(table):
    """Not even by stalling, which would draw against one that only keeps its won position."""
    value = solve(table).value
    assert best_response(table, cpu("perfect")).win_rates == pytest.approx(
        (value, 1 - value), abs=1e-6
    )


def assert_played_out_as(expected, shares, openers):
    for opener, value in enumerate(expected):
        sample = shares[openers == opener]
        assert abs(sample.mean() - value) <= 4 * sample.std() / len(sample) ** 0.5 + 1e-6


@pytest.mark.parametrize(
    "table", [small(), small(jokers=2, after_take="again")], ids=ButaRules.label
)
def test_simulated_perfect_play_has_the_value(table, play_games):
    table, value = table.changed({"max_turns": 150}), solve(table).value
    shares, openers, _ = play_games(table, [cpu("perfect")] * 2, 6000)
    assert_played_out_as([value, 1 - value], shares, openers)


def turns_with_a_choice(**rules):
    batch = pigpen.make_batch("buta", 64, memory="perfect", encoding="cards", **rules)
    step = batch.reset(0)
    for _ in range(4):
        step = batch.step(np.full(64, FLIP))
    choices = step.masks.sum(axis=1) > 1
    return step.observations[choices], step.masks[choices]


def test_perfect_plays_several_tables_in_one_batch():
    parts = [turns_with_a_choice(players=2, suits=s, ranks=r) for s, r in [(2, 3), (3, 2)]]
    together = cpu("perfect").act(*map(np.concatenate, zip(*parts, strict=True)))
    assert together.tolist() == [move for part in parts for move in cpu("perfect").act(*part)]


def test_perfect_says_where_it_cannot_play():
    with pytest.raises(pigpen.InputError, match=r"'perfect' cannot play here: .* 52 cards"):
        cpu("perfect").act(*turns_with_a_choice(players=2))
    assert "perfect" in built_in_cpus(BUTA, small())
    assert "perfect" not in built_in_cpus(BUTA, small(players=3))


def test_an_impossible_observation_is_refused():
    observations, masks = turns_with_a_choice(players=2, suits=2, ranks=3)
    noise = np.random.default_rng(0).integers(-128, 128, observations.shape)
    for broken in noise, np.zeros_like(observations), np.roll(observations, 1, axis=1):
        with pytest.raises(pigpen.InputError, match="not one of a running game"):
            cpu("perfect").act(broken, masks)


def test_the_command_gives_the_value_and_an_agents_exploitability(pigpen_command):
    result = json.loads(pigpen_command("solve", *SMALL, "--agent", "safe", "--json").out)
    assert (result["positions"], result["value_fraction"]) == (6873, "47/120")
    response = best_response(small(), cpu("safe"))
    assert result["exploitability"] == pytest.approx(sum(response.win_rates) / 2 - 0.5, abs=1e-6)
    assert "gains 0.000 points" in pigpen_command("solve", *SMALL, "--agent", "perfect").out


@pytest.mark.slow
def test_the_default_table_has_the_figures_of_the_manual():
    result = pigpen.solve(agent="safe")
    assert (result["positions"], result["value_fraction"]) == (609_507, "199/504")
    assert result["value"] == {"first": 0.394841, "second": 0.605159}
    assert result["exploitability"] == pytest.approx(0.43177, abs=1e-5)


def test_a_result_names_the_models_and_has_only_documented_keys():
    result = pigpen.solve(agent="champion", vs="safe", games=4, suits=2, ranks=2)
    assert (result["model_hash"], result["vs_model_hash"]) == (cpu("champion").model_hash, None)
    assert result.keys() == SolveResult.__annotations__.keys()


def test_an_agent_plays_both_seats_of_each_deal_so_equals_score_exactly_half():
    result = pigpen.solve(agent="perfect", vs="perfect", games=99, suits=2, ranks=3, max_turns=60)
    assert (result["games"], result["win_rate"]) == (100, 0.5)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--suits", 4, "--ranks", 13], "2.6e+32 positions"),
        (["--suits", 4, "--ranks", 4], "would need 80 GiB"),
        (["--ranks", 4, "--jokers", 2], "14 cards"),
        (["--players", 3], "for 2 players"),
        (["--max-turns", 50], "endless play"),
        (["--word", "PIG"], "unknown option 'word'"),
        (["--game", "buta", "--agent", "greedy"], "unknown agent"),
    ],
)
def test_the_command_refuses_what_it_cannot_solve(refusal, flags, cause):
    assert cause in refusal("solve", *flags)
