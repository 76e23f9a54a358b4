import copy
import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.vector import AutoresetMode

import pigpen
from pigpen.envs.buta.text import move_name
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta.values import move_values

pytestmark = pytest.mark.filterwarnings("ignore:.*Masked actions are replaced")

TABLE = {"players": 2, "match": "suit", "suits": 3, "ranks": 3, "max_turns": 60}


def make(**options):
    return gymnasium.make("pigpen/buta-v1", **TABLE | options)


def cost(observation, action):
    """From a perfect observation. An illegal action has no value, and costs what a flip does."""
    (values,) = move_values(observation[None])
    return np.nanmax(values) - values[FLIP if np.isnan(values[action]) else action]


@pytest.mark.parametrize("encoding", ["cards", "relative", "suits", "text"])
def test_the_cost_is_that_of_the_real_move_in_every_encoding(encoding):
    env = pigpen.with_regret(make(encoding=encoding, memory="perfect"))
    twin, rng, costs = make(encoding="cards", memory="perfect"), np.random.default_rng(0), []
    for seed in range(8):
        assert env.reset(seed=seed)[1]["regret"] == 0
        (observation, _), over = twin.reset(seed=seed), False
        while not over:
            legal = np.flatnonzero(env.unwrapped.action_masks())
            action = rng.choice(legal)
            real_action = env.unwrapped.real_actions()[action]
            costs.append(cost(observation, real_action))
            info = env.step(move_name(action) if encoding == "text" else action)[-1]
            assert info["regret"] == pytest.approx(costs[-1])
            observation, _, terminated, truncated, _ = twin.step(real_action)
            over = terminated or truncated
    assert max(costs) > 0.05


def test_every_seat_of_a_pettingzoo_game_gets_its_own_costs_as_the_review_has_them():
    env = pettingzoo.make("aec", "pigpen/buta-v1", encoding="text", memory="recent", **TABLE)
    env, player, lost = pigpen.with_regret(env), pigpen.load_agent("random", "buta"), 0
    for seed in range(4):
        env.reset(seed=seed)
        totals = dict.fromkeys(env.agents, 0.0)
        for turn, agent in enumerate(env.agent_iter()):
            totals[agent] += env.last()[-1]["regret"]
            move = player.act_in(env)
            env.step("no move" if move and turn % 3 == 0 else move)
        seats = pigpen.review(env.unwrapped.record)["seats"]
        assert list(totals.values()) == pytest.approx(
            [-seat["own_moves"] for seat in seats], abs=0.003
        )
        lost += sum(totals.values())
    assert lost > 0


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_vector_environment_agrees_with_single_ones_also_for_masked_actions(mode):
    table = {name: value for name, value in TABLE.items() if name != "ranks"}
    options = table | {"vary": {"ranks": [2, 3]}, "max_episode_steps": 4}
    envs = gymnasium.make_vec("pigpen/buta-v1", 4, autoreset_mode=mode, **options)
    singles = gymnasium.vector.SyncVectorEnv(
        [lambda: pigpen.with_regret(gymnasium.make("pigpen/buta-v1", **options))] * 4,
        autoreset_mode=mode,
    )
    envs, rng, lost = pigpen.with_regret(envs), np.random.default_rng(0), 0
    infos, expected = (one.reset(seed=[0, 1, 2, 3])[1] for one in (envs, singles))
    for _ in range(30):
        assert infos["regret"] == pytest.approx(expected["regret"])
        if "final_info" in expected:
            assert infos["final_info"]["regret"] == pytest.approx(expected["final_info"]["regret"])
        lost += infos["regret"].sum()
        actions = (rng.random(infos["action_mask"].shape) + 0.3 * infos["action_mask"]).argmax(1)
        infos, expected = (one.step(actions)[-1] for one in (envs, singles))
    assert lost > 0


def test_an_autoreset_inside_the_wrapper_costs_nothing():
    env = pigpen.with_regret(gymnasium.wrappers.Autoreset(make(max_episode_steps=1)))
    env.reset(seed=0)
    assert [env.step(FLIP)[-1]["regret"] for _ in range(10)][1::2] == [0] * 5


def test_a_copy_plays_on_and_does_not_carry_the_solution():
    env = pigpen.with_regret(make(suits=4, ranks=4))
    env.reset(seed=1)
    env.step(FLIP)
    pickled = pickle.dumps(env)
    assert len(pickled) < len(pickle.dumps(env.env)) + 2000
    regrets = {
        one.step(FLIP)[-1]["regret"] for one in (pickle.loads(pickled), copy.deepcopy(env), env)
    }
    assert len(regrets) == 1


def test_a_kept_solution_is_used(tmp_path):
    pigpen.solve(match="suit", suits=3, ranks=3, keep=tmp_path / "kept")
    assert pigpen.with_regret(make(), keep=tmp_path / "kept").reset()[1]["regret"] == 0
    with pytest.raises(pigpen.InputError, match="holds the solution for"):
        pigpen.with_regret(make(suits=4, ranks=13), keep=tmp_path / "kept")


@pytest.mark.parametrize(
    ("env", "problem"),
    [
        (lambda: make(players=3), "for 2 players"),
        (lambda: make(suits=4, ranks=13), "needs a kept solution"),
        (lambda: pettingzoo.make("parallel", "pigpen/pig-v1"), "only buta-v1"),
        (lambda: pigpen.make_batch("buta", 2), "takes a PettingZoo or Gymnasium"),
    ],
)
def test_what_has_no_exact_cost_is_refused_at_once(env, problem):
    with pytest.raises(pigpen.InputError, match=problem):
        pigpen.with_regret(env())
