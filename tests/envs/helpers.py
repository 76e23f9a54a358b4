import random

import numpy as np
import pettingzoo
import pytest

import pigpen
from pigpen.envs.registry import game_names, get_game

# A few tables that between them have every kind of turn order and ending.
TABLES = [
    ("buta", {"players": 2, "ranks": 5, "jokers": 2, "after_take": "again", "reward": "cards"}),
    ("buta", {"players": 5, "ranks": 6, "memory": "perfect", "max_turns": 40}),
    ("buta", {"players": 3, "ranks": 5, "match": "suit", "encoding": "suits", "memory": "recent"}),
    ("pig", {"players": 5, "word": "A", "reward": "win"}),
    ("pig", {"pace": "free", "memory": "table", "max_cycles": 90}),
]
at_each_table = pytest.mark.parametrize(("game", "options"), TABLES, ids=range(len(TABLES)))
in_each_game = pytest.mark.parametrize("game", game_names())


def env_id(game):
    return get_game(game).env_id


def make_aec(game, **options):
    return pettingzoo.make("aec", env_id(game), **options)


def make_parallel(**options):
    return pettingzoo.make("parallel", env_id("pig"), **options)


def steps(game, memory, table):
    """A batch in the cards encoding, with its step, through all stages of a few games."""
    batch = pigpen.make_batch(game, 4, memory=memory, encoding="cards", **table)
    player = pigpen.load_agent("random" if game.startswith("buta") else "greedy", game)
    step = batch.reset(seed=0)
    for _ in range(150):
        yield batch, step
        step = batch.step(player.act(step.observations, step.masks))


def positions(game, memory, table):
    """The observations and the masks of `steps`."""
    both = [step[2:4] for _, step in steps(game, memory, table)]
    return [np.concatenate(part) for part in zip(*both, strict=True)]


def pick_by_hash(observation, mask):
    """A policy that looks random, but always answers the same turn in the same way.

    In Pig it takes any touch or draw and seldom looks, so that matches are short.
    """
    rng, legal = random.Random(observation.tobytes()), np.flatnonzero(mask).tolist()
    if len(mask) == 16 and legal[-1] > 13:
        return legal[-1]
    if len(mask) == 16 and legal[0] < 13 and rng.random() < 0.8:
        return min(rng.sample(legal[:-1], len(legal) - 1), key=observation.__getitem__)
    return rng.choice(legal)


def pick_all(observations, masks):
    return np.array([pick_by_hash(*turn) for turn in zip(observations, masks, strict=True)])


def play_aec(env, turns=2**62):
    """Play on, and return all that the agents were shown."""
    shown = []
    for agent in env.agent_iter(turns):
        seen, *outcome, info = env.last()
        shown.append(plain((agent, seen, *outcome, info)))
        env.step(
            None if any(outcome[1:]) else pick_by_hash(seen["observation"], seen["action_mask"])
        )
    return shown


def plain(value):
    """The same without arrays, so that `==` compares it all."""
    if isinstance(value, np.ndarray):
        return plain(value.tolist()) if value.dtype == object else value.tolist()
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    return value
