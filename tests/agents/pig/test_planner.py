"""The CPU `planner`, in the real environment."""

import copy

import numpy as np
import pettingzoo
import pytest

import pigpen
from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.pig.plans import Problem, plan_for
from pigpen.envs.pig.spec import PIG
from pigpen.games.pig.options import PigRules
from pigpen.solver.pig import search
from pigpen.solver.pig.plan import losses_of

slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("cpu", "rules", "games"),
    [
        ("balanced", {"players": 3, "notice_looking": 1, "notice_busy": 0}, 20_000),
        pytest.param("random", {"players": 3, "notice_looking": 0.3}, 50_000, marks=slow),
        pytest.param("greedy", {"players": 3}, 100_000, marks=slow),
        pytest.param("watcher", {"players": 3}, 20_000, marks=slow),
        pytest.param("balanced", {"players": 4}, 200_000, marks=slow),
    ],
)
def test_it_loses_what_the_solver_says(cpu, rules, games, monkeypatch):
    monkeypatch.setattr(search, "ROUNDS", search.ROUNDS[:1])
    problem = Problem.at(PigRules.parse(rules), cpu)
    said = losses_of(problem.model(), plan_for(problem)).loss_rate
    result = pigpen.evaluate(f"planner:against={cpu}", "pig", cpu, games, episode="deal", **rules)
    plan_for.cache_clear()
    assert 1 - result["win_rate"] == pytest.approx(said, abs=3 * np.sqrt(said * (1 - said) / games))
    assert result["illegal_actions"] == 0


def test_it_plays_whole_matches_as_the_table_shrinks():
    result = pigpen.evaluate("planner", vs="greedy", games=1000, word="A")
    assert result["win_rate_ci"][0] > result["fair_share"]
    assert result["illegal_actions"] == 0


def test_a_copy_goes_on_with_the_same_moves_in_pettingzoo():
    env = pettingzoo.make("parallel", "pigpen/pig-v1", players=3, word="A")
    env.reset(seed=0)
    agent = pigpen.load_agent("planner:against=Balanced")
    twin = copy.deepcopy(agent)
    while env.agents:
        moves = {seat: agent.act_in(env, seat) for seat in env.agents}
        assert moves == {seat: twin.act_in(env, seat) for seat in env.agents}
        env.step(moves)


@pytest.mark.parametrize(
    ("rules", "says"),
    [
        ({"players": 5}, "3 or 4 players"),
        ({"pace": "free"}, "pace 'together'"),
        ({"players": 3, "notice_busy": [0.1, 0.2, 0.2]}, "only its own chances"),
    ],
)
def test_it_does_not_sit_where_it_has_no_plan(rules, says):
    assert "planner" in built_in_cpus(PIG, PigRules())
    assert "planner" not in built_in_cpus(PIG, PigRules.parse(rules))
    with pytest.raises(pigpen.InputError, match=says):
        pigpen.evaluate("planner", games=10, **rules)


def test_it_refuses_observations_of_such_a_table():
    batch = pigpen.make_batch("pig", 2, pace="free")
    batch.reset(seed=0)
    with pytest.raises(pigpen.InputError, match="cannot play here"):
        pigpen.load_agent("planner").act_in(batch)
