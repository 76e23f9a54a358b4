"""The same seeds give the same v0 games, through every interface and against every CPU."""

import hashlib
import random

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.vector import AutoresetMode

import pigpen
import pigpen.train

from . import released

CPUS = {
    "buta": ["flip", "random", "safe", "tips"],
    "pig": ["random", "greedy", "watcher", "balanced"],
}
TABLES = [
    ("buta", {}),
    ("buta", {"players": 2, "memory": "perfect", "reward": "win"}),
    ("buta", {"players": 3, "jokers": 2, "memory": "table", "reward": "cards"}),
    ("buta", {"players": 5, "match": "suit", "after_take": "again", "jokers": 2}),
    ("buta", {"preset": "standard", "reward": "place", "memory": "seen"}),
    ("buta", {"preset": "suit_only", "jokers": 2, "players": 2}),
    ("buta", {"hand": False, "after_take": "again", "reward": "cards"}),
    ("buta", {"players": 2, "suits": 3, "ranks": 3}),
    ("buta", {"players": 3, "max_turns": 25}),
    ("pig", {}),
    ("pig", {"players": 3, "word": "PIG", "memory": "table", "reward": "deal"}),
    ("pig", {"word": "P", "pace": "free", "memory": "table", "reward": "win"}),
    ("pig", {"players": 3, "pace": "free", "speed": [0.9, 0.5, 1], "memory": "seen"}),
    ("pig", {"players": 3, "notice_looking": [0.9, 0.2, 0.6], "notice_busy": 0.1}),
    ("pig", {"players": 13, "pace": "together", "max_cycles": 100}),
    ("pig", {"players": 5, "word": "PIG", "max_cycles": 12}),
]


def lineups():
    """Each table against a mixed lineup, and each CPU alone, with and without `skip_forced`."""
    for number, (game, table) in enumerate(TABLES):
        mixed = [CPUS[game][(number + seat) % 4] for seat in range(table.get("players", 4) - 1)]
        yield game, table | {"opponents": mixed, "skip_forced": number % 3 != 2}
    for game, other in [("buta", {"jokers": 2, "players": 3}), ("pig", {"pace": "free"})]:
        yield game, {}
        for cpu in CPUS[game]:
            yield game, {"opponents": cpu}
            yield game, other | {"opponents": cpu, "skip_forced": False}


def label(value):
    if isinstance(value, dict):
        return ",".join(f"{key}={item}" for key, item in value.items()).replace("'", "") or "usual"
    return str(value)


def cases(pairs):
    return pytest.mark.parametrize(("game", "options"), list(pairs), ids=label)


class Trace:
    """Picks legal moves, and digests all that it is shown."""

    def __init__(self):
        self.random, self.digest, self.endings = random.Random(0), hashlib.sha256(), 0

    def pick(self, mask):
        legal = np.flatnonzero(mask)
        return int(legal[int(self.random.random() * len(legal))])

    def picks(self, masks):
        return np.array([self.pick(mask) for mask in masks])

    def add(self, *values):
        for value in values:
            numbers = np.rint(np.asarray(value, np.float64) * 10_000).astype("<i8")
            self.digest.update(repr(numbers.shape).encode() + numbers.tobytes())

    def add_ends(self, terminated, truncated):
        self.add(terminated, truncated)
        self.endings += int(np.count_nonzero(np.logical_or(terminated, truncated)))

    def check(self, *name):
        assert self.endings
        summary = f"{self.endings} endings, {self.digest.hexdigest()[:16]}"
        released.assert_values(" ".join(map(label, name)), summary)


@cases(TABLES)
def test_aec(game, options):
    env, trace = pettingzoo.make("aec", f"pigpen/{game}-v0", **options), Trace()
    for seed in (7, None):
        env.reset(seed=seed)
        for agent in env.agent_iter(100_000):
            seen, reward, terminated, truncated, _ = env.last()
            trace.add(int(agent.removeprefix("player_")), reward)
            trace.add(seen["observation"], seen["action_mask"])
            trace.add_ends(terminated, truncated)
            env.step(None if terminated or truncated else trace.pick(seen["action_mask"]))
        trace.add(env.unwrapped.state())
    trace.check("aec", game, options)


@cases(pair for pair in TABLES if pair[0] == "pig")
def test_parallel(game, options):
    env, trace = pettingzoo.make("parallel", f"pigpen/{game}-v0", **options), Trace()
    for seed in (2**64 - 1, None):
        seen, _ = env.reset(seed=seed)
        while env.agents:
            actions = {agent: trace.pick(seen[agent]["action_mask"]) for agent in env.agents}
            seen, rewards, terminated, truncated, _ = env.step(actions)
            for agent in actions:
                trace.add(seen[agent]["observation"], seen[agent]["action_mask"], rewards[agent])
                trace.add_ends(terminated[agent], truncated[agent])
    trace.check("parallel", game, options)


def trace_gymnasium(env, trace, deal=None):
    for seed in (11, None):
        (observation, info), over = env.reset(seed=seed, options=deal), False
        trace.add(observation, info["action_mask"])
        while not over:
            action = trace.pick(env.unwrapped.action_masks())
            observation, reward, terminated, truncated, info = env.step(action)
            trace.add(observation, reward, info["action_mask"], info["turns"])
            trace.add_ends(terminated, truncated)
            over = terminated or truncated
    return trace


@cases(lineups())
def test_gymnasium(game, options):
    env = gymnasium.make(f"pigpen/{game}-v0", **options)
    trace_gymnasium(env, Trace()).check("gymnasium", game, options)


