"""Matchups and suites on several threads."""

import json
import threading
from concurrent.futures import CancelledError
from dataclasses import replace

import pytest

import pigpen
from pigpen.agents.exported import ExportedAgent
from pigpen.arena import rounds
from pigpen.arena.buta.exact.memory_suite import MemorySuite
from pigpen.arena.buta.suites import BUTA_V1
from pigpen.arena.suites import score
from pigpen.cli import main
from pigpen.jobs import runner
from pigpen.jobs.threads import share_out, threads_for, using_workers

SMALL_DECK = {"players": 2, "match": "suit", "ranks": 3, "max_turns": 40}


@pytest.fixture
def threads_used(monkeypatch):
    """The names of the threads on which a model was asked for moves."""
    names, ask = set(), ExportedAgent.action_weights

    def noting(*arguments):
        names.add(threading.current_thread().name)
        return ask(*arguments)

    monkeypatch.setattr(ExportedAgent, "action_weights", noting)
    monkeypatch.setattr(rounds, "_FEWEST_GAMES_A_THREAD", 4)
    return names


@pytest.mark.parametrize(
    ("agent", "game", "vs", "rules"),
    [
        ("champion", "buta", "memory-gru", SMALL_DECK),
        pytest.param("search:simulations=2", "buta", "perfect", SMALL_DECK, marks=pytest.mark.slow),
        pytest.param("champion", "pig", "greedy", {"players": 3}, marks=pytest.mark.slow),
    ],
)
def test_a_matchup_is_the_same_on_any_number_of_threads(agent, game, vs, rules):
    alone, shared = (
        pigpen.evaluate(agent, game, vs, 610, workers=workers, **rules) for workers in (1, 3)
    )
    assert shared == alone


@pytest.mark.parametrize(
    ("agent", "suite"),
    [
        ("champion-v0", replace(BUTA_V1, rules=BUTA_V1.rules[2:4], deals=3)),
        ("memory-gru", MemorySuite(ranks=(2, 3), deals=20)),
    ],
)
def test_a_suite_is_the_same_on_any_number_of_threads(agent, suite, threads_used):
    alone = score([agent], suite)
    assert threads_used == {threading.current_thread().name}
    with using_workers(3):
        assert score([agent], suite) == alone
    assert len(threads_used) > 1


def test_the_command_takes_workers(threads_used, capsys):
    command = ["bench", "champion-v0", "--game", "buta", "--games", "16", "--json", "--workers"]
    assert main([*command, "2"]) == 0
    assert json.loads(capsys.readouterr().out)["games"] == 16
    assert threading.current_thread().name not in threads_used
    assert main([*command, "0"]) == 2
    assert "workers must be" in capsys.readouterr().err


def test_a_small_matchup_starts_no_thread(threads_used):
    pigpen.evaluate("champion-v0", "buta", games=4, players=2, workers=8)
    assert threads_used == {threading.current_thread().name}


def test_a_users_code_stays_on_the_callers_thread(threads_used):
    def last(observation, mask):
        threads_used.add(threading.current_thread().name)
        return mask.nonzero()[0][-1]

    pigpen.evaluate(last, "buta", "champion-v0", games=16, players=2, workers=4)
    assert threads_used == {threading.current_thread().name}


def test_a_job_keeps_to_one_thread():
    def count():
        with using_workers(None):
            return threads_for([])

    assert runner._attempt(runner.cloudpickle.dumps(runner.Job(None, count))) == "1"


def test_ctrl_c_stops_the_games_of_the_other_threads():
    step, stopped = pigpen.make_batch("buta", 1).reset(seed=0), []
    has_begun = threading.Event()

    def play(item, agents):
        if item == "short":
            has_begun.wait()
            return
        has_begun.set()
        try:
            while True:
                agents[0].act(step.observations, step.masks)
        except CancelledError:
            stopped.append(item)

    def interrupt(item):
        raise KeyboardInterrupt

    with using_workers(2), pytest.raises(KeyboardInterrupt):
        share_out(play, ["short", "endless"], [pigpen.load_agent("safe")], interrupt)
    assert stopped == ["endless"]
