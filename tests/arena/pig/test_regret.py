"""Regret against Pig's plans: in `solve`, in the suite, and in a recipe's evaluation."""

import json
from dataclasses import astuple

import numpy as np
import pytest

import pigpen
from pigpen.agents.pig.plans import Problem, model_and_values, plan_for
from pigpen.arena.leaderboard.entries import Entry
from pigpen.arena.pig import exact_suite
from pigpen.arena.pig.own_deals import play_deals
from pigpen.arena.pig.plan_result import PlanResult
from pigpen.arena.pig.report import show_solution
from pigpen.arena.report.curves import REGRET, WIN_RATE
from pigpen.arena.suites import get_suite
from pigpen.core.progress import Progress
from pigpen.games.pig.options import PigRules
from pigpen.games.pig.state import TOUCH
from pigpen.jobs.cache import digest
from pigpen.solver.pig import bound, search
from pigpen.solver.pig.plan import value_at_start, values_of
from tests.arena.helpers import shrink_suite
from tests.arena.policies import PigStaller

SUITE = "pig-exact-v0"
slow = pytest.mark.slow


class Dawdler:
    """Makes any move at all, legal or not, and so often fails to touch when it may."""

    def act(self, observations, masks):
        rng = np.random.default_rng(len(masks))
        return rng.choice([0, 1, 2, 13, TOUCH], len(masks))


@pytest.fixture
def quick_search(monkeypatch):
    monkeypatch.setattr(search, "ROUNDS", search.ROUNDS[:1])
    monkeypatch.setattr(bound, "PASSES", 1)


@pytest.fixture
def small_suite(monkeypatch):
    """Only the tables of three players, with few deals."""
    trios = {title: one for title, one in exact_suite.MATCHUPS.items() if one[0]["players"] == 3}
    monkeypatch.setattr(exact_suite, "MATCHUPS", trios)
    return shrink_suite(monkeypatch, SUITE, deals=100)


@pytest.mark.parametrize(
    ("agent", "cpu", "rules", "deals"),
    [
        ("watcher", "balanced", {"players": 3}, 5000),
        (Dawdler(), "greedy", {"players": 3}, 2000),
        (PigStaller(), "greedy", {"players": 3}, 100),
        pytest.param("champion", "greedy", {"players": 3}, 20_000, marks=slow),
        pytest.param("planner", "balanced", {"players": 3}, 20_000, marks=slow),
        pytest.param(PigStaller(), "greedy", {"players": 3, "time_up": "void"}, 500, marks=slow),
        pytest.param(
            "random",
            "random",
            {"players": 3, "notice_looking": [0.9, 0.1, 0.5], "notice_busy": [0, 0.3, 0.1]},
            20_000,
            marks=slow,
        ),
        pytest.param(
            "greedy",
            "balanced",
            {"players": 4, "notice_looking": [0.2, 0.9, 0.1, 0.1], "notice_busy": 0.05},
            10_000,
            marks=slow,
        ),
    ],
)
def test_regret_agrees_with_the_plain_loss_rate(agent, cpu, rules, deals, quick_search):
    table = PigRules.parse(rules)
    model = Problem.at(table, cpu).model()
    values = values_of(model, search.find_plan(model))
    player, silent = pigpen.load_agent(agent, "pig"), Progress("deals", shown=False)
    played = play_deals(player, cpu, table, (model, values), deals, 0, silent)
    luck = played.lost - value_at_start(model, values) - played.regrets
    assert abs(luck.mean()) < 3 * luck.std() / np.sqrt(deals)
    assert abs(played.regrets.mean()) > 2 * played.regrets.std() / np.sqrt(deals)


def test_the_plan_gives_nothing_away_and_has_no_noise():
    table = PigRules(players=3)
    solution = model_and_values(Problem.at(table, "greedy"))
    planner, silent = pigpen.load_agent("planner"), Progress("deals", shown=False)
    played = play_deals(planner, "greedy", table, solution, 1000, 0, silent)
    assert abs(played.regrets.mean()) < 1e-4
    assert played.regrets.var() < played.lost.var() / 10_000


