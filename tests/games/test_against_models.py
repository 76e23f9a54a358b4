"""The kernels against the plain models, move by move: masks, observations, rewards and endings."""

import itertools
import random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pigpen.envs.match import Match
from pigpen.envs.registry import get_game
from pigpen.games.cards import members
from tests.games.buta_model import ButaModel, deck
from tests.games.pig_model import LOOK, TOUCH, Luck, PigModel

BUTA, PIG = get_game("buta"), get_game("pig")
SEEDS = st.integers(0, 2**63 - 1)
BUTA_OPTIONS = {
    "players": (2, 3, 4, 5),
    "match": ("suit_or_rank", "suit"),
    "hand": (False, True),
    "jokers": (0, 2),
    "after_take": ("next", "again"),
}
BUTA_TABLES = [
    dict(zip(BUTA_OPTIONS, values, strict=True))
    for values in itertools.product(*BUTA_OPTIONS.values())
]


def slow(cases):
    return [pytest.param(case, marks=pytest.mark.slow) for case in cases]


def assert_same_observation(match, model, seat):
    """At every memory level, and inside the bounds that the layout declares."""
    layout, fields = match.game.layout, model.observation(seat)
    for memory in layout.memories:
        expected = []
        for field in layout.fields(memory):
            values = fields[field.name] if field.size > 1 else [fields[field.name]]
            assert max(values) <= field.high
            expected += values
        observation, mask = match.observe(seat, memory)
        assert observation.tolist() == expected, layout.decode(observation, memory)
        assert mask.nonzero()[0].tolist() == model.legal(seat)
    assert set(fields) == set(layout.starts._fields)


def compare_buta(options, seed):
    rng, table = random.Random(seed), BUTA.rules.parse(options)
    cards = deck(table.suits, table.ranks, table.jokers)
    tail, first = rng.sample(cards, len(cards)), rng.randrange(table.players)
    reward = rng.randrange(len(BUTA.rewards))
    match = Match(BUTA, table, seed, {"tail": tail, "first": first}, reward=reward)
    model = ButaModel(table, tail, first)
    while not match.over:
        assert match.acting == [model.mover]
        action = rng.choice(model.legal(model.mover))
        match.step({model.mover: action})
        rewards = model.play(action)[BUTA.rewards[reward]]
        assert match.rewards[: table.players] == pytest.approx(rewards)
        assert_same_observation(match, model, rng.choice([model.mover, *range(table.players)]))
        state = match.states[0]
        places = [state["tail"], state["pile"], *state["hands"]]
        assert sorted(card for place in places for card in members(place)) == cards
    assert (model.terminated, model.truncated) == (not match.truncated, match.truncated)
    assert match.view(0)["counts"] == model.counts()


@pytest.mark.parametrize(
    "options",
    [*BUTA_TABLES[::3], *slow(BUTA_TABLES[1::3]), *slow(BUTA_TABLES[2::3])],
    ids=lambda options: "-".join(map(str, options.values())),
)
@settings(max_examples=2)
@given(seed=SEEDS)
def test_buta_at_every_table(options, seed):
    compare_buta(options, seed)


@settings(max_examples=80)
@given(
    st.sampled_from(BUTA_TABLES), st.integers(2, 4), st.integers(5, 9), st.integers(10, 60), SEEDS
)
def test_buta_with_small_decks_and_few_turns(options, suits, ranks, max_turns, seed):
    compare_buta(options | {"suits": suits, "ranks": ranks, "max_turns": max_turns}, seed)


def luck_of(match):
    state, seen = match.states[0], match.view(None)
    told = seen["events"]
    return Luck(
        passed={event["seat"]: event["card"] for event in told if event["type"] == "pass"},
        noticed=set(members(state["noticed"])),
        loser=next((event["loser"] for event in told if event["type"] == "deal_end"), None),
        hands=seen["hands"],
        ready=set(members(state["can_pass"] | state["can_draw"])),
    )


def choose_in_pig(model, seat, rng, eagerness):
    """Mostly sensible play, since deals among random players are long and seldom have a race."""
    legal = model.legal(seat)
    if TOUCH in legal and rng.random() < eagerness:
        return TOUCH
    legal = [action for action in legal if action != TOUCH]
    if legal[0] < LOOK and rng.random() < 0.8:
        held = [card % 13 for card in model.hands[seat]]
        return min(rng.sample(held, 4), key=held.count)
    return rng.choice(legal)


def compare_pig(options, seed, eagerness=0.7):
    rng, table = random.Random(seed), PIG.rules.parse(options)
    reward = rng.randrange(len(PIG.rewards))
    match = Match(PIG, table, seed, reward=reward)
    model = PigModel(table, match.view(0)["dealer"], luck_of(match))
    while not match.over:
        assert match.acting == model.seats
        actions = {seat: choose_in_pig(model, seat, rng, eagerness) for seat in model.seats}
        match.step(actions)
        rewards = model.play(actions, luck_of(match))[PIG.rewards[reward]]
        assert match.rewards[: table.players] == pytest.approx(rewards)
        assert_same_observation(match, model, rng.randrange(table.players))
        seen, gaps = match.view(None), match.states["gaps"][0, : table.players].tolist()
        assert seen["hands"] == [sorted(hand) for hand in model.hands]
        assert gaps == [model.gaps.get(seat, -1) for seat in range(table.players)]
        assert (seen["dealer"], seen["deal"]) == (model.dealer, len(model.lengths))
    assert (model.terminated, model.truncated) == (not match.truncated, match.truncated)
    return model


@pytest.mark.parametrize("pace", ["together", "free"])
@pytest.mark.parametrize("players", [3, 4, 5, 13, *slow(range(6, 13))])
@settings(max_examples=2)
@given(seed=SEEDS)
def test_pig_at_every_size(players, pace, seed):
    assert compare_pig({"players": players, "pace": pace}, seed).terminated


def per_seat(*values):
    return st.lists(st.sampled_from(values), min_size=4, max_size=4)


@settings(max_examples=30)
@given(
    st.fixed_dictionaries(
        {
            "pace": st.sampled_from(["together", "free"]),
            "word": st.sampled_from(["", "A", "PIG"]),
            "notice_looking": per_seat(1, 0.5, 0),
            "notice_busy": per_seat(0, 0.25, 1),
            "speed": per_seat(1, 0.7, 0.3),
            "max_cycles": st.integers(1, 300),
        }
    ),
    SEEDS,
)
@example({"notice_looking": 0, "notice_busy": 0, "pace": "free"}, 1)
@example({"notice_looking": 0, "notice_busy": 0, "players": 6}, 1)
def test_pig_with_any_settings(options, seed):
    compare_pig(options, seed)


@pytest.mark.parametrize("pace", ["together", "free"])
@pytest.mark.parametrize("seed", range(3))
def test_pig_when_time_is_up_and_the_smallest_sets_lose(pace, seed):
    options = {"players": 5, "pace": pace, "time_up": "smallest_sets"}
    model = compare_pig(options, seed, eagerness=0)
    assert (model.terminated, model.lengths) == (True, [200] * 3)


@pytest.mark.parametrize("pace", ["together", "free"])
def test_pig_when_nobody_ever_touches(pace):
    """These are the longest deals, so the counters reach the top of their space."""
    options = {"players": 3, "pace": pace, "max_cycles": 590, "time_up": "void"}
    model = compare_pig(options, 0, eagerness=0)
    assert model.truncated
    assert (model.lengths, model.losses) == ([200, 200], [0, 0, 0])
