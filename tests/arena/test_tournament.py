import errno
import json
import threading
from functools import partial
from unittest.mock import patch

import numpy as np
import pytest

import pigpen
from pigpen.arena.stats.intervals import margin
from pigpen.arena.suites import get_suite
from pigpen.arena.tournament import match_jobs
from pigpen.arena.tournament.round_robin import Tournament
from pigpen.core.errors import InputError
from tests.arena.policies import Counter, Dice, raises
from tests.jobs.in_process import jobs_in_this_process


@pytest.fixture(scope="module", autouse=True)
def _without_workers():
    with jobs_in_this_process():
        yield


def by_name(entries):
    return {entry["agent"]: entry for entry in entries}


@pytest.fixture(scope="module")
def six_players():
    names = ["watcher", "greedy", "balanced", "random"]
    return Tournament.of(names, games=1800, rules={"players": 6}).play()


def test_a_cell_of_the_matrix_is_what_bench_measures(six_players):
    matchups = six_players["tables"][0]["matchups"]
    assert len({(one["agent"], one["vs"]) for one in matchups}) == 12
    cell = next(one for one in matchups if (one["agent"], one["vs"]) == ("balanced", "greedy"))
    alone = pigpen.evaluate("balanced", "pig", "greedy", 1800, players=6)
    assert (cell | {"vs": alone["vs"]}).items() <= alone.items()


def test_ratings_are_anchored_and_ordered(six_players):
    agents = by_name(six_players["agents"])
    assert list(agents) == ["balanced", "greedy", "watcher", "random"]
    assert (six_players["anchor"], agents["greedy"]["rating_ci"]) == ("greedy", [0, 0])
    assert agents["random"]["rating_ci"][0] < agents["random"]["rating"] < -300
    assert agents["greedy"]["worst_matchup"]["vs"] == "balanced"
    mixed = by_name(six_players["tables"][0]["mixed"]["agents"])
    assert mixed["random"]["win_rate"] < 0.05 < 1 / 3 < mixed["balanced"]["win_rate"]


def test_a_cycle_is_reported_only_where_one_is_measured(six_players):
    assert six_players["tables"][0]["cycles"] == [["watcher", "greedy"]]
    few = Tournament.of(["watcher", "greedy"], games=30, rules={"players": 6}).play()
    assert few["tables"][0]["cycles"] == []


def test_habits_show_how_the_built_in_cpus_are_known_to_play(six_players):
    def rates(result, name):
        habit = by_name(result["agents"])[name]["habit"]
        rows = zip(habit["taken"], habit["turns"], strict=True)
        return [[a / b for a, b in zip(*row, strict=True) if b] for row in rows]

    no_pair, pair, _, three = rates(six_players, "balanced")
    assert (set(no_pair), pair[0], set(pair[1:]), set(three)) == ({1}, 0, {1}, {0})
    buta = Tournament.of(["flip", "safe"], games=100).play()
    assert {rate for row in rates(buta, "flip") for rate in row} == {1}
    assert set(rates(buta, "safe")[0]) == {0}  # On an empty pile every card is safe.


def test_a_built_in_cpu_joins_as_the_anchor_if_none_was_named(run_folder):
    result = Tournament.of([run_folder], games=40).play()
    assert result["anchor"] == "greedy"
    curves = by_name(result["agents"])[str(run_folder)]["curves"]
    assert curves == {
        "win_rate": [[200, 0.25], [400, 0.5]],
        "mean_reward": [[200, -0.1], [300, 0.2]],
    }


