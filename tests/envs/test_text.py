"""The environments with the encoding "text", and the reading of replies."""

import copy
import pickle

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from pettingzoo import test as conformance

import pigpen
from pigpen import InputError
from pigpen.envs.registry import get_game
from pigpen.envs.text.turn import Turn
from pigpen.games.cards import NAMES
from tests.envs.helpers import make_aec, make_parallel

# PettingZoo's checks pass an unknown reset option, and recommend numbers for actions.
lenient = pytest.mark.filterwarnings("ignore::UserWarning")
LOOK, TOUCH, FLIP = 13, 14, 54
TABLES = [
    ("buta", {"memory": "recent", "players": 3, "ranks": 4, "jokers": 2}),
    ("buta", {"memory": "perfect", "players": 2, "ranks": 3}),
    ("pig", {"memory": "table", "players": 3, "pace": "free", "word": "豚", "max_cycles": 20}),
    ("pig", {"max_cycles": 20}),
]


def make_single(game, **options):
    return gymnasium.make(f"pigpen/{game}-v1", encoding="text", **options)


@lenient
@pytest.mark.parametrize(("game", "options"), TABLES, ids=str)
def test_the_libraries_checks_pass(game, options):
    conformance.api_test(make_aec(game, encoding="text", **options), num_cycles=30)
    conformance.seed_test(lambda: make_aec(game, encoding="Text", **options), num_cycles=10)
    check_env(make_single(game, **options).unwrapped, skip_render_check=True)
    if game == "pig":
        conformance.parallel_api_test(make_parallel(encoding="text", **options), num_cycles=30)
        conformance.parallel_seed_test(lambda: make_parallel(encoding="text", **options), 10)


def test_the_spaces_are_text_and_hold_the_largest_tables():
    for game, options in ("buta", {"players": 5, "jokers": 2}), ("pig", {"players": 13}):
        env = make_single(game, **options)
        text, _ = env.reset(seed=0)
        assert isinstance(env.observation_space, gymnasium.spaces.Text)
        assert isinstance(env.action_space, gymnasium.spaces.Text)
        assert text in env.observation_space
        assert len(text) < env.observation_space.max_length / 3
        assert "♠" * 10_000 in env.action_space


@pytest.mark.parametrize(
    "ask",
    [
        lambda: pigpen.make_batch("buta", 2, encoding="text"),
        lambda: gymnasium.make_vec("pigpen/pig-v1", 2, encoding="TEXT"),
        lambda: pigpen.decode("buta", [0], encoding="text"),
    ],
)
def test_whatever_needs_numbers_says_where_text_is(ask):
    with pytest.raises(InputError, match=r"only for single games.*text_agent"):
        ask()


@pytest.mark.slow
def test_jax_and_the_trainers_say_so_too(tmp_path):
    import pigpen.jax
    import pigpen.train

    changes = {"encoding": "text"}
    for ask in (
        lambda: pigpen.jax.make("buta-v1", **changes),
        lambda: pigpen.train.make_vec_env("buta", 2, **changes),
        lambda: pigpen.train.train("pig-4p", changes=changes, out=tmp_path / "run"),
    ):
        with pytest.raises(InputError, match="only for single games"):
            ask()


def buta_env(**options):
    """Seat 0 is to move, and holds AS, AH and 10S, with KD on the pile."""
    env = make_aec("buta", encoding="text", players=2, **options)
    first = [NAMES.index(name) for name in ("TS", "AH", "AS", "KD")]
    tail = first + [card for card in range(52) if card not in first]
    env.reset(options={"tail": tail, "first": 0})
    for _ in first:
        env.step("flip")
    return env


@pytest.fixture(scope="module")
def buta_turn():
    return Turn.of(get_game("buta"), buta_env().match.states[0], 0, "seen")


@pytest.fixture(scope="module")
def pig_turn():
    env = make_parallel(encoding="text", players=3)
    env.reset(options={"hands": [[1, 14, 27, 40], [0, 13, 26, 2], [39, 15, 28, 41]]})
    return Turn.of(get_game("pig"), env.match.states[0], 0, "seen")


@pytest.mark.parametrize(
    "reply",
    [
        "play 10S",
        " ts.\r\n",
        "Ten of Spades!",
        "`10♠`",
        "```\nplay 10s\n```",
        "\ufeff- 10S",
        "I could flip, or play AS.\nMOVE: PLAY 10S",
        "Move: flip\nOn second thoughts:\r\n\r\n**Move:** play 10S.\r\nGood luck!",
        "### **Move**: _play 10S_",
        '> 3. *Move: "10 S"*',
        "move\uff1a\uff11\uff10\uff53\u3002",
        "<think>\nMove: AS\n</think>Move: 10S",
        "**Move:**\n\nplay 10S",
        "Move: 10S\nMy opponent's best move: flip",
    ],
)
def test_a_reply_is_read_as_a_model_writes_it(buta_turn, reply):
    assert buta_turn.read(reply) == NAMES.index("TS")


