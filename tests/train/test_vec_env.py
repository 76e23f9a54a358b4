import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_checker import check_env

import pigpen.train

both_games = pytest.mark.parametrize("game", ["buta", "pig"])


@both_games
@pytest.mark.filterwarnings("ignore:.*Masked actions are replaced")
def test_the_gymnasium_view_passes_sb3s_check(game):
    check_env(gymnasium.make(f"pigpen/{game}-v0").unwrapped, skip_render_check=False)


@pytest.mark.parametrize(
    ("game", "rules"), [("buta", {"max_turns": 90}), ("pig", {"pace": "free", "max_cycles": 40})]
)
def test_it_agrees_with_gymnasiums_same_step_batch(game, rules):
    ours = pigpen.train.make_vec_env(game, num_envs=6, **rules)
    theirs = gymnasium.make_vec(f"pigpen/{game}-v0", 6, autoreset_mode="SameStep", **rules)
    player, endings = pigpen.load_agent("safe" if game == "buta" else "greedy"), set()
    ours.seed(5)
    seen, (wanted, _) = ours.reset(), theirs.reset(seed=5)
    for _ in range(400):
        assert np.array_equal(seen, wanted)
        actions = player.act(seen, get_action_masks(ours))
        seen, rewards, dones, infos = ours.step(actions)
        wanted, their_rewards, terminated, truncated, their_infos = theirs.step(actions)
        assert np.allclose(rewards, their_rewards)
        assert np.array_equal(dones, terminated | truncated)
        for row in np.flatnonzero(dones):
            assert np.array_equal(infos[row]["terminal_observation"], their_infos["final_obs"][row])
            assert infos[row]["TimeLimit.truncated"] == truncated[row]
            endings.add(bool(truncated[row]))
    assert True in endings
    assert game == "buta" or False in endings


def test_a_seed_is_used_once_and_observations_are_never_reused():
    env = pigpen.train.make_vec_env("pig", num_envs=8)
    env.seed(1)
    first = env.reset()
    kept = first.copy()
    env.step(np.full(8, 13))
    assert not np.array_equal(env.reset(), kept)
    assert np.array_equal(first, kept)
    env.seed(1)
    assert np.array_equal(env.reset(), kept)


def test_each_game_can_have_its_own_deal():
    env = pigpen.train.make_vec_env("buta", num_envs=2, players=2)
    env.set_options([{"tail": [*range(top, 52), *range(top)], "first": 1} for top in (7, 30)])
    assert pigpen.decode("buta", env.reset())["top"].argmax(axis=1).tolist() == [7, 30]


@both_games
def test_stock_maskable_ppo_trains_on_it(game):
    env = pigpen.train.make_vec_env(game, num_envs=16, strict=True)
    assert is_masking_supported(env)
    model = MaskablePPO("MlpPolicy", env, n_steps=256, batch_size=2048, n_epochs=1, seed=0)
    model.learn(4096)
    assert len(model.ep_info_buffer) > 0