def test_objects_get_distinct_names_and_a_dict_gives_its_own(tmp_path):
    play = partial(pigpen.tournament, game="pig", games=6, players=3, out=tmp_path)
    result = play([Dice(1), Dice(2), pigpen.load_agent("watcher"), "watcher"])
    assert {*by_name(result["agents"])} == {"Dice", "Dice #2", "watcher", "watcher #2"}
    result = play({"mine": Dice(), "broken": raises, "a": "watcher", "b": "greedy", "c": "greedy"})
    assert ({*by_name(result["agents"])}, result["anchor"]) == ({"mine", "a", "b", "c"}, "b")
    assert [*by_name(result["failures"])] == ["broken"]
    assert play({"greedy": Dice()})["anchor"] == "greedy #2"
    with pytest.raises(InputError, match="must be text"):
        play({1: "greedy", 2: "watcher"})


def test_numpys_numbers_are_taken(policies):
    numbers = {"precision": np.float32(0.5), "seed": np.int8(1), "workers": np.int8(1)}
    result = pigpen.tournament(["safe", "flip"], players=np.int8(2), **numbers)
    assert json.loads(json.dumps(result))["seed"] == 1


def test_an_agent_with_a_state_plays_in_a_tournament_as_it_does_alone():
    """One object is entered twice, so it meets itself, and holds several seats of mixed tables."""
    one, rules = Counter(), {"players": 5, "ranks": 4}
    (table,) = Tournament.of([one, one], "buta", games=50, rules=rules).play()["tables"]
    cells = {(cell["agent"], cell["vs"]): cell["win_rate"] for cell in table["matchups"]}
    assert cells["Counter", "Counter #2"] == pytest.approx(1 / 5)
    assert cells["safe", "Counter"] == pigpen.evaluate("safe", "buta", one, 50, **rules)["win_rate"]


def test_a_suite_gives_its_tables():
    result = Tournament.of(["safe", "flip"], suite="buta-v1", games=20).play()
    labels = [table.label() for table in get_suite("buta-v1").tables]
    assert [table["table"] for table in result["tables"]] == labels


def test_precision_holds_for_every_cell():
    (table,) = Tournament.of(["greedy", "balanced"], precision=0.012).play()["tables"]
    cells = table["matchups"] + table["mixed"]["agents"]
    assert 0.01 < max(margin(one["win_rate"], one["win_rate_ci"]) for one in cells) <= 0.012


def test_illegal_actions_and_truncated_games_are_totalled(policies):
    rules = {"hand": False, "players": 2, "max_turns": 10}
    result = Tournament.of(["policies:Stubborn", "flip"], games=10, rules=rules).play()
    assert (result["games"], result["truncated"], result["illegal_actions"]) == (10, 10, 50)
    assert by_name(result["agents"])["flip"]["illegal_actions"] == 0


def test_an_agent_with_a_memory_keeps_its_rows(policies):
    result = Tournament.of(["policies:Clock", "flip"], games=40).play()
    assert result["failures"] == []
    assert [one["win_rate"] for one in result["tables"][0]["matchups"]] == pytest.approx([0.25] * 2)


def test_agents_that_fail_are_named_and_the_rest_is_kept(policies, pigpen_command):
    sound, options = ["greedy", "policies:Dice"], ["--games", 40, "--workers", 1, "--json"]
    unsound = ["policies:raises", "policies:WrongShape", "policies:Unmakeable"]
    ran = pigpen_command("tournament", unsound[0], *sound, *unsound[1:], *options)
    result = json.loads(ran.out)
    assert ran.status == 1
    assert all(f"left out agent '{name}'" in ran.err for name in unsound)
    assert "shape" in by_name(result["failures"])["policies:WrongShape"]["problem"]
    assert result | {"failures": []} == json.loads(
        pigpen_command("tournament", *sound, *options).out
    )


def test_the_command_prints_what_the_function_returns(policies, pigpen_command):
    ran = pigpen_command("tournament", "watcher", "greedy", "--players", 3, "--games", 30, "--json")
    agents = ["watcher", pigpen.load_agent("greedy")]
    assert json.loads(ran.out) == pigpen.tournament(agents, games=30, players=3, out="again")
    with pytest.raises(InputError, match="a list of agents"):
        pigpen.tournament("greedy")
    with pytest.raises(InputError, match="cannot be sent to a worker"):
        pigpen.tournament([partial(print, file=threading.Lock()), "safe"])


