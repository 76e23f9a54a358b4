"""RLlib's PettingZoo wrappers play whole games. Ray itself is never started.

Starting Ray asks cloud metadata addresses about the machine, and has no switch for that.
"""

import importlib
import socket
from collections import Counter

import numpy as np
import pettingzoo
import pytest

import pigpen  # noqa: F401 (It registers the environments.)


@pytest.fixture(scope="module")
def wrappers():
    """RLlib's wrappers, in a process where whatever would start Ray fails first."""

    def refuse(*arguments, **options):
        pytest.fail("this test must not start Ray, nor connect to anything")

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_ENABLE_AUTO_CONNECT", "0")  # Otherwise `ray.get` and its like start it.
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setattr(socket.socket, "connect", refuse)
        ray = importlib.import_module("ray")
        patch.setattr(ray, "init", refuse)
        patch.setattr("ray._private.node.Node.__init__", refuse)
        yield importlib.import_module("ray.rllib.env.wrappers.pettingzoo_env")
        assert not ray.is_initialized()


def play(env, seed):
    """Play at random until RLlib's flag ends the episode. Gives the returns, and how it ended."""
    rng, returns, out = np.random.default_rng(seed), Counter(), set()
    observations, _ = env.reset(seed=seed)
    for _ in range(100_000):
        assert all(
            env.observation_space[seat].contains(observations[seat]) for seat in observations
        )
        actions = {
            seat: rng.choice(np.flatnonzero(seen["action_mask"]))
            for seat, seen in observations.items()
            if seat not in out
        }
        assert actions, "nobody can move, and yet the episode goes on"
        observations, rewards, terminated, truncated, _ = env.step(actions)
        assert not out & observations.keys()
        returns.update(rewards)
        out |= {seat for seat in observations if terminated[seat] or truncated[seat]}
        if terminated["__all__"] or truncated["__all__"]:
            assert out == set(env.observation_space.keys())
            return returns, "terminated" if terminated["__all__"] else "truncated"
    pytest.fail("the game did not end")


class Paid(pettingzoo.utils.BaseWrapper):
    """Adds up the rewards that the game itself pays."""

    def reset(self, seed=None, options=None):
        self.paid = Counter()
        super().reset(seed, options)

    def step(self, action):
        super().step(action)
        self.paid.update(self.rewards)


@pytest.mark.parametrize("game", ["buta", "pig"])
def test_the_aec_wrapper_plays_whole_games(wrappers, game):
    inner = Paid(pettingzoo.make("aec", f"pigpen/{game}-v1", players=4, strict=True))
    env = wrappers.PettingZooEnv(inner)
    for seed in range(3):
        returns, end = play(env, seed)
        assert end == "terminated"
        assert any(returns.values())
        assert dict(returns) == pytest.approx(dict(inner.paid))


def test_the_parallel_wrapper_plays_whole_matches_of_pig(wrappers):
    env = wrappers.ParallelPettingZooEnv(
        pettingzoo.make("parallel", "pigpen/pig-v1", players=4, strict=True)
    )
    for seed in range(3):
        returns, end = play(env, seed)
        assert end == "terminated"
        assert max(returns.values()) > min(returns.values())


@pytest.mark.parametrize(
    ("wrapper", "kind", "game", "limit"),
    [
        ("PettingZooEnv", "aec", "buta", {"max_turns": 8}),
        ("PettingZooEnv", "aec", "pig", {"max_cycles": 1}),
        ("ParallelPettingZooEnv", "parallel", "pig", {"max_cycles": 1}),
    ],
)
def test_a_game_that_is_cut_short_ends_the_episode(wrappers, wrapper, kind, game, limit):
    env = getattr(wrappers, wrapper)(pettingzoo.make(kind, f"pigpen/{game}-v1", **limit))
    assert play(env, seed=0)[1] == "truncated"
