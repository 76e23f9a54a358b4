"""What other libraries need of the PettingZoo environments, and agents in their seats."""

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, parallel_api_test

import pigpen
from pigpen import InputError
from pigpen.games.pig.state import LOOK

FIXED = {"mask_in": "info", "keep_seats": True}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo", "ignore:unknown reset")


@pytest.mark.parametrize("options", [{}, FIXED], ids=["usual", "fixed"])
def test_version_1_passes_pettingzoos_own_checks(options):
    api_test(pettingzoo.make("aec", "pigpen/buta-v1", ranks=3, **options), 300)
    api_test(pettingzoo.make("aec", "pigpen/pig-v1", **options), 300)
    parallel_api_test(pettingzoo.make("parallel", "pigpen/pig-v1", **options), 300)


def play_aec(env, agent):
    """Each seat's total reward and last info."""
    env.reset(seed=4)
    totals, infos = dict.fromkeys(env.agents, 0.0), {}
    for name in env.agent_iter():
        _, reward, *_, infos[name] = env.last()
        totals[name] += reward
        env.step(agent.act_in(env))
    return totals, infos


@pytest.mark.parametrize(("game", "cpu"), [("buta-v1", "tips"), ("pig-v1", "balanced")])
def test_an_agent_plays_the_same_game_whatever_the_environment_shows(game, cpu):
    results = []
    for options in {"encoding": "cards"}, {"memory": "table"}, FIXED:
        env = pettingzoo.make("aec", f"pigpen/{game}", strict=True, **options)
        totals, infos = play_aec(env, pigpen.load_agent(cpu, game))
        shares = [infos[name]["win_share"] for name in totals]
        results.append((env.record.moves, totals, shares))
        assert sum(shares) == 4 * env.config.table.fair_share
    assert results[0] == results[1] == results[2]


def test_a_kept_seat_can_only_look_and_gets_nothing_until_all_end():
    env = pettingzoo.make("parallel", "pigpen/pig-v1", players=5, strict=True, **FIXED)
    agent, (seen, infos) = pigpen.load_agent("greedy"), env.reset(seed=0)
    keys, idle_turns = set(infos["player_0"]), 0
    while env.agents:
        assert env.agents == env.possible_agents
        assert all(seen[name] in env.observation_space(name) for name in env.agents)
        out = [name for seat, name in enumerate(env.agents) if seat not in env.view(name)["seats"]]
        assert all(infos[name]["action_mask"].nonzero()[0].tolist() == [LOOK] for name in out)
        seen, rewards, ended, _, infos = env.step(
            {one: agent.act_in(env, one) for one in env.agents}
        )
        assert not any(rewards[name] for name in out)
        assert len(set(ended.values())) == 1
        assert all(set(info) == keys for info in infos.values())
        idle_turns += len(out)
    assert idle_turns > 0
    assert sorted(info["win_share"] for info in infos.values()) == [0, 0, 0, 1, 1]


def test_the_mask_in_the_info_is_the_one_that_the_observation_would_hold():
    envs = [
        pettingzoo.make("aec", "pigpen/buta-v1", mask_in=one) for one in ("observation", "info")
    ]
    agent = pigpen.load_agent("safe")
    for env in envs:
        env.reset(seed=0)
    for _ in range(60):
        usual, (plain, *_, info) = envs[0].last()[0], envs[1].last()
        assert np.array_equal(usual["observation"], plain)
        assert np.array_equal(usual["action_mask"], info["action_mask"])
        action = agent.act_in(envs[0])
        for env in envs:
            env.step(action)


def test_an_agent_that_remembers_is_told_of_each_new_game_and_keeps_its_rows():
    class Flipper:
        def __init__(self):
            self.resets, self.rows = 0, set()

        def reset(self, rows):
            self.resets += 1

        def act(self, observations, masks):
            self.rows.add((len(masks), int(masks.any(axis=1).argmax())))
            return [54] * len(masks)

    env, policy = pettingzoo.make("aec", "pigpen/buta-v1", players=2, ranks=2), Flipper()
    agent = pigpen.load_agent(policy, "buta")
    play_aec(env, agent), play_aec(env, agent)
    assert (policy.resets, policy.rows) == (2, {(2, 0), (2, 1)})


def test_act_in_says_what_is_wrong():
    env, agent = pettingzoo.make("aec", "pigpen/buta-v1"), pigpen.load_agent("safe")
    for use in env.last, env.agent_iter, lambda: agent.act_in(env):
        with pytest.raises(InputError, match="reset"):
            use()
    env.reset(options={"first": 0})
    with pytest.raises(InputError, match="not the turn of player_1"):
        agent.act_in(env, "player_1")
    with pytest.raises(InputError, match="plays Pig"):
        pigpen.load_agent("greedy").act_in(env)
    with pytest.raises(InputError, match="takes a PettingZoo environment"):
        agent.act_in("buta")


def test_the_name_has_no_slash():
    assert pettingzoo.make("aec", "pigpen/pig-v1").metadata["name"] == "pig_v1"
