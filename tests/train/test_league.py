import numpy as np
import torch

import pigpen
from pigpen.train.distribution import masked_log_probs, spread_by_kind
from pigpen.train.networks import build_network
from pigpen.train.opponents.league import SELVES, League
from pigpen.train.recipes.schema import load_recipe


def league_of(opponents, **changes):
    recipe = load_recipe("buta-league", {"ppo.n_envs": 512, "network.width": 8} | changes)
    league = League(
        recipe, [pigpen.load_agent(name, "buta") for name in opponents], recipe.ppo.n_envs
    )
    return league, build_network(league.config, recipe.network)


def play(league, steps):
    learner = pigpen.load_agent("safe")
    league.reset()
    for _ in range(steps):
        league.step(learner.act(*league.batch.observe()))


def test_every_table_is_drawn():
    league, _ = league_of(["safe"], **{"ppo.n_envs": 4096})
    seen = pigpen.decode("buta", league.reset(), "perfect")
    rules = np.stack([seen[name] for name in ("players", "match_rank", "jokers", "again")], axis=1)
    assert len(np.unique(rules, axis=0)) == 32


def test_the_opponent_that_the_learner_does_worst_against_is_favoured():
    league, _ = league_of(["flip", "safe"])
    play(league, 400)
    report, (flip, safe) = league.report(), league.odds()
    assert report["win_rate/flip"] > report["win_rate/safe"] + 0.1
    assert safe > flip > 0
    assert league.report()["win_rate"] is None


def test_the_pool_keeps_its_size_and_its_share():
    league, network = league_of(["safe"], **{"league.pool": 2, "league.self_play": 0.6})
    for _ in range(3):
        league.freeze(network)
    assert np.allclose(league.odds(), [0.4, 0.3, 0.3])
    assert f"win_rate/{SELVES}" in league.report()


def test_exported_opponents_can_be_met_less_often():
    changes = {"league.exported_odds": 0.25, "league.self_play": 0.1}
    league, network = league_of(["safe", "champion", "tips"], **changes)
    league.freeze(network)
    assert np.allclose(league.odds(), [0.4, 0.1, 0.4, 0.1])


def test_a_frozen_self_does_not_follow_the_learner():
    league, network = league_of(["safe"])
    league.freeze(network)
    league.reset()
    for _ in range(10):
        league.step(np.full(512, 54))
    before = league.selves[0].probabilities(*league.batch.observe())
    for weights in network.parameters():
        weights.data += 1
    assert np.array_equal(league.selves[0].probabilities(*league.batch.observe()), before)


def test_a_frozen_self_translates_for_a_relative_network():
    league, network = league_of(["safe"], game="buta-v1", **{"network.kind": "mlp"})
    torch.nn.init.normal_(network.logits.weight)
    league.freeze(network)
    play(league, 20)
    seen, masks = league.batch.observe()
    wanted = masked_log_probs(network(torch.tensor(seen))[0], torch.tensor(masks)).exp()
    rows = np.arange(512)
    real = league.selves[0].probabilities(*league.batch.engine.observe(rows, 0 * rows, "perfect"))
    assert (league.real_actions() != np.arange(55)).any()
    assert np.allclose(
        np.take_along_axis(real, league.real_actions(), 1), wanted.detach(), atol=1e-5
    )


def test_a_truncated_game_is_a_draw_and_no_time_limit():
    league, _ = league_of(["safe"], **{"table.max_turns": 12})
    league.reset()
    endings = [
        info for _ in range(8) for info in league.step(np.full(512, 54))[3] if "episode" in info
    ]
    assert league.report()["truncated"] == 1
    assert {info["TimeLimit.truncated"] for info in endings} == {False}


def test_only_long_games_against_a_self_cost_overtime():
    league, network = league_of(
        ["safe"], **{"league.overtime_after": 2, "league.overtime_cost": 0.5}
    )
    league.freeze(network)
    play(league, 2)
    assert not league.overtime_costs().any()
    play(league, 3)
    against_self = league.batch.lineup.seats[:, 1] == 1
    assert 0 < against_self.sum() < 512
    assert np.array_equal(league.overtime_costs(), 0.5 * against_self)


def test_games_are_of_one_kind_if_their_size_and_kind_of_opponent_agree():
    league, network = league_of(["safe", "tips", "champion"])
    league.freeze(network)
    players = pigpen.decode("buta", league.reset(), "perfect")["players"]
    foes = np.array(["built-in", "built-in", "exported", "self"])[league.batch.lineup.seats[:, 1]]
    assert len(set(league.kinds())) == 12
    assert len(set(zip(league.kinds(), players, foes, strict=True))) == 12


def test_each_kind_of_game_has_its_own_spread():
    advantages, kinds = np.array([[1.0, 5.0], [-7.0, 0.0]]), np.array([[4, 9], [4, 6]])
    spreads = spread_by_kind(advantages * [1, 0.01], kinds)
    assert np.allclose(spreads, [[5, 0.05], [5, 0]], atol=0.002)
    assert spreads.all()
