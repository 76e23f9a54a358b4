"""The model of a deal of Pig, the search for a plan, and the bound below it."""

import numpy as np
import pytest
from scipy.optimize import linprog

import pigpen
from pigpen.agents.pig.plans import Problem, model_and_values, plan_for
from pigpen.games.pig.options import PigRules
from pigpen.solver.pig import bound, search
from pigpen.solver.pig.interpolation import best_mixtures
from pigpen.solver.pig.limits import why_no_plan
from pigpen.solver.pig.plan import Nodes, always_sorting, losses_of, value_at_start, values_of


def problem(cpu, **rules):
    return Problem.at(PigRules.parse(rules), cpu)


def always_looking(model):
    return [
        nodes._replace(actions=np.array([len(model[0].hand)])) for nodes in always_sorting(model)
    ]


@pytest.mark.parametrize(("cpu", "players"), [("random", 3), ("greedy", 3), ("balanced", 4)])
def test_the_chances_of_a_tick_add_up_to_one(cpu, players):
    model = problem(cpu, players=players).model()
    assert sum(situation.start.sum() for situation in model) == pytest.approx(1)
    for situation in model:
        for rank in np.flatnonzero(situation.hand):
            goes_on = [link.backward.sum(axis=1) for link in situation.links if link.passed == rank]
            assert situation.left_last + sum(goes_on) == pytest.approx(1)


@pytest.mark.parametrize("players", [3, pytest.param(4, marks=pytest.mark.slow)])
def test_a_watcher_among_watchers_loses_a_fair_share(players):
    model = problem("watcher", players=players).model()
    loss_rate, time_up_chance = losses_of(model, always_looking(model))
    # The model counts every deal that runs out of time as lost, and really the seats share those.
    assert loss_rate - time_up_chance * (1 - 1 / players) == pytest.approx(1 / players, abs=1e-12)
    assert time_up_chance > 1e-6


def test_stalling_until_time_is_up_counts_as_losing():
    """A seat that keeps one card of each of three ranks stops anybody from getting four."""
    model = problem("greedy", players=3).model()
    staller = [
        Nodes(np.array([0]), *nodes[1:]) if situation.hand == (2, 1, 1) else nodes
        for situation, nodes in zip(model, always_sorting(model), strict=True)
    ]
    blocks_from_the_start = sum(one.start.sum() for one in model if one.hand == (2, 1, 1))
    loss_rate, time_up_chance = losses_of(model, staller)
    assert loss_rate > time_up_chance > blocks_from_the_start > 0.5


@pytest.mark.parametrize(
    ("cpu", "players", "at_most"),
    [
        ("greedy", 3, 0.29653),
        pytest.param("balanced", 3, 0.31353, marks=pytest.mark.slow),
        pytest.param("greedy", 4, 0.1952, marks=pytest.mark.slow),
        pytest.param("balanced", 4, 0.2335, marks=pytest.mark.slow),
    ],
)
def test_the_search_is_as_good_as_the_published_plans(cpu, players, at_most):
    shipped = problem(cpu, players=players)
    model = shipped.model()
    plan = search.find_plan(model) if cpu == "balanced" else plan_for(shipped)
    loss_rate, time_up_chance = losses_of(model, plan)
    assert loss_rate < at_most + 2e-5
    assert time_up_chance < 1e-20
    # One is worked forward from the deal, and the other back from the time limit.
    assert value_at_start(model, values_of(model, plan)) == pytest.approx(loss_rate, abs=1e-12)


def test_the_bound_is_close_below_the_plan_whatever_values_guide_it(monkeypatch):
    monkeypatch.setattr(bound, "PASSES", 4)
    model, values = model_and_values(problem("greedy", players=3))
    best = value_at_start(model, values)
    assert best - 0.006 < bound.least_loss_rate(model, values) <= best
    monkeypatch.setattr(bound, "PASSES", 1)
    assert 0.2 < bound.least_loss_rate(model, values_of(model, always_sorting(model))) <= best


def test_mixtures_are_those_of_a_linear_program():
    rng = np.random.default_rng(0)
    points = np.concatenate([np.eye(6), rng.dirichlet(np.ones(6), 40)])
    values, beliefs = rng.random(len(points)), rng.dirichlet(np.ones(6), 10)
    beliefs[:3, :2] = 0
    weights = best_mixtures(points, values, beliefs)
    assert weights.min() >= 0
    assert weights @ points == pytest.approx(beliefs, abs=1e-7)
    best = [-linprog(-values, A_eq=points.T, b_eq=belief).fun for belief in beliefs]
    assert weights @ values == pytest.approx(best, abs=1e-6)


def test_a_rule_option_that_the_model_does_not_know_is_refused():
    class WithJokers(PigRules):
        jokers: int = 0

    assert why_no_plan(PigRules()) is None
    assert "does not know the rule option 'jokers'" in why_no_plan(WithJokers())


@pytest.mark.slow
def test_solve_proves_the_plan_against_greedy_nearly_best():
    result = pigpen.solve(game="pig", players=3, vs="greedy")
    assert 0 <= result["loss_rate"] - result["least_loss_rate"] < 1e-4
