import numpy as np
import pytest

import pigpen
from pigpen.core import memory
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta import general
from pigpen.solver.buta.best_response import best_response
from pigpen.solver.buta.states import observe_movers
from pigpen.solver.buta.suit_count.layers import check_memory
from pigpen.solver.buta.suit_count.layout import LayerLayout, rounding_error
from pigpen.solver.buta.suit_count.lookup import opening_value
from pigpen.solver.buta.values import move_values, solution_for
from tests.solver.decks import suit_only, turns


@pytest.mark.parametrize("after_take", ["next", "again"])
@pytest.mark.parametrize(
    ("suits", "ranks"),
    [(2, 2), (2, 3), (3, 2), (4, 2)]
    + [pytest.param(*deck, marks=pytest.mark.slow) for deck in [(2, 4), (3, 3)]],
)
def test_both_solvers_agree_on_every_move_of_every_position(suits, ranks, after_take):
    rules = suit_only(suits, ranks, after_take=after_take)
    exact, counted = general.solve(rules), solution_for(rules)
    graph, error = exact.graph, rounding_error(rules.deck_size) + 1e-12
    for stage in graph.stages():
        states = graph.states(stage, np.arange(len(stage.flips)))
        expected, found = exact.move_values(states), counted.move_values(states)
        assert np.array_equal(np.isnan(found), np.isnan(expected))
        assert np.nanmax(abs(found - expected)) <= error
    assert abs(opening_value(counted.layers[-1]) - exact.value) <= error


@pytest.mark.parametrize(
    ("ranks", "after_take", "share"),
    [(3, "next", 0.47413), (3, "again", 0.49283), (4, "next", 0.49397), (6, "next", 0.49192)],
)
def test_larger_decks_have_the_value_that_a_separate_program_found(ranks, after_take, share):
    solution = solution_for(suit_only(4, ranks, after_take=after_take))
    assert opening_value(solution.layers[-1]) == pytest.approx(share, abs=3e-5)


@pytest.mark.parametrize(
    "rules",
    [
        suit_only(4, 6),
        suit_only(3, 7, after_take="again"),
        suit_only(2, 13),
        ButaRules(players=2, suits=2, ranks=3, jokers=2, after_take="again"),
    ],
    ids=ButaRules.label,
)
def test_a_card_is_worth_the_best_move_of_the_position_that_it_leads_to(rules):
    batch = pigpen.make_batch("buta", 100, memory="perfect", encoding="cards", **rules.options())
    step, player, checked = batch.reset(0), pigpen.load_agent("random", "buta"), 0
    for _ in range(40):
        values, actions = move_values(step.observations), player.act(step.observations, step.masks)
        assert np.array_equal(np.isnan(values), step.masks == 0)
        movers, step = step.seats.copy(), batch.step(actions)
        best = np.nanmax(move_values(step.observations), axis=1)
        expected, played = np.where(step.seats == movers, best, 1 - best), actions != FLIP
        assert values[np.arange(100), actions][played] == pytest.approx(expected[played])
        checked += played.sum()
    assert checked > 500


def test_the_best_move_of_the_opening_has_the_games_value():
    rules = ButaRules(players=2, suits=2, ranks=3)
    opening = pigpen.make_batch(
        "buta", 1, memory="perfect", encoding="cards", **rules.options()
    ).reset(0)
    assert move_values(opening.observations)[0, FLIP] == pytest.approx(47 / 120)


def test_values_are_refused_without_a_solution_or_the_whole_position():
    with pytest.raises(pigpen.InputError, match="52 cards needs a kept solution"):
        move_values(observe_movers(turns(suit_only(4, 13)))[0])
    with pytest.raises(pigpen.InputError, match="memory='perfect'"):
        move_values(observe_movers(turns(suit_only(4, 2)), "seen")[0])


def test_the_full_deck_needs_less_than_8_gib_and_is_refused_with_less(monkeypatch):
    layout = LayerLayout(suit_only(4, 13))
    monkeypatch.setattr("pigpen.solver.buta.suit_count.layers.cpu_count", lambda: 2)
    monkeypatch.setattr(memory, "free_memory", lambda: 8 * 2**30)
    check_memory(layout)
    monkeypatch.setattr(memory, "free_memory", lambda: 4 * 2**30)
    with pytest.raises(pigpen.InputError, match=r"needs about 6\.\d GiB, but 4\.0 GiB is free"):
        check_memory(layout)


@pytest.mark.parametrize("after_take", ["next", pytest.param("again", marks=pytest.mark.slow)])
def test_perfect_cannot_be_exploited_or_stalled_at_a_suit_count_table(after_take):
    rules = suit_only(4, 2, after_take=after_take)
    value = {"next": 23 / 42, "again": 107 / 210}[after_take]
    response = best_response(rules, pigpen.load_agent("perfect"))
    assert response.win_rates == pytest.approx((value, 1 - value), abs=1e-5)


def test_perfect_flips_whenever_that_is_among_the_best_moves():
    observations, masks = observe_movers(turns(suit_only(4, 5)))
    values = move_values(observations)
    best = values == np.nanmax(values, axis=1, keepdims=True)
    probs = pigpen.load_agent("perfect").probabilities(observations, masks)
    assert (best[:, FLIP] & best[:, :FLIP].any(axis=1)).sum() > 20
    assert np.array_equal(probs[:, FLIP], best[:, FLIP])
    assert not probs[~best].any()