def test_the_suite_never_changes():
    """If this fails, scores are no longer comparable: undo the change, or add a new suite."""
    suite = get_suite(SUITE)
    plans = [plan_for(Problem.at(one.table, one.opponent)) for one in suite.pairings]
    arrays = b"".join(array.tobytes() for plan in plans for nodes in plan for array in nodes)
    definition = [astuple(suite), list(exact_suite.MATCHUPS.values())]
    assert (digest(definition), digest(arrays)) == (
        "dd53d34f3c3017c4d6bd9b32",
        "71ab3981a89029b67450de84",
    )


def test_bench_compare_and_the_leaderboard_take_the_suite(small_suite, pigpen_command):
    result = pigpen.evaluate("planner:against=balanced", suite=SUITE, compare="greedy")
    assert result["difference_ci"][1] < 0
    assert result["matchups"][1]["regret_per_deal"] == pytest.approx(0, abs=1e-4)
    assert result["compare"]["regret_per_deal"] == pytest.approx(0.1053238, abs=1e-6)
    assert Entry.of(result).cells["3, `balanced`"] == "0.00"
    with pytest.raises(pigpen.InputError, match="not the mean regret"):
        Entry.of(result | {"regret_per_deal": -0.5})
    shown = pigpen_command("bench", "watcher", "--suite", SUITE, "--compare", "random").out
    assert "watcher is better" in shown
    methods = {"poor": ["random", "greedy"], "good": ["planner", "planner:against=balanced"]}
    ranked = pigpen.compare(methods, suite=SUITE)["methods"]
    assert [method["name"] for method in ranked] == ["good", "poor"]


def test_solve_plans_and_measures_an_agent(quick_search, pigpen_command, capsys):
    command = ["solve", "--game=pig", "--players=3", "--vs=balanced", "--agent=greedy"]
    command.append("--games=1000")
    result = json.loads(pigpen_command(*command, "--json").out)
    assert result.keys() == PlanResult.__annotations__.keys()
    assert result["least_loss_rate"] < result["loss_rate"] < 0.315
    assert result["loss_rate"] + result["regret_per_deal"] == pytest.approx(0.351, abs=0.01)
    # An opponent that only Pig has is enough to name the game.
    assert pigpen.solve(players=3, vs="balanced")["loss_rate"] == result["loss_rate"]
    show_solution(result)
    shown = capsys.readouterr().out
    assert f"it loses {result['loss_rate']:.3%}" in shown
    assert "No agent loses less than" in shown


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--players 5", "3 or 4 players"),
        ("--pace free", "pace 'together'"),
        ("--max-cycles 100", "at least 200"),
        ("--vs champion", "a simple CPU"),
        ("--suits 2", "unknown option 'suits'"),
        ("--keep folder", "leave out keep"),
        ("--games 10", "name the agent"),
        ("--agent safe", "unknown agent 'safe'"),
    ],
)
def test_solve_refuses_before_it_searches(refusal, monkeypatch, flags, says):
    monkeypatch.setattr(search, "find_plan", None)
    assert says in refusal("solve", "--game", "pig", *flags.split())


@slow
@pytest.mark.parametrize("episode", ["deal", "match"])
def test_a_recipes_evaluation_logs_the_regret_of_the_first_deal(episode):
    from pigpen.train.evaluation.measuring import Evaluation
    from pigpen.train.recipes.loading import load_recipe

    section = {"regret": True, "opponents": ["balanced"], "games": 4000}
    recipe = load_recipe("pig-memory", {"evaluation": section, "table.episode": episode})
    untrained = recipe.player(recipe.make_network())
    row = Evaluation(recipe, [pigpen.load_agent("balanced")]).measure(untrained)
    planned = value_at_start(*model_and_values(Problem.at(recipe.tables()[0], "balanced")))
    assert row[REGRET] > 0.3
    assert 1 - row[WIN_RATE + "balanced"] == pytest.approx(planned + row[REGRET], abs=0.02)
    with pytest.raises(pigpen.InputError, match="3 or 4 players"):
        load_recipe("pig-memory", {"evaluation": section, "table.players": 5})
