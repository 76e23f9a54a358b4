"""`pigpen.text_agent`."""

import dataclasses
import threading

import pytest

import pigpen
from pigpen import InputError
from pigpen.envs import registry
from pigpen.envs.registry import get_game
from pigpen.play.live_game import LiveGame
from tests.envs.helpers import make_aec
from tests.jobs.in_process import jobs_in_this_process

DUEL = {"players": 2, "ranks": 3}
FLIP = 54


def legal_moves(messages):
    return messages[-1]["content"].rpartition("Legal moves: ")[2].rstrip(".").split(", ")


class Model:
    """It makes the last of the legal moves, and keeps every chat that it is sent."""

    def __init__(self):
        self.chats = []

    def __call__(self, messages):
        self.chats.append(messages)
        return f"Call {len(self.chats)}.\nMove: {legal_moves(messages)[-1]}"


@pytest.mark.parametrize(
    ("game", "options"),
    [("buta", DUEL | {"vs": "flip"}), ("pig", {"vs": "greedy", "players": 3, "pace": "free"})],
)
def test_each_seat_of_each_game_has_its_own_conversation_with_only_real_choices(game, options):
    model = Model()
    result = pigpen.evaluate(pigpen.text_agent(model), games=6, **options)
    assert (result["env_id"], result["illegal_actions"]) == (f"pigpen/{game}-v1", 0)
    assert 1 < sum(len(chat) == 1 for chat in model.chats) <= 6  # A game may hold no choice.
    for chat in model.chats:
        assert len(legal_moves(chat)) > 1
        assert [one["role"] for one in chat] == ["user", "assistant"] * (len(chat) // 2) + ["user"]
        assert ["You are playing" in one["content"] for one in chat].count(True) == 1
        if len(chat) > 1:
            earlier_call = int(chat[-2]["content"].split(".")[0].removeprefix("Call "))
            assert chat[:-2] == model.chats[earlier_call - 1]
    assert any("Your only legal move" in chat[-1]["content"] for chat in model.chats)


@pytest.mark.parametrize("reply", ["I would rather not say.", "", None])
def test_an_unreadable_reply_is_counted_and_becomes_the_fallback(reply):
    chats = []
    agent = pigpen.text_agent(lambda messages: chats.append(messages) or reply)
    result = pigpen.evaluate(agent, vs="safe", games=10, **DUEL)
    assert result["illegal_actions"] == len(chats) > 0
    assert result["win_rate"] == pigpen.evaluate("flip", vs="safe", games=10, **DUEL)["win_rate"]
    assert chats[-1][-1]["content"].startswith("Your reply did not name")
    assert all(message["content"] for message in chats[-1])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("encoding", ["cards", "relative", "suits", "text"])
def test_an_unreadable_reply_becomes_the_fallback_in_any_encoding(encoding):
    env, agent = make_aec("buta", encoding=encoding, match="suit", **DUEL), pigpen.text_agent(str)
    env.reset(seed=0)
    for _ in env.agent_iter():
        env.step(agent.act_in(env))
    assert env.record.moves == [FLIP] * 12


def test_calls_run_side_by_side_up_to_the_limit():
    lock, three_have_met = threading.Lock(), threading.Event()
    running, most = 0, 0

    def reply(messages):
        nonlocal running, most
        with lock:
            running += 1
            most = max(most, running)
            if running == 3:
                three_have_met.set()
        assert three_have_met.wait(60)
        with lock:
            running -= 1
        return legal_moves(messages)[0]

    def play(concurrency):
        agent = pigpen.text_agent(reply, concurrency=concurrency)
        return pigpen.evaluate(agent, "pig", games=12, players=3, episode="deal")

    side_by_side = play(3)
    assert most == 3
    assert side_by_side["win_rate"] == play(1)["win_rate"]


@pytest.mark.parametrize("concurrency", [1, 4])
@pytest.mark.parametrize(
    ("reply", "problem"),
    [(lambda messages: 1 / 0, "raised ZeroDivisionError"), (list, "not the text of a reply")],
)
def test_a_failed_call_is_an_error_and_never_a_move(reply, problem, concurrency):
    agent = pigpen.text_agent(reply, name="mine", concurrency=concurrency)
    with pytest.raises(InputError, match=f"agent 'mine' .*{problem}"):
        pigpen.evaluate(agent, games=4, **DUEL)


def test_a_failed_turn_can_be_asked_again_and_a_function_cannot_spoil_the_chat():
    chats = []

    def flaky(messages):
        chats.append([dict(message) for message in messages])
        messages[0].clear()
        if len(chats) == 2:
            raise ConnectionError
        return "look"

    env, agent = make_aec("pig", players=3), pigpen.text_agent(flaky)
    env.reset(seed=0)
    for action in agent.act_in(env), 13, 13:
        env.step(action)
    with pytest.raises(InputError, match="ConnectionError"):
        agent.act_in(env)
    assert agent.act_in(env) == agent.act_in(env) == 13
    assert [len(chat) for chat in chats] == [1, 3, 3]
    assert chats[2][0] == chats[0][0]


def test_it_is_told_of_turns_that_others_took_and_is_not_asked_about_them():
    model, game = Model(), get_game("pig")
    env = make_aec("pig", players=3)
    env.reset(seed=0)
    for _ in range(6):
        env.step(13)
    pigpen.text_agent(model).act_in(env)

    live = LiveGame(game, env.config.table, [pigpen.load_agent("watcher")] * 3, seed=0)
    live.step({})
    live.step({})
    live.swap(0, pigpen.load_agent(pigpen.text_agent(model), "pig"))
    live.step({})
    (in_env,), (at_table,) = model.chats
    assert in_env == at_table
    assert in_env["content"].count("A move was played for you.") == 2


def test_it_plays_in_a_tournament(tmp_path):
    agents = {"first": lambda messages: legal_moves(messages)[0], "mute": lambda messages: ""}
    agents = {name: pigpen.text_agent(reply, concurrency=2) for name, reply in agents.items()}
    with jobs_in_this_process():
        result = pigpen.tournament(agents, games=4, out=tmp_path, max_turns=50, **DUEL)
    illegal = {one["agent"]: one["illegal_actions"] for one in result["agents"]}
    assert not result["failures"]
    assert illegal["first"] == 0 < illegal["mute"]


async def asynchronous(messages):
    return "flip"


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"reply": "gpt"}, "must be a function"),
        ({"reply": asynchronous}, "async"),
        ({"memory": "all"}, "unknown memory"),
        ({"memory": "recent", "game": "pig"}, "unknown memory"),
        ({"concurrency": 0}, "concurrency must be"),
        ({"name": ""}, "name must be"),
    ],
)
def test_bad_arguments_are_refused(arguments, problem):
    with pytest.raises(InputError, match=problem):
        pigpen.text_agent(**{"reply": str} | arguments)


def test_it_keeps_to_a_game_that_is_named():
    with pytest.raises(InputError, match="plays Pig"):
        pigpen.evaluate(pigpen.text_agent(str, game="pig"), "buta")


def test_a_game_without_text_is_refused(monkeypatch):
    without_text = dataclasses.replace(registry.find_registration("pig"), text=None)
    monkeypatch.setitem(registry._GAMES, "pig", without_text)
    for ask in lambda: pigpen.text_agent(str, game="pig"), lambda: make_aec("pig", encoding="text"):
        with pytest.raises(InputError, match="cannot be played in text"):
            ask()
