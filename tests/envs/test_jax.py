"""`pigpen.jax`. What needs gymnax itself is in tests/libraries/test_gymnax.py."""

import copy
import os
import pickle
import subprocess
import sys
from functools import partial

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
import pytest

import pigpen
from pigpen import InputError

SMALL_DECK = {"players": 2, "ranks": 3}
FLIP = 54
KEY = jax.random.key(0)
slow = partial(pytest.param, marks=pytest.mark.slow)


def choose(mask, number):
    """A legal action that changes with `number`, in NumPy or in JAX."""
    return (mask.cumsum() > (7 * number) % mask.sum()).argmax()


def play(env, seed, steps=40):
    """Reset with the key of `seed`, and step with those of the numbers after it."""

    def step(state, number):
        action = choose(state.action_mask, number)
        observation, state, *rest = env.step(jax.random.key(seed + number), state, action)
        return state, (observation, *rest)

    observation, state = env.reset(jax.random.key(seed))
    last, steps = jax.lax.scan(step, state, jnp.arange(1, 1 + steps))
    return observation, state.action_mask, steps, last


def assert_equal(found, expected):
    jax.tree.map(np.testing.assert_array_equal, found, expected)


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("buta", {"ranks": 3, "reward": "cards", "vary": {"players": [2, 3]}}),
        ("pig", {"players": 4, "word": "P", "max_episode_steps": 12}),
        slow("buta", SMALL_DECK | {"opponents": "perfect", "encoding": "cards"}),
        slow("buta", SMALL_DECK | {"opponents": "champion", "memory": "perfect"}),
        slow("buta", SMALL_DECK | {"match": "suit", "encoding": "suits", "memory": "recent"}),
        slow("buta", SMALL_DECK | {"max_turns": 14, "skip_forced": False, "memory": "table"}),
        slow("pig", {"players": 3, "max_cycles": 20, "encoding": "cards", "reward": "win"}),
    ],
)
def test_nested_maps_play_the_games_of_gymnasium(game, options):
    env, _ = pigpen.jax.make(game, **options)
    seeds = np.array([[0, 100], [200, 300]])
    played = jax.device_get(jax.jit(jax.vmap(jax.vmap(partial(play, env))))(seeds))
    single, endings = gymnasium.make(f"pigpen/{game}-v1", **options), 0
    for place, seed in np.ndenumerate(seeds):
        first, mask, steps, _ = jax.tree.map(lambda array, place=place: array[place], played)
        expected, told = single.reset(seed=int(seed))
        assert_equal((first, mask), (expected, told["action_mask"]))
        assert first.dtype == expected.dtype
        for number in range(1, 41):
            observation, *outcome, info = jax.tree.map(lambda part, n=number: part[n - 1], steps)
            expected, reward, *flags, told = single.step(choose(told["action_mask"], number))
            assert outcome == [pytest.approx(reward), *flags]
            assert_equal(info["final_observation"], expected)
            assert (info["turns"], info["illegal_action"]) == (told["turns"], False)
            assert info["win_shares"] == pytest.approx(told["win_shares"])
            if any(flags):
                endings += 1
                single.reset(seed=int(seed) + number)
                expected, told = single.reset()  # The next game follows from the step's key.
            assert_equal((observation, info["action_mask"]), (expected, told["action_mask"]))
    assert endings >= seeds.size


@pytest.fixture(scope="module")
def env():
    return pigpen.jax.make("buta", **SMALL_DECK)[0]


def test_a_call_depends_on_its_arguments_alone(env):
    first = env.reset(KEY)
    kept = jax.tree.map(np.array, first)
    stepped = env.step(KEY, first[1], FLIP)
    state = first[1]
    for seed in range(20):
        state = env.step(jax.random.key(seed), state, FLIP)[1]
    assert_equal(first, kept)
    assert_equal(env.reset(KEY), kept)
    assert_equal(env.step(KEY, first[1], FLIP), stepped)


