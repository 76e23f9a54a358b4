"""Pigpen's interfaces as things to time. A subject plays a little, and says what that took."""

import random
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import pettingzoo

import pigpen
from pigpen.envs.registry import get_game

GAMES = "buta", "pig"
BATCH = 1024
JAX_LAP = 32  # the steps of one `scan`
SETTLING_STEPS = 300  # New games are all at the same turn, which flatters a batch.


class Subject(NamedTuple):
    observation_size: int
    # Returns the steps that it played, and the seconds that they took.
    play: Callable[[], tuple[int, float]]


def timed(observation_size: int, play: Callable[[], int]) -> Subject:
    def timed_play() -> tuple[int, float]:
        began = perf_counter()
        return play(), perf_counter() - began

    return Subject(int(observation_size), timed_play)


def pick(mask: np.ndarray) -> int:
    return int(random.choice(mask.nonzero()[0].tolist()))


def aec_loop(env_id: str, **options: Any) -> Subject:
    env = pettingzoo.make("aec", env_id, **options)
    env.reset(seed=0)

    def play() -> int:
        env.reset()
        moves = 0
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            is_live = not (terminated or truncated)
            env.step(pick(seen["action_mask"]) if is_live else None)
            moves += is_live
        return moves

    return timed(env.last()[0]["observation"].size, play)


def parallel_loop(env_id: str, **options: Any) -> Subject:
    env = pettingzoo.make("parallel", env_id, **options)
    first = env.reset(seed=0)[0][env.agents[0]]
    has_masks, actions = isinstance(first, dict), int(env.action_space(env.agents[0]).n)

    def play() -> int:
        seen, ticks = env.reset()[0], 0
        while env.agents:
            moves = {
                agent: pick(seen[agent]["action_mask"]) if has_masks else random.randrange(actions)
                for agent in env.agents
            }
            seen, ticks = env.step(moves)[0], ticks + 1
        return ticks

    return timed(np.size(first["observation"] if has_masks else first), play)


def all_seats(game: str, games: int = BATCH, settling: int = SETTLING_STEPS) -> Subject:
    """Only `step` is timed, as for PufferLib."""
    batch = pigpen.make_batch(game, games, encoding="cards")
    agent = pigpen.load_agent("random", game)
    step = batch.reset(seed=0)

    def play() -> tuple[int, float]:
        nonlocal step
        actions = agent.act(step.observations, step.masks)
        began = perf_counter()
        step = batch.step(actions)
        return len(actions), perf_counter() - began

    for _ in range(settling):
        play()
    return Subject(step.observations.shape[1], play)


def against_cpus(game: str, encoding: str) -> Subject:
    """Gymnasium's native batch. Only the learner's steps count, but the CPUs' time does."""
    envs: Any = gymnasium.make_vec(get_game(game).env_id, BATCH, encoding=encoding)
    choose, (seen, infos) = _random_learner(game), envs.reset(seed=0)

    def play() -> tuple[int, float]:
        nonlocal seen, infos
        actions = choose(infos["action_mask"])
        began = perf_counter()
        seen, *_, infos = envs.step(actions)
        spent = perf_counter() - began
        # A game that has ended spends this step on its reset, as PufferLib's do.
        return int(np.count_nonzero(infos["turns"])), spent

    return _settled(Subject(seen.shape[1], play))


def against_cpus_in_sb3(game: str, encoding: str) -> Subject:
    """The same through Stable-Baselines3's interface, whose call for the masks is timed too."""
    from pigpen.train import make_vec_env

    envs, choose = make_vec_env(game, BATCH, encoding=encoding), _random_learner(game)
    envs.seed(0)
    seen, masks = envs.reset(), envs.action_masks()

    def play() -> tuple[int, float]:
        nonlocal seen, masks
        actions = choose(masks)
        began = perf_counter()
        seen, masks = envs.step(actions)[0], envs.action_masks()
        return BATCH, perf_counter() - began

    return _settled(Subject(seen.shape[1], play))


def against_cpus_in_jax(game: str, encoding: str) -> Subject:
    """The same under `vmap` and `scan`. The random numbers are drawn before the clock starts."""
    import jax

    env, params = pigpen.jax.make(game, encoding=encoding)
    rng = np.random.default_rng(0)

    def step_all(last: tuple[Any, Any], chance: tuple[Any, Any]) -> tuple[Any, None]:
        (_, states), (keys, tickets) = last, chance
        # A ticket is a random number above an action's six bits, and the highest legal one wins.
        actions = (tickets * states.action_mask).max(axis=1) & 0b111111
        return jax.vmap(env.step, (0, 0, 0, None))(keys, states, actions, params)[:2], None

    def draw_keys(*shape: int) -> np.ndarray:
        return rng.integers(2**32, size=(*shape, 2), dtype=np.uint32)

    lap = jax.jit(lambda last, chance: jax.lax.scan(step_all, last, chance)[0])
    last = jax.vmap(env.reset)(draw_keys(BATCH))

    def play() -> tuple[int, float]:
        nonlocal last
        numbers = rng.integers(1, 2**10, (JAX_LAP, BATCH, env.num_actions), np.uint16)
        tickets = (numbers << 6) | np.arange(env.num_actions, dtype=np.uint16)
        chance = jax.block_until_ready(jax.device_put((draw_keys(JAX_LAP, BATCH), tickets)))
        began = perf_counter()
        last = jax.block_until_ready(lap(last, chance))
        return JAX_LAP * BATCH, perf_counter() - began

    for _ in range(SETTLING_STEPS // JAX_LAP):
        play()
    return Subject(env.obs_shape[0], play)


def _random_learner(game: str) -> Callable[[np.ndarray], np.ndarray]:
    agent = pigpen.load_agent("random", game)
    # `random` reads only the masks.
    unread = np.zeros((BATCH, agent.game.layout.sizes[agent.memory]), np.int8)
    return lambda masks: agent.act(unread, masks)


def _settled(subject: Subject) -> Subject:
    for _ in range(SETTLING_STEPS):
        subject.play()
    return subject
