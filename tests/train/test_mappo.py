import numpy as np
import pytest
import torch

import pigpen
import pigpen.train
from pigpen import InputError
from pigpen.train.algos.mappo import Mappo
from pigpen.train.loop import train_run
from pigpen.train.pig_games import PigGames
from pigpen.train.recipes.schema import load_recipe
from pigpen.train.runs.starting import resume_run
from tests.train.runs import TINY_MAPPO, interrupt_at, same_weights, tiny_run, trained


def recipe_with(**settings):
    changes = {f"mappo.{key}": value for key, value in settings.items()}
    return load_recipe("pig-selfplay", TINY_MAPPO | changes)


def test_self_play_alone_learns_to_play_and_exports_a_cpu(tmp_path):
    changes = {"steps": 100_000, "table.players": 4, "table.pace": "together", "network.width": 32}
    changes |= {"mappo.n_envs": 128, "mappo.self_play": 1, "mappo.learning_rate": 0.01}
    run = pigpen.train.train("pig-selfplay", tmp_path, changes=changes, games=1000)
    # Against three `balanced` a fair share is 50%, and an untrained network wins under 10%.
    assert run.result["win_rate_ci"][0] > 0.35
    assert (run.result["env_id"], run.result["illegal_actions"]) == ("pigpen/pig-v1", 0)


def test_the_learner_holds_every_seat_of_its_own_games_and_one_against_cpus():
    turns = PigGames(recipe_with(n_envs=40, self_play=0.25)).turns(forced_too=True)
    held = np.bincount(turns.games)[turns.games]
    assert np.array_equal(held, np.where(turns.games < 10, turns.table_sizes, 1))


def test_with_lambda_1_a_return_is_the_reward_of_the_decisions_own_deal():
    mappo, rng = Mappo(recipe_with(gae_lambda=1, self_play=0.5)), np.random.default_rng(0)
    with torch.no_grad():
        rollout = [mappo._play_tick(rng) for _ in range(230)]
        returns = mappo._lambda_returns(rollout)
    for start in range(0, 30, 3):  # No deal lasts more than 200 ticks.
        games, seats, sizes = rollout[start].turns
        ends = np.argmax([tick.deal_over[games] for tick in rollout[start:]], axis=0) + start
        paid = np.array([tick.rewards[games, seats] for tick in rollout])[ends, range(len(ends))]
        assert np.allclose(returns[start], paid)
        assert np.allclose(paid[paid > -1], 1 / (sizes[paid > -1] - 1))


@pytest.mark.usefixtures("no_export")
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path):
    unbroken, broken = (
        trained(tmp_path / "a", "pig-selfplay"),
        tiny_run(tmp_path / "b", "pig-selfplay"),
    )
    with pytest.raises(KeyboardInterrupt):
        train_run(broken, interrupt_at(1536))
    assert 0 < broken.weights()[1] < 1536
    train_run(resume_run("pig-selfplay", broken.path, {}))
    assert same_weights(unbroken, broken)
    assert not same_weights(unbroken, trained(tmp_path / "c", "pig-selfplay", seed=1))


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"opponents": "champion"}, "only against CPUs that follow a rule"),
        ({"reward": "win"}, "needs game='pig-v1' and reward='deal'"),
        ({"shaping.actions.look": 1}, "'mappo' has no use for shaping"),
        ({"mappo.n_envs": 10**6, "mappo.n_steps": 10**5}, "GiB is free"),
    ],
)
def test_what_it_cannot_do_is_refused_before_a_folder_is_made(tmp_path, changes, says):
    with pytest.raises(InputError, match=says):
        tiny_run(tmp_path / "run", "pig-selfplay", **changes)
    assert not (tmp_path / "run").exists()


def test_the_champions_recipe_covers_every_size_at_both_paces():
    tables = {(table.players, table.pace) for table in load_recipe("pig-selfplay").tables()}
    assert tables == {(players, pace) for players in range(3, 14) for pace in ("together", "free")}
