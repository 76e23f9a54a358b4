import copy
import pickle
import random

import numpy as np
import pettingzoo
import pytest

import pigpen
from pigpen import InputError, Position

FLIP = Position.FLIP
TABLES = [
    {"players": 2},
    {"players": 5, "jokers": 2, "after_take": "again"},
    {"players": 3, "match": "suit", "suits": 3, "ranks": 4, "jokers": 2},
    {"players": 4, "preset": "standard", "jokers": 2},
]


def make(**options):
    return pettingzoo.make(
        "aec", "pigpen/buta-v1", **{"memory": "perfect", "encoding": "cards"} | options
    )


@pytest.mark.parametrize(
    ("rules", "reward"), list(zip(TABLES, ["cards", "place", "win", "place"], strict=True)), ids=str
)
def test_a_position_follows_the_environment_through_a_game(rules, reward):
    env, rng = make(reward=reward, **rules), random.Random(0)
    env.reset(seed=3, options={"first": 1})
    position, totals = Position.start(first=1, **rules), np.zeros(rules["players"])
    while not position.is_terminal:
        assert env.agent_selection == f"player_{position.mover}"
        for seat, name in enumerate(env.possible_agents):
            seen = env.observe(name)
            np.testing.assert_equal(position.observation(seat), seen)
            rebuilt = Position.from_observation(seen, seat, position.mover)
            assert (rebuilt, hash(rebuilt)) == (position, hash(position))
        actions = np.flatnonzero(env.observe(env.agent_selection)["action_mask"]).tolist()
        assert position.legal_actions() == actions
        action = rng.choice([FLIP, rng.choice(actions)])
        env.step(action)
        card = env.unwrapped.view("player_0")["events"][0]["card"]
        position = position.after(FLIP, card) if action == FLIP else position.after(card)
        totals += [env.rewards[name] for name in env.possible_agents]
        assert position.returns(reward) == pytest.approx(totals)
    assert all(env.terminations.values())
    assert (position.mover, position.legal_actions(), position.flip_outcomes()) == (None, [], [])


def test_the_order_of_the_tail_does_not_reach_a_position():
    positions = []
    for tail in [0, 1, 13, 14], [0, 14, 13, 1]:
        env = make(players=2, suits=2, ranks=2)
        env.reset(options={"tail": tail, "first": 0})
        env.step(FLIP)
        positions.append(Position.from_observation(env.observe("player_1"), seat=1))
    assert pickle.dumps(positions[0]) == pickle.dumps(positions[1])
    assert positions[0].flip_outcomes() == [(1, 1 / 3), (13, 1 / 3), (14, 1 / 3)]


def test_positions_are_equal_however_they_were_reached():
    def reached(*cards, **rules):
        position = Position.start(players=2, **rules)
        for card in cards:
            position = position.after(FLIP, card)
        return position

    assert len({reached(0, 14, 28), reached(14, 0, 28)}) == 1
    assert len({reached(0, 14, 28), reached(0, 28, 14), reached(0, 14, 28, match="suit")}) == 3
    assert reached(0) != "a position"


def test_a_position_cannot_be_changed():
    position = Position.start(players=2)
    position.after(FLIP, 0)
    position.observation(0)["observation"][:] = 1
    with pytest.raises(AttributeError):
        position.mover = 1
    assert position == Position.start(players=2)
    assert position == copy.deepcopy(position) == pickle.loads(pickle.dumps(position))


def test_an_agent_takes_a_positions_observation():
    position = Position.start(players=2).after(FLIP, 0).after(FLIP, 1).after(FLIP, 14)
    seen = position.observation(1, memory="seen")
    safe = pigpen.load_agent("safe", "buta")
    assert safe.act([seen["observation"]], [seen["action_mask"]]) == [0]
    assert repr(position).startswith("<Position mover=1 hands=[] [AS KS] top=KH pile=[KH] tail=[QS")


def test_an_observation_may_be_a_list_or_floats():
    position = Position.start(players=3).after(FLIP, 5)
    seen = position.observation(1)["observation"]
    for given in seen.tolist(), seen.astype(np.float32):
        assert Position.from_observation(given, seat=1) == position


def test_numpys_numbers_count_as_pythons():
    plain = Position.start(1, players=3, hand=True).after(FLIP, 5)
    start = Position.start(np.int8(1), players=np.int64(3), hand=np.True_)
    assert start.after(np.uint8(FLIP), np.int8(5)) == plain
    seen = plain.observation(np.int64(1))
    assert Position.from_observation(seen, np.int32(1), np.array(2)) == plain


def seen_at_start(seat=0, memory="perfect"):
    return Position.start(players=2).observation(seat, memory)


def finished():
    position = Position.start(players=2, suits=2, ranks=2)
    for card, _ in position.flip_outcomes():
        position = position.after(FLIP, card)
    return position


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Position.from_observation(seen_at_start(memory="seen")), "memory='perfect'"),
        (lambda: Position.from_observation("text"), "not 'text'"),
        (lambda: Position.from_observation([[1], [1, 2]]), "one Buta no Shippo observation"),
        (lambda: Position.from_observation(seen_at_start()["observation"] + 0.5), "whole numbers"),
        (lambda: Position.from_observation(seen_at_start()["observation"] * 0), "running game"),
        (lambda: Position.from_observation(finished().observation(0), mover=0), "running game"),
        (lambda: Position.from_observation(seen_at_start(seat=1)), "another seat's turn"),
        (lambda: Position.from_observation(seen_at_start(), seat=2), "seat must be .* 0 to 1"),
        (lambda: Position(seen_at_start()), "from_observation"),
        (lambda: Position.start(players=6), "players"),
        (lambda: Position.start(max_turns=100), "no max_turns"),
        (lambda: Position.start().after(3), r"play JS\) is not legal"),
        (lambda: Position.start().after(FLIP), "needs the card"),
        (lambda: Position.start().after(FLIP, 52), r"X1\) is not in the tail"),
        (lambda: Position.start(players=2).after(FLIP, 0).after(FLIP, 0), "not in the tail"),
        (lambda: Position.start().returns("score"), "unknown reward"),
        (lambda: Position.start().observation(0, "Recent"), "no earlier moves"),
        (lambda: Position.start().observation(4), "seat must be"),
        (lambda: finished().after(FLIP, 0), "the game is over"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
