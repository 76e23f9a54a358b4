"""What the server keeps to itself, and what it refuses."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pigpen.envs.registry import get_game
from pigpen.play.web.messages import MAX_BYTES, NewGame
from pigpen.play.web.routes import STATIC
from pigpen.play.web.store import GameStore
from pigpen.play.web.visitors import IDLE_SECONDS, PRIVATE_LIMITS
from tests.play.helpers import write_cpu
from tests.play.web.helpers import JSON, Tab, table

GAMES = ("buta", "pig")
SEED = 8_765_432_109_876_543_210


@pytest.mark.parametrize(("game", "rules"), [("buta", {}), ("pig", {"pace": "free"})])
def test_the_page_is_told_the_same_whatever_the_hidden_cards_are(game, rules):
    store = GameStore(*table(game, **rules), seed=SEED)
    room = store.room(store.open_game(NewGame(game=game)))
    coach, states = store.roster.agent(room.game, room.table, "random"), room.match.states
    before = room.state(), room.turn().advice(coach)
    if game == "buta":
        states["order"][0, :52] = states["order"][0, :52][::-1].copy()
    else:
        states["hands"][0, 1:4] = states["hands"][0, [2, 3, 1]]
    assert (room.state(), room.turn().advice(coach)) == before


@pytest.mark.parametrize("game", GAMES)
def test_the_seed_is_sent_only_once_the_game_has_ended(connect, game):
    tab = Tab.open(connect(*table(game), seed=SEED), game)
    for _ in range(3):
        tab.play_until(lambda _, last=tab.state["step"]: tab.state["step"] > last)
        assert str(SEED)[:12] not in json.dumps(tab.state)
        assert tab.view["hands"] is None
    assert "end the game first" in tab.send("replay").json()["error"]
    assert tab.send("give_up").json()["finished"]
    assert json.loads(tab.send("replay").json()["text"])["seed"] == str(SEED)
    assert tab.send("step", step=3).json() == {"error": "the game is over"}


def test_without_a_seed_one_game_does_not_foretell_the_next():
    store = GameStore()
    first, second = (store.room(store.open_game(NewGame(game="buta"))).match for _ in range(2))
    assert second.record.seed not in (first.record.seed, first.next_seed())


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "pigs.example"},
        {"Host": "localhost.pigs.example"},
        {"Host": "127.0.0.1:80@pigs.example"},
        {"Origin": "http://pigs.example"},
        {"Origin": "null"},
        {"Host": "localhost:8000", "Origin": "http://localhost:8001"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(connect, headers):
    client = connect()
    assert client.post("opening", json={}, headers=headers).status_code == 403
    assert client.get(client.base_url.join("/"), headers=headers).status_code == 403
    own = {"Host": "localhost:8000", "Origin": "http://localhost:8000"}
    assert client.post("opening", json={}, headers=own).status_code == 200


def test_only_the_pages_own_files_are_served(connect):
    client = connect()
    page = client.get(client.base_url.join("/"))
    assert "default-src 'self'" in page.headers["content-security-policy"]
    for path in "/%2e%2e/server.py", "/..%2fserver.py", "/%00", "/" + "x" * 5000:
        assert client.get(client.base_url.join(path)).status_code == 404


def test_the_files_types_do_not_come_from_the_system(connect, monkeypatch):
    client = connect()
    monkeypatch.setattr("starlette.responses.guess_type", lambda *_, **__: ("text/plain", None))
    types = {
        ".html": "text/html",
        ".js": "text/javascript",
        ".css": "text/css",
        ".svg": "image/svg+xml",
    }
    for file in STATIC.rglob("*.*"):
        answer = client.get(client.base_url.join(f"/{file.relative_to(STATIC).as_posix()}"))
        assert answer.headers["content-type"].partition(";")[0] == types[file.suffix]


def test_oversized_and_malformed_messages_are_refused(connect):
    client = connect()

    def status(content, headers=JSON):
        return client.post("open_game", content=content, headers=headers).status_code

    good = b'{"game": "buta"}'
    assert status(good.ljust(MAX_BYTES + 1)) == 413
    assert status(iter([good, b" " * MAX_BYTES])) == 413  # sent without a length
    assert status(good, {"Content-Type": "text/plain"}) == 415
    for bad in b"", b"{", b"\xff\xfe\xfd", b"[]", b"[" * 8000, b'{"game": "\\ud800"}', b"9" * 5000:
        assert status(bad) == 400
    assert status(good.ljust(MAX_BYTES)) == 200


def test_moves_out_of_turn_or_against_the_rules_change_nothing(connect):
    tab = Tab.open(connect(*table("buta", preset="standard"), seed=1), "buta")

    def refusal(status=400, **message):
        answer = tab.send("step", **{"step": tab.state["step"]} | message)
        assert answer.status_code == status
        assert tab.send("look").json() == tab.state
        return answer.json()["error"]

    tab.play_until(lambda view: view["mover"] == 1)
    assert refusal(move="flip", which=20) == "it is not your turn"
    view = tab.play_until(lambda view: view["mover"] == 0)
    assert refusal() == "it is your turn"
    assert "may not" in refusal(move="flip", which=min(set(range(52)) - set(view["positions"])))
    assert "may not" in refusal(move="play", which=view["seen"][0])
    assert "from 0 to 53" in refusal(move="play", which=54)
    assert "unknown move" in refusal(move="touch")
    assert "moved on" in refusal(409, step=tab.state["step"] - 1, move="flip", which=20)


def test_a_touch_needs_four_of_a_kind_or_another_nose(connect):
    tab = Tab.open(connect(seed=1), "pig")
    assert not tab.view["can_touch"]
    assert "may not" in tab.send("step", step=0, move="touch").json()["error"]


def test_only_listed_agents_can_be_named(connect, tmp_path, monkeypatch):
    path = write_cpu(tmp_path / "cpu.onnx", "buta", {})
    (tmp_path / "sneaky.py").write_text("open(__file__ + '.ran', 'w').close(); policy = len")
    monkeypatch.syspath_prepend(tmp_path)
    client = connect()
    tab = Tab.open(client, "buta")
    for name in str(path), str(tmp_path), "sneaky:policy", f"search:model={path}", "greedy":
        wish = {"game": "buta", "cpus": [None, name]}
        assert "unknown agent" in client.post("open_game", json=wish).json()["error"]
        assert "unknown agent" in tab.send("swap", seat=1, cpu=name).json()["error"]
        assert "unknown agent" in tab.ask("advice", name)["error"]
    assert not (tmp_path / "sneaky.py.ran").exists()


def test_idle_games_are_dropped(connect):
    now = [0]
    client = connect(clock=lambda: now[0])
    idle, busy = Tab.open(client, "buta"), Tab.open(client, "buta")
    now[0] = IDLE_SECONDS
    busy.send("look")
    now[0] += 1
    assert (idle.send("look").status_code, busy.send("look").status_code) == (404, 200)


@pytest.mark.slow
def test_past_the_cap_the_longest_unused_game_goes(connect):
    client = connect()
    tabs = [Tab.open(client, "buta") for _ in range(PRIVATE_LIMITS.in_all)]
    tabs[0].send("look")
    Tab.open(client, "buta")
    assert [tab.send("look").status_code for tab in tabs[:3]] == [200, 404, 200]


_WORDS = ["flip", "play", "pass", "draw", "touch", "wait", "random", "free", "suit", "PIG", "1e9"]
_PLAUSIBLE = st.integers(-1, 14) | st.sampled_from([*_WORDS, *GAMES, None, True, 0.5])
_ANYTHING = st.recursive(
    _PLAUSIBLE | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
_VALUE = _PLAUSIBLE | _ANYTHING
_OPTIONS = sorted({option for game in GAMES for option in get_game(game).rules.model_fields})
_TABLE = {
    "game": st.sampled_from(list(GAMES)),
    "rules": st.dictionaries(st.sampled_from(_OPTIONS), _VALUE, max_size=2),
}
_SOUND = {
    "offer": _TABLE,
    "open_game": _TABLE | {"watch": st.booleans(), "cpus": st.lists(_PLAUSIBLE, max_size=3)},
    "open_replay": {},
    "step": {"move": st.sampled_from([None, *_WORDS]), "which": st.integers(-1, 60)},
    "swap": {"seat": st.integers(-1, 5), "cpu": st.sampled_from(_WORDS)},
    "seek": {"step": st.integers()},
    "advice": {"coach": st.sampled_from(_WORDS)},
    "replay": {},
    "call_draw": {},
}


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_fuzzed_messages_get_an_answer_or_a_refusal(connect, game):
    client = connect(*table(game), seed=0)
    tab, statuses = Tab.open(client, game), set()

    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(list(_SOUND)), st.data())
    def fuzz(route, data):
        message = data.draw(st.fixed_dictionaries(_SOUND[route]))
        if route in ("step", "advice"):
            message["step"] = tab.state["step"]
        names = st.sampled_from([*_SOUND[route], "step", "oink"])
        message |= data.draw(st.dictionaries(names, _ANYTHING, max_size=1))
        path = route if route.startswith("o") else f"rooms/{tab.key}/{route}"
        answer = client.post(path, content=json.dumps(message), headers=JSON)
        statuses.add(answer.status_code)
        before, tab.state = tab.state, tab.send("look").json()
        if answer.status_code != 200:
            assert answer.status_code in (400, 409)
            assert len(answer.json()["error"].splitlines()) == 1
            assert tab.state == before

    fuzz()
    assert {200, 400} <= statuses
    assert tab.play_until()["over"]