@pytest.mark.parametrize(
    "reply",
    [
        *(None, "", "...", "Move:", "Move: ...", "help", "q", "play", "\x00\ud800"),
        *("Move: play KD", "Move: joker", "Move: flip 99", "I will not flip"),
        *("Move: AS or AH", "Move: flip, play AS", "AS\nAH", "Move: AS\nMove: pass"),
    ],
    ids=ascii,
)
def test_a_reply_with_no_legal_move_or_several_is_unreadable(buta_turn, reply):
    assert buta_turn.read(reply) is None


def test_the_moves_of_people_become_those_of_agents(buta_turn, pig_turn):
    assert buta_turn.read("flip 7") == FLIP
    assert pig_turn.read("pass KH") == pig_turn.read("Move: king") == 1
    assert pig_turn.read("Move: Touch my nose.") == TOUCH
    for reply in "wait", "draw", "pass A", "touch or look", "Touch is risky, so I look":
        assert pig_turn.read(reply) is None


@pytest.mark.parametrize("filler", ["*", " ", "\n", ":", "move", "Move:\n", "*:", "a\u0301", "1"])
def test_a_huge_reply_is_read_in_linear_time(buta_turn, filler):
    """With a quadratic search this would run into the tests' time limit."""
    junk = filler * (500_000 // len(filler))
    assert buta_turn.read(f"x{junk}move: x{junk}") is None
    assert buta_turn.read(f"{junk}\nMove: flip") == FLIP


PIECES = ["Move", ":", "\n", " ", "*", "play", "pass", "flip", "10", "s", "K", "touch", "9" * 30]


@given(
    st.lists(
        st.sampled_from(PIECES) | st.sampled_from("\x00\ud800\u2028\u0301♠-.²"), max_size=8
    ).map("".join)
)
def test_any_reply_gives_a_legal_action_or_none(buta_turn, pig_turn, reply):
    for turn in buta_turn, pig_turn:
        assert turn.read(reply) in [None, *turn.actions]


def test_the_rules_come_once_and_observing_changes_nothing():
    env = make_aec("buta", encoding="text", players=2, max_turns=70)
    for _ in range(2):
        env.reset(seed=0, options={"first": 0})
        first = env.observe("player_0")
        assert "Buta no Shippo" in first
        assert "after 70 turns" in first
        assert first == env.last()[0]
        env.step("flip")
        assert "Buta no Shippo" in env.observe("player_1")
        assert env.observe("player_0").startswith("Tail: 51 cards.")
        assert env.observe("player_0").endswith("You have no move now.")


@pytest.mark.filterwarnings("error")
def test_an_unreadable_reply_is_flagged_and_becomes_the_fallback():
    env = buta_env()
    assert env.last()[4]["legal_moves"] == ["play AS", "play 10S", "play AH", "flip"]
    env.step("I resign")
    assert (env.record.moves[-1], env.infos["player_0"]["illegal_action"]) == (FLIP, True)
    assert env.observe("player_0").startswith("Your reply did not name one legal move, so flip")
    env.step("flip")
    env.step("play AS")
    assert (env.record.moves[-1], env.infos["player_0"]["illegal_action"]) == (0, False)
    assert "Your reply" not in env.observe("player_0")

    parallel = make_parallel(encoding="text", players=3)
    parallel.reset(seed=0)
    *_, infos = parallel.step({"player_0": "look", "player_1": "?", "player_2": None})
    assert [info["illegal_action"] for info in infos.values()] == [False, True, True]
    assert parallel.record.moves == [LOOK] * 3

    single = make_single("pig")
    single.reset(seed=0)
    assert single.step("x" * 100_000)[4]["illegal_action"]
    assert not single.step("Look.")[4]["illegal_action"]


@pytest.mark.parametrize(
    ("action", "problem"), [("pass", "legal moves are play AS"), (54, "must be a string")]
)
def test_a_refusal_leaves_the_game_as_it_was(action, problem):
    env = buta_env(strict=True)
    before = env.last()
    with pytest.raises(InputError, match=problem):
        env.step(action)
    assert env.last() == before


@pytest.mark.parametrize(("game", "cpu"), [("buta", "tips"), ("pig", "greedy")])
def test_a_cpu_plays_in_text_as_it_does_in_numbers_and_each_seat_reads_the_result(game, cpu):
    def play(encoding):
        env, agent = make_aec(game, encoding=encoding, keep_seats=True), pigpen.load_agent(cpu)
        env.reset(seed=0)
        last_words = {}
        for seat in env.agent_iter():
            last_words[seat], _, _, _, info = env.last()
            assert not info["illegal_action"]
            env.step(agent.act_in(env))
        return env.match, last_words

    match, last_words = play("text")
    assert match.record.moves == play("cards")[0].record.moves
    for seat, share in enumerate(match.win_shares()):
        winners = last_words[f"player_{seat}"].split("The game is over.")[1].split(" won.")[0]
        assert ("You" in winners) == (share > 0)


@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_identically(twin_of):
    single = make_single("buta", memory="recent")
    single.reset(seed=0)
    single.step("what?")
    assert twin_of(single).step("flip")[0] == single.step("flip")[0]
    aec = buta_env()
    assert twin_of(aec).last() == aec.last()


def test_each_of_varied_tables_is_told_its_own_rules():
    env = make_single("buta", vary={"players": [2, 3]})
    for seed in range(4):
        text, info = env.reset(seed=seed)
        assert f"for {env.unwrapped.tables[info['table_index']]['players']} players" in text
