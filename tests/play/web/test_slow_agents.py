"""Whatever one game is waiting for, the others go on. A `Gate` stands in for slowness."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from playwright.sync_api import expect

import pigpen
from pigpen.play.web import buta, roster
from tests.play.helpers import write_cpu
from tests.play.web.helpers import TIMEOUT, Tab, button, full_speed, open_at, table

FLIP = 54
DUEL = table("buta", players=2, ranks=3)


class Gate:
    """Holds every call of a function until the test opens it."""

    def __init__(self, pool):
        self._pool, self._arrivals, self.open = pool, threading.Semaphore(0), threading.Event()

    def before(self, function):
        def slow(*arguments):
            self._arrivals.release()
            self.open.wait(2 * TIMEOUT)
            return function(*arguments)

        return slow

    def agent(self):
        return pigpen.load_agent(self.before(lambda observation, mask: FLIP), "buta")

    def hold(self, request, *arguments, **options):
        """Send a request, and return its future once the server is stuck in it."""
        future = self._pool.submit(request, *arguments, **options)
        self.await_arrival()
        return future

    def await_arrival(self):
        assert self._arrivals.acquire(timeout=TIMEOUT)


@pytest.fixture
def gate():
    with ThreadPoolExecutor(64) as pool:
        yield (gate := Gate(pool))
        gate.open.set()


def others_can_play(client):
    assert client.get(client.base_url.join("/main.js")).status_code == 200
    tab = Tab.open(client, "buta", cpus=[None, "safe"])
    tab.play_until(lambda view: view["mover"] == 0)
    assert tab.ask("advice", "safe")["advice"]["moves"]
    assert tab.play_until()["over"]
    return tab


@pytest.mark.slow
def test_slow_cpus_hold_up_only_their_own_games(connect, gate):
    client = connect(*DUEL, [gate.agent()], seed=0)
    # These are more than the 40 threads from which Starlette serves files.
    tabs = [Tab.open(client, "buta", watch=True) for _ in range(42)]
    held = [gate.hold(tab.step) for tab in tabs[1:]] + [gate.hold(tabs[0].send, "skip")]
    others_can_play(client)
    assert not any(future.done() for future in held)
    gate.open.set()
    assert {future.result()["step"] for future in held[:-1]} == {1}


def test_a_step_that_is_sent_again_meanwhile_is_played_once(connect, gate):
    tab = Tab.open(connect(*DUEL, [gate.agent()], seed=0), "buta", watch=True)
    first = gate.hold(tab.send, "step", step=0)
    with ThreadPoolExecutor(1) as pool:
        again = pool.submit(tab.send, "step", step=0)
        gate.open.set()
    assert (first.result().status_code, again.result().status_code) == (200, 409)
    assert tab.send("look").json()["step"] == 1


@pytest.mark.parametrize("route", ["advice", "move_values"])
def test_a_slow_coach_holds_up_not_even_its_own_game(connect, gate, monkeypatch, route):
    def move_values(match, seat, coach):
        observation, mask = match.observe(seat, "perfect")
        return {"seat": seat, "flip": coach.act(observation[None], mask[None]).tolist()}

    monkeypatch.setattr(buta, "move_values", move_values)
    client = connect(*DUEL, [gate.agent()], seed=0)
    tab = Tab.open(client, "buta", cpus=[None, "safe"])
    tab.play_until(lambda view: view["mover"] == 0)
    held = gate.hold(tab.ask, route, "slow")
    assert "error" not in tab.ask(route, "safe")
    assert tab.play_until()["over"]
    others_can_play(client)
    assert not held.done()
    gate.open.set()
    assert held.result().get("advice", held.result())["seat"] == 0


@pytest.mark.slow
def test_the_page_plays_on_and_can_change_a_coach_that_is_thinking(serve, visit, gate):
    page, view = open_at(
        visit, serve(*DUEL, [pigpen.load_agent("safe", "buta"), gate.agent()], seed=0)
    )
    button(page, "Coach").click()
    page.select_option("#coach-agent", "slow")
    gate.await_arrival()
    full_speed(page)
    page.keyboard.press("Space")
    page.wait_for_selector(f'#felt:not([data-step="{view["turn"]}"]) .your-turn')
    page.select_option("#coach-agent", "flip")
    expect(page.locator("#coach-advice[aria-busy=false]")).to_contain_text("Flip")


def test_one_review_does_not_wait_for_another(connect, gate, monkeypatch):
    monkeypatch.setattr(buta, "review", gate.before(lambda record, coach: {"seed": record.seed}))
    client = connect(*DUEL, seed=0)
    held = [gate.hold(others_can_play(client).send, "review") for _ in range(2)]
    gate.open.set()
    assert len({future.result().json()["seed"] for future in held}) == 2


def test_games_go_on_while_a_saved_agent_loads(connect, gate, monkeypatch, agent_folder):
    client = connect(*DUEL, seed=0)
    tab = Tab.open(client, "buta")
    monkeypatch.setattr(roster, "load_file", gate.before(roster.load_file))
    write_cpu(agent_folder / "huge.onnx", "buta", {})
    held = gate.hold(client.post, "offer", json={"game": "buta"})
    assert tab.play_until()["over"]
    assert not held.done()
    gate.open.set()
    assert held.result().json()["agents"][-1]["name"] == "huge"


def test_games_take_turns_at_an_agent_whose_state_cannot_be_copied(connect):
    class Shared:
        """It fails if a second call comes while it waits for one."""

        def __init__(self):
            self.company = threading.Barrier(2)

        def reset(self, rows):
            pass

        def act(self, observations, masks):
            with pytest.raises(threading.BrokenBarrierError):
                self.company.wait(0.5)
            return np.full(len(masks), FLIP)

    client = connect(*DUEL, [pigpen.load_agent(Shared(), "buta")])
    tabs = [Tab.open(client, "buta", watch=True) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        assert [state["step"] for state in pool.map(Tab.step, tabs)] == [1, 1]
