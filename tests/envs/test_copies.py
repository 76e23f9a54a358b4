"""Every kind of environment can be copied in mid-game, and keeps its chance to itself."""

import copy
import multiprocessing
import pickle
import random

import gymnasium
import numpy as np
import pytest

import pigpen
from tests.envs.helpers import (
    env_id,
    make_aec,
    make_parallel,
    pick_all,
    pick_by_hash,
    plain,
    play_aec,
)


def turn_of_aec(env, _):
    if not env.agents:
        env.reset()
    return play_aec(env, 1)


def turn_of_parallel(env, last):
    if not env.agents:
        return env.reset()
    return env.step({agent: pick_by_hash(*last[0][agent].values()) for agent in env.agents})


def turn_of_single(env, last):
    if any(last[2:4]):
        return env.reset()
    return env.step(pick_by_hash(last[0], last[-1]["action_mask"]))


def turn_of_vector(env, last):
    return env.step(pick_all(last[0], last[-1]["action_mask"]))


def turn_of_batch(env, last):
    return env.step(pick_all(last.observations, last.masks))


KINDS = {
    "aec": (make_aec, turn_of_aec),
    "parallel": (lambda _: make_parallel(), turn_of_parallel),
    "single": (lambda game: gymnasium.make(env_id(game)), turn_of_single),
    "vector": (lambda game: gymnasium.make_vec(env_id(game), 2), turn_of_vector),
    "batch": (lambda game: pigpen.make_batch(game, 2, skip_forced=True), turn_of_batch),
}
CASES = [
    (kind, game)
    for kind in KINDS
    for game in ("buta", "pig")
    if (kind, game) != ("parallel", "buta")
]
for_each_kind = pytest.mark.parametrize(("kind", "game"), CASES)


def under_way(kind, game, seed=0):
    make, turn = KINDS[kind]
    env = make(game)
    last = env.reset(seed=seed)
    for _ in range(5):  # In Pig's AEC environment, that is in the middle of a tick.
        last = turn(env, last)
    return env, last


def go_on(kind, env, last):
    return [plain(last := KINDS[kind][1](env, last)) for _ in range(60)]


@for_each_kind
def test_copies_go_on_identically_and_independently(kind, game):
    env, last = under_way(kind, game)
    copies = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    expected = go_on(kind, env, last)
    for one in copies:
        assert go_on(kind, one, last) == expected


@for_each_kind
def test_no_global_random_state_is_used(kind, game):
    def global_state():
        return random.getstate(), plain(np.random.get_state())  # noqa: NPY002

    before = global_state()
    go_on(kind, *under_way(kind, game, seed=None))
    assert global_state() == before


@pytest.mark.slow
def test_games_go_on_in_a_spawned_process():
    jobs = [(kind, *under_way(kind, game)) for kind, game in CASES]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.starmap(go_on, jobs) == [go_on(*job) for job in jobs]
