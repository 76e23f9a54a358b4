"""A huge, endless or lazy value gets an InputError, before anything tries to unpack it."""

import itertools

import gymnasium
import numpy as np
import pettingzoo
import pytest

import pigpen

VALUES = {
    "range past len": range(10**20),
    "range past memory": range(10**12),
    "endless": itertools.count(),
    "broadcast": np.broadcast_to(2, 10**12),
    "many digits": 10**5000,
}


def started(env):
    env.reset(seed=0)
    return env


def batch(game="buta"):
    return started(pigpen.make_batch(game, 2))


def vector():
    return started(gymnasium.make_vec("pigpen/buta-v1", 2))


def encode_hand(hand):
    return pigpen.encode("buta", pigpen.decode("buta", np.zeros(230, int)) | {"hand": hand})


# Each call, under a word that its message must hold.
CALLS = [
    ("max_turns", lambda value: pigpen.make_batch("buta", 2, vary={"max_turns": value})),
    ("speed", lambda value: pigpen.make_batch("pig", 2, vary={"speed": [value]})),
    ("vary", lambda value: pigpen.make_batch("buta", 2, vary=value)),
    ("players", lambda value: pigpen.make_batch("buta", 2, players=value)),
    ("speed", lambda value: pigpen.make_batch("pig", 2, speed=value)),
    ("memory", lambda value: pigpen.make_batch("buta", 2, memory=value)),
    ("strict", lambda value: pigpen.make_batch("buta", 2, strict=value)),
    ("num_envs", lambda value: pigpen.make_batch("buta", value)),
    ("seed", lambda value: batch().reset(seed=value)),
    ("seed", lambda value: vector().reset(seed=value)),
    ("seed", lambda value: pettingzoo.make("aec", "pigpen/buta-v1").reset(seed=value)),
    ("tail", lambda value: batch().reset(options={"tail": value})),
    ("hands", lambda value: batch("pig").reset(options={"hands": [value] * 4})),
    ("reset_mask", lambda value: vector().reset(options={"reset_mask": value})),
    ("action", lambda value: batch().step(value)),
    ("action", lambda value: vector().step(value)),
    ("action", lambda value: started(pettingzoo.make("aec", "pigpen/buta-v1")).step(value)),
    ("agent", lambda value: started(pettingzoo.make("aec", "pigpen/buta-v1")).view(value)),
    ("observation", lambda value: pigpen.decode("buta", value)),
    ("fields", lambda value: pigpen.encode("buta", value)),
    ("hand", encode_hand),
    ("autoreset", lambda value: gymnasium.make_vec("pigpen/buta-v1", 2, autoreset_mode=value)),
    ("steps", lambda value: gymnasium.make_vec("pigpen/buta-v1", 2, max_episode_steps=value)),
]


@pytest.mark.parametrize(("word", "call"), CALLS)
def test_the_value_is_refused_by_name(word, call):
    for value in VALUES.values():
        with pytest.raises(pigpen.InputError, match=word) as caught:
            call(value)
        assert len(str(caught.value)) < 300


def test_a_short_range_serves_as_a_list():
    games = pigpen.make_batch("buta", 2, vary={"players": range(2, 4), "jokers": np.array([0, 2])})
    assert len(games.tables) == 4
    games.reset(seed=range(5, 7))
    assert games.engine.states["seed"].tolist() == [5, 6]
