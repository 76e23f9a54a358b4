"""The text tells a seat all that its memory level shows, and nothing more."""

import random
from collections import defaultdict

import gymnasium
import numpy as np
import pytest

import pigpen
from pigpen.games.cards import NAMES, members
from tests.envs.helpers import make_aec, make_parallel
from tests.envs.text_readers import JOKER, ButaReader, perfect_reply, read_pig

SMALL = {"players": 2, "suits": 2, "ranks": 3}


def random_turns(env, seed):
    """Play a game at random. Before each step, yield the seat and all that it has been told."""
    rng, told = random.Random(seed), defaultdict(list)
    env.reset(seed=seed)
    for agent in env.agent_iter():
        text, _, terminated, truncated, info = env.last()
        told[agent].append(text)
        yield env.possible_agents.index(agent), told[agent]
        moves = info["legal_moves"]
        move = None if terminated or truncated else rng.choice([moves[-1], rng.choice(moves)])
        env.step(move)


def cards(bits):
    return [min(card, JOKER) for card in members(bits)]


@pytest.mark.parametrize("memory", ["recent", "perfect"])
@pytest.mark.parametrize(
    "rules",
    [
        {"players": 2, "ranks": 6, "match": "suit"},
        {"players": 5, "ranks": 5, "jokers": 2, "after_take": "again"},
        {"players": 3, "suits": 3, "ranks": 4, "jokers": 2, "hand": False},
    ],
    ids=str,
)
def test_a_reader_of_the_text_rebuilds_every_position_of_buta(memory, rules):
    env = make_aec("buta", encoding="text", memory=memory, strict=True, **rules)
    for seed in range(3):
        for seat, messages in random_turns(env, seed):
            reader, state = ButaReader(messages), env.match.states[0]
            hands = np.roll(state["hands"][: state["players"]], -seat)
            assert [sorted(hand) for hand in reader.hands] == [cards(hand) for hand in hands]
            assert sorted(reader.pile) == cards(state["pile"])
            assert sorted(reader.tail) == cards(state["tail"])
            assert reader.top == (None if state["top"] < 0 else min(state["top"], JOKER))
            assert reader.rules == {name: state[name] for name in reader.rules}


@pytest.mark.parametrize(
    "rules",
    [{"players": 4}, {"players": 3, "pace": "free", "word": "AB", "speed": [0.6, 0.8, 0.9]}],
    ids=str,
)
def test_a_reader_of_the_text_rebuilds_every_observation_of_pig(rules):
    env = make_aec("pig", encoding="text", notice_busy=0.3, max_cycles=120, strict=True, **rules)
    deals = set()
    for seat, messages in random_turns(env, seed=0):
        observation, mask = env.match.observe(seat, "seen")
        fields = pigpen.decode("pig", observation)
        if mask.any():
            read = read_pig(messages[0], messages[-1])
            assert read == {name: np.asarray(value).tolist() for name, value in fields.items()}
            deals.add(fields["deals"])
    assert len(deals) > 1


@pytest.mark.parametrize("memory", ["recent", "perfect"])
def test_a_reader_of_the_text_gives_nothing_away_against_perfect(memory):
    def regret(reply):
        agent = pigpen.text_agent(reply, memory=memory)
        return pigpen.solve(agent=agent, vs="perfect", games=30, max_turns=40, **SMALL)

    assert regret(perfect_reply)["regret_per_game"] == pytest.approx(0, abs=1e-9)
    assert regret(lambda messages: "flip")["regret_per_game"] > 0.01


@pytest.mark.parametrize("memory", ["recent", "perfect"])
def test_a_reader_follows_a_game_of_gymnasium(memory):
    env = gymnasium.make("pigpen/buta-v1", encoding="text", memory=memory, **SMALL)
    text, info = env.reset(seed=3)
    messages, over = [], False
    while not over:
        messages.append({"role": "user", "content": text})
        reader = ButaReader([message["content"] for message in messages])
        assert sorted({*reader.deck} - {*reader.tail}) == env.unwrapped.view()["seen"]
        text, _, terminated, truncated, info = env.step(perfect_reply(messages))
        assert not info["illegal_action"]
        over = terminated or truncated or len(messages) > 30


def buta_text(memory, flips, rest):
    """Seat 0's text after three seats have flipped `flips`, from a tail that goes on as `rest`."""
    env = make_aec("buta", encoding="text", memory=memory, players=3, suits=3, ranks=5)
    tail = [NAMES.index(name) for name in f"{flips} {rest}".split()]
    env.reset(options={"tail": tail, "first": 0})
    for _ in flips.split():
        env.step("flip")
    return env.observe("player_0")


# Seat 1 takes the first two cards, and seat 2 the next four. The last three lie in the pile.
FLIPS, REST = "AS KS KD AH JS QS QH JD TS", "KH JH TH AD QD TD"
EVERY_LEVEL = ["table", "recent", "seen", "perfect"]
DIFFERENCES = {
    "the order of the tail": (FLIPS, "TD QD AD TH JH KH", EVERY_LEVEL),
    "who took which": ("JS QS KD AH KS AS QH JD TS", REST, ["table", "recent", "seen"]),
    "which were taken": ("AS KS QD AH JS QS QH JD TS", "KH JH TH AD KD TD", ["table", "recent"]),
    "what lies under the top": ("AS KS KD AH JS QS QH AD TS", "KH JH TH JD QD TD", ["table"]),
}


@pytest.mark.parametrize(("flips", "rest", "hidden_at"), DIFFERENCES.values(), ids=DIFFERENCES)
def test_games_of_buta_that_differ_only_in_hidden_cards_have_one_text(flips, rest, hidden_at):
    alike = [
        memory
        for memory in EVERY_LEVEL
        if buta_text(memory, FLIPS, REST) == buta_text(memory, flips, rest)
    ]
    assert alike == hidden_at


@pytest.mark.parametrize("memory", ["table", "seen"])
def test_games_of_pig_that_differ_only_in_hidden_cards_have_one_text(memory):
    def texts(hands, moves):
        env = make_parallel(encoding="text", memory=memory, notice_busy=0, strict=True)
        deal = [[NAMES.index(name) for name in hand.split()] for hand in hands]
        first, _ = env.reset(options={"hands": deal})
        second, *_ = env.step(dict(zip(env.agents, moves, strict=True)))
        return first["player_0"], second["player_0"]

    plain = ["AS AH KS QS", "AD KH QH JS", "AC KD QD JH", "KC QC JD JC"]
    # Here the seat's own suits differ too, and a neighbour touches without being noticed.
    other = ["AD AC KC QC", "JS JH JD JC", "AS AH QS KS", "KH KD QH QD"]
    seen = texts(plain, ["pass Q", "pass A", "pass J", "pass K"])
    assert texts(other, ["pass Q", "touch", "pass A", "pass K"]) == seen
    assert texts(other, ["pass Q", "touch", "pass A", "pass Q"]) != seen
