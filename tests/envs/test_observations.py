"""What observations hide, and how they are named."""

import random

import numpy as np
import pytest

import pigpen
from pigpen import InputError
from tests.envs.helpers import in_each_game, make_aec, make_parallel, pick_by_hash, plain, play_aec

LOOK, TOUCH = 13, 14
LEVELS = [
    ("buta", "table"),
    ("buta", "seen"),
    ("buta", "perfect"),
    ("pig", "table"),
    ("pig", "seen"),
]


@pytest.mark.parametrize("flips", [0, 1, 20, 45])
def test_the_order_of_the_unflipped_tail_shows_nowhere(flips):
    rng = random.Random(flips)
    tail = rng.sample(range(54), 54)

    def all_that_shows(order, seed):
        env, shown = make_aec("buta", jokers=2, memory="perfect", render_mode="ansi"), []
        env.reset(seed=seed, options={"tail": order, "first": 0})
        while env.view("player_0")["tail_size"] >= 54 - flips:
            shown.append([(env.observe(a), env.view(a), env.infos[a]) for a in env.agents])
            play_aec(env, 1)
        return plain(shown)

    reordered = tail[:flips] + rng.sample(tail[flips:], 54 - flips)
    assert all_that_shows(tail, 0) == all_that_shows(reordered, 1)


@pytest.mark.parametrize("pace", ["together", "free"])
def test_a_seat_that_has_not_noticed_sees_nothing_of_a_touched_nose(pace):
    """Seat 0 is too far from seat 3 for a difference in the cards to reach it in two ticks."""
    hands = [[0, 13, 26, 39], *([r, r + 13, r % 5 + 27, r % 5 + 40] for r in range(1, 6))]

    def seen_by_seat_3(first_action, notice):
        env = make_parallel(players=6, pace=pace, speed=1, notice_looking=notice)
        env.reset(seed=0, options={"hands": hands})
        shown = []
        for action in first_action, LOOK:
            step = env.step(dict.fromkeys(env.agents, LOOK) | {"player_0": action})
            shown.append([*(part["player_3"] for part in step), env.view("player_3")])
        return plain(shown)

    assert seen_by_seat_3(TOUCH, notice=0) == seen_by_seat_3(LOOK, notice=0)
    assert seen_by_seat_3(TOUCH, notice=1) != seen_by_seat_3(LOOK, notice=1)


@in_each_game
def test_a_view_holds_no_other_seats_hand(game):
    env = make_aec(game)
    env.reset(seed=0)
    play_aec(env, 20)
    view = env.view("player_1")
    assert view["hands"] is None
    assert view["hand"] == env.match.view(None)["hands"][1]


@pytest.mark.parametrize(("game", "memory"), LEVELS)
def test_encode_undoes_decode(game, memory):
    batch = pigpen.make_batch(game, 3, memory=memory, encoding="cards")
    step = batch.reset(seed=0)
    for _ in range(30):
        step = batch.step(list(map(pick_by_hash, step.observations, step.masks)))
    for observation in step.observations, step.observations[0]:
        again = pigpen.encode(game, pigpen.decode(game, observation, memory), memory)
        assert again.dtype == np.int8
        assert np.array_equal(again, observation)


def test_decode_names_the_fields():
    env = make_aec("buta", players=3)
    env.reset(options={"tail": range(52), "first": 0})
    env.step(54)
    env.step(54)
    fields = pigpen.decode("buta", env.observe("player_2"))
    assert (fields["tail_size"], fields["counts"].tolist()) == (50, [0, 0, 2, 0, 0])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tik": 0}, "did you mean 'tick'"),
        ({"tick": 128}, "from 0 to 127"),
        ({"tick": 0.5}, "whole numbers"),
        ({"hand": [1, 2]}, "takes 13 numbers"),
        ({"tick": [1, 2]}, "same batch shape"),
    ],
)
def test_encode_refuses_what_does_not_fit(changes, message):
    with pytest.raises(InputError, match=message):
        pigpen.encode("pig", pigpen.decode("pig", np.zeros(131)) | changes)


def test_the_wrong_memory_level_is_named():
    with pytest.raises(InputError, match="'table' has 122"):
        pigpen.decode("buta", np.zeros(122), "seen")
    with pytest.raises(InputError, match="also needs the fields seen, pile"):
        pigpen.encode("buta", pigpen.decode("buta", np.zeros(122)), "seen")