def test_five_values_have_one_flag_for_both_endings():
    env, params = pigpen.jax.make("buta", five_values=True, **SMALL_DECK)
    _, state = env.reset(KEY)
    for limit, expected in (2, False), (1, True):
        _, _, _, done, info = env.step(KEY, state, FLIP, params.replace(max_steps_in_episode=limit))
        assert (done, info["truncated"], info["terminated"]) == (expected, expected, False)


def test_a_masked_action_is_replaced_and_flagged(env):
    _, state = env.reset(KEY)
    with pytest.warns(UserWarning, match="replaced by 'flip'"):
        observation, *_, info = jax.block_until_ready(env.step(KEY, state, 0))
    assert info["illegal_action"]
    assert_equal(observation, env.step(KEY, state, FLIP)[0])


@pytest.mark.slow
def test_the_callback_of_other_devices_gives_the_same(env, monkeypatch):
    seeds = np.array([[0, 100, 200], [300, 400, 500]])
    expected = jax.vmap(jax.vmap(partial(play, env)))(seeds)
    monkeypatch.setattr(jax.lax, "platform_dependent", lambda *given, cpu, default: default(*given))
    other = copy.deepcopy(env)  # JAX has kept its traces of the first.
    assert_equal(jax.vmap(jax.vmap(partial(play, other)))(seeds), expected)


@pytest.mark.slow
def test_an_environment_and_a_state_can_be_pickled(env):
    _, state = env.reset(KEY)
    other, same_state = pickle.loads(pickle.dumps((env, state)))
    assert_equal(other.step(KEY, same_state, FLIP), env.step(KEY, state, FLIP))


ON_ONE_CORE = """
import os
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
import jax, pigpen
env, _ = pigpen.jax.make("buta")
keys = jax.random.split(jax.random.key(0), 1024)
def step(states, _):
    return jax.vmap(env.step)(keys, states, states.action_mask.argmax(axis=1))[1], None
states, _ = jax.lax.scan(step, jax.vmap(env.reset)(keys)[1], length=3)
assert states.time.max() == 3
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs to choose the cores")
def test_a_large_batch_does_not_hang_on_one_core():
    subprocess.run([sys.executable, "-c", ON_ONE_CORE], check=True, timeout=400)


class Remembering:
    def reset(self, rows):
        pass

    def act(self, observations, masks):
        return masks.argmax(axis=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponents": Remembering}, "Remembering remembers earlier turns"),
        slow({"opponents": "memory-gru", "match": "suit"}, "memory-gru remembers earlier turns"),
        ({"players": 3, "opponents": ["safe", lambda seen, mask: FLIP]}, "code of your own"),
        ({"strict": True}, "no strict mode"),
        ({"render_mode": "ansi"}, "does not render"),
        ({"max_episode_steps": 0}, "max_episode_steps must be"),
        ({"player": 2}, "did you mean 'players'"),
    ],
)
def test_what_cannot_be_pure_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        pigpen.jax.make("buta", **options)


def test_bad_arguments_never_reach_a_kernel(env):
    _, state = env.reset(KEY)
    four_players, _ = pigpen.jax.make("buta")
    two_states = jax.tree.map(lambda array: np.stack([array, array]), state)
    for call, message in [
        (lambda: env.reset(np.zeros((2, 2), np.uint32)), "give one key"),
        (lambda: env.step(KEY, two_states, FLIP), "the state of one game"),
        (lambda: env.step(KEY, state, np.array([FLIP])), "one action"),
        (lambda: env.step(KEY, state, 54.0), "whole number"),
        (lambda: env.step(KEY, None, FLIP), "must come from reset or step"),
        (lambda: four_players.step(KEY, state, FLIP), "other options"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    blank = jax.tree.map(np.zeros_like, state)
    for arguments, message in ((state, 55), "from 0 to 54"), ((blank, FLIP), "a state must be one"):
        # Which of the two it is depends on whether JAX has already compiled the call.
        with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match=message):
            jax.block_until_ready(env.step(KEY, *arguments))


def test_without_jax_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    monkeypatch.delitem(sys.modules, "pigpen.jax", raising=False)
    with pytest.raises(ImportError, match="needs the 'jax' extra"):
        __import__("pigpen.jax")