@pytest.mark.parametrize(
    ("game", "deal"),
    [
        ("buta", {"tail": list(range(52)), "first": 2}),
        ("pig", {"hands": [[0, 13, 26, 1], [14, 27, 40, 2], [15, 28, 41, 39]]}),
    ],
)
def test_fixed_deals(game, deal):
    env = gymnasium.make(f"pigpen/{game}-v0", players=3)
    trace_gymnasium(env, Trace(), deal).check("fixed deal", game)


def trace_vector(env, seed, same_step=False):
    trace = Trace()
    observations, info = env.reset(seed=seed)
    trace.add(observations, info["action_mask"])
    while trace.endings < 2 * env.num_envs:
        actions = trace.picks(info["action_mask"])
        observations, rewards, terminated, truncated, info = env.step(actions)
        trace.add(observations, rewards, info["action_mask"])
        trace.add_ends(terminated, truncated)
        ended = terminated | truncated
        if same_step:
            trace.add(*(info["final_obs"][row] for row in np.flatnonzero(ended)))
        # With SAME_STEP the release miscounted the turns of a step that ends a game.
        counted = ~ended if same_step else np.ones_like(ended)
        if counted.any():
            trace.add(info["turns"][counted])
    return trace


@cases(lineups())
@pytest.mark.parametrize("mode", ["NEXT_STEP", "SAME_STEP"])
def test_make_vec(game, options, mode):
    env = gymnasium.make_vec(
        f"pigpen/{game}-v0", num_envs=4, autoreset_mode=AutoresetMode[mode], **options
    )
    same_step = mode == "SAME_STEP"
    trace_vector(env, [9, 2, 2**40, 5] if same_step else 3, same_step).check(mode, game, options)


class Counter:
    """An agent with a memory, which therefore gets stable rows."""

    memory = "table"

    def __init__(self):
        self.turns = np.zeros(16, int)

    def reset(self, rows):
        self.turns[rows] = 0

    def act(self, observations, masks):
        self.turns += masks.any(axis=1)
        legal = [np.flatnonzero(mask) if mask.any() else [0] for mask in masks]
        return [one[turns % len(one)] for one, turns in zip(legal, self.turns, strict=True)]


class Even:
    def probabilities(self, observations, masks):
        return masks / masks.sum(axis=1, keepdims=True)


def last_legal(observation, mask):
    return np.flatnonzero(mask)[-1]


@pytest.mark.parametrize("game", CPUS)
@pytest.mark.parametrize("kind", ["stateful", "probabilities", "function"])
def test_own_agents_among_built_in_cpus(game, kind):
    own = {"stateful": Counter(), "probabilities": Even(), "function": last_legal}[kind]
    opponents = [CPUS[game][3], own, pigpen.load_agent("random", game)]
    env = gymnasium.make_vec(f"pigpen/{game}-v0", num_envs=4, opponents=opponents)
    trace_vector(env, 1).check("own agent", game, kind)


@cases(lineups())
def test_make_vec_env(game, options):
    env, trace = pigpen.train.make_vec_env(game, num_envs=4, **options), Trace()
    env.seed(21)
    trace.add(env.reset())
    while trace.endings < 8:
        masks = env.env_method("action_masks")
        observations, rewards, done, infos = env.step(trace.picks(masks))
        trace.add(masks, observations, rewards, done, [info["turns"] for info in infos])
        for info in (infos[row] for row in np.flatnonzero(done)):
            trace.add(info["terminal_observation"], info["episode"]["r"], info["episode"]["l"])
            trace.add_ends(True, info["TimeLimit.truncated"])
    trace.check("make_vec_env", game, options)


@cases(TABLES)
def test_make_batch(game, options):
    batch, trace, games = pigpen.make_batch(game, num_envs=4, **options), Trace(), 0
    step = batch.reset(seed=5)
    while games < 8:
        trace.add(step.games, step.seats, step.observations, step.masks)
        step = batch.step(trace.picks(step.masks))
        trace.add(step.rewards, step.done, step.illegal)
        trace.add_ends(step.terminated, step.truncated)
        games += step.done.sum()
    batch.close()
    trace.check("make_batch", game, options)


EVERY_CPU = [(game, cpu) for game in CPUS for cpu in CPUS[game]]


@pytest.mark.parametrize(("game", "cpu"), EVERY_CPU)
def test_loaded_cpus(game, cpu):
    agent, trace = pigpen.load_agent(cpu, game=game, seed=4), Trace()
    table = {"buta": {"jokers": 2, "max_turns": 90}, "pig": {"pace": "free", "max_cycles": 90}}
    batch = pigpen.make_batch(game, num_envs=8, memory=agent.memory, **table[game])
    step = batch.reset(seed=0)
    for _ in range(100):
        trace.add(agent.probabilities(observations=step.observations, masks=step.masks))
        step = batch.step(agent.act(observations=step.observations, masks=step.masks))
        trace.add(step.observations)
        trace.add_ends(step.terminated, step.truncated)
    trace.check("loaded", game, cpu, agent.memory)


@pytest.mark.parametrize(("game", "cpu"), EVERY_CPU)
def test_evaluate(game, cpu):
    other = {"buta": {"jokers": 2, "max_turns": 150}, "pig": {"pace": "free", "word": "PI"}}
    results = [
        pigpen.evaluate(cpu, game=game, games=200),
        pigpen.evaluate(cpu, game=game, vs=CPUS[game][2:], games=90, seed=8, players=3),
        pigpen.evaluate(cpu, game=game, vs="random", games=80, seed=1, **other[game]),
    ]
    keys = ("env_id", "vs", "games", "deals", "win_rate", "truncated", "illegal_actions")
    figures = [{key: result[key] for key in keys} for result in results]
    released.assert_values(f"evaluate {game} {cpu}", figures)