def test_two_player_games_are_counted_once_and_fill_both_cells():
    result = Tournament.of(["safe", "tips", "random"], games=200, rules={"players": 2}).play()
    (table,) = result["tables"]
    assert (result["games"], len(table["matchups"])) == (3 * 200, 6)
    alone = pigpen.evaluate("random", "buta", "tips", 200, players=2)
    assert (table["matchups"][-1] | {"vs": ["tips"]}).items() <= alone.items()
    own = [one["win_rate"] for one in table["matchups"] if one["agent"] == "tips"]
    assert by_name(table["mixed"]["agents"])["tips"]["win_rate"] == pytest.approx(sum(own) / 2)
    assert all(any(map(any, agent["habit"]["turns"])) for agent in result["agents"])


def test_mixed_tables_never_repeat_the_games_of_a_matchup():
    event = Tournament.of(["greedy", "watcher"], rules={"players": 3})
    *matchups, mixed = match_jobs.plan(event.entrants, *event.deals, seed=0, deals=10)
    assert len(mixed.deals) == 10
    assert not {*mixed.deals} & {deal for one in matchups for deal in one.deals}


@pytest.mark.parametrize(
    "writes", [2, *(pytest.param(n, marks=pytest.mark.slow) for n in (0, 1, 3, 4))]
)
def test_a_full_disk_leaves_a_folder_that_can_be_used_again(writes, tmp_path):
    play = partial(pigpen.tournament, ["safe", "flip"], players=2, games=4, out=tmp_path)
    full = OSError(errno.ENOSPC, "No space left on device")
    with (
        patch("os.fsync", side_effect=[None] * writes + [full]),
        pytest.raises(InputError, match="No space"),
    ):
        play()
    assert play()["games"] == 4
    assert len(list(tmp_path.iterdir())) == 5


def test_a_job_that_fails_by_itself_is_laid_on_its_only_custom_agent(policies, monkeypatch):
    def run_out_of_memory(match):
        raise MemoryError

    monkeypatch.setattr(match_jobs, "play_matchup", run_out_of_memory)
    (failure,) = Tournament.of(["greedy", "policies:Dice"], games=4).play()["failures"]
    assert failure["agent"] == "policies:Dice"
    with pytest.raises(InputError, match="a job failed: it raised MemoryError"):
        Tournament.of(["greedy", "watcher"], games=4).play()


def test_an_interrupted_tournament_resumes_to_the_same_result(
    policies, pigpen_command, monkeypatch
):
    command = ["tournament", "greedy", "policies:Dice", "--games", 40, "--workers", 1, "--json"]
    whole = pigpen_command(*command, "--out", "whole").out

    def interrupt(match):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(match_jobs, "play_mixed", interrupt)
        assert pigpen_command(*command).status == 130
    resumed = pigpen_command(*command, "--resume")
    assert "Using 2 of 3 jobs" in resumed.err
    assert resumed.out == whole
    policies.write_text(policies.read_text().replace("seed=0", "seed=1"))
    assert "Using" not in pigpen_command(*command, "--out", "whole", "--resume").err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["safe"], "two agents or more"),
        (["safe", "SAFE"], "named twice"),
        (["safe", "greedy"], "unknown agent 'greedy'"),
        (["safe"] * 33, "at most 32 agents"),
        (["safe", "tips", "--workers", 0], "workers must be"),
        (["safe", "tips", "--games", 90_000_000], "the limit is 100,000,000"),
        (["safe", "tips", "--suite", "buta-v1", "--players", 3], "leave out players"),
        (["safe", "tips", "--out", "policies.py"], "cannot make the folder"),
    ],
)
def test_bad_input_is_refused(arguments, cause, refusal, policies):
    assert cause in refusal("tournament", *arguments)
