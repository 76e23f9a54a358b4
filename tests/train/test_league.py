import numpy as np
import torch

import pigpen
from pigpen.train.opponents.league import SELVES, League
from pigpen.train.recipes.loading import load_recipe

ROWS = np.arange(512)
FLIPS = np.full(512, 54)


def league_of(opponents, **changes):
    usual = {"memory": "perfect", "network.width": 8, "league.pool": 4}
    recipe = load_recipe("buta-duel", usual | changes)
    agents = [pigpen.load_agent(name, "buta") for name in opponents]
    league = League(
        recipe.config(), agents, len(ROWS), seed=0, forced_turns=4, settings=recipe.league
    )
    return league, recipe.make_network()


def play(league, steps):
    learner = pigpen.load_agent("safe")
    for _ in range(steps):
        league.reset(ROWS)
        league.step(learner.act(*league.observe()))
    league.reset(ROWS)


def test_each_game_draws_a_table():
    league, _ = league_of(["safe"], vary={"players": [2, 5], "jokers": [0, 2]})
    league.reset(ROWS)
    seen = pigpen.decode("buta", league.observe()[0], "perfect")
    drawn = set(zip(seen["players"], seen["jokers"], strict=True))
    assert drawn == {(2, 0), (2, 2), (5, 0), (5, 2)}


def test_the_opponent_that_the_learner_does_worst_against_is_favoured():
    league, _ = league_of(["flip", "safe"], **{"table.players": 4})
    play(league, 400)
    report, (flip, safe) = league.tally.report(), league.odds()
    assert report["win_rate/flip"] > report["win_rate/safe"] + 0.1
    assert safe > flip > 0
    assert league.tally.report()["win_rate"] is None


def test_the_pool_keeps_its_size_and_its_share():
    league, network = league_of(["safe"], **{"league.pool": 2, "league.self_play": 0.6})
    for _ in range(3):
        league.freeze(network)
    assert np.allclose(league.odds(), [0.4, 0.3, 0.3])
    assert f"win_rate/{SELVES}" in league.tally.report()


def test_a_frozen_self_does_not_follow_the_learner():
    league, network = league_of(["safe"])
    league.freeze(network)
    play(league, 10)
    before = league.selves[0].probabilities(*league.observe())
    for weights in network.parameters():
        weights.data += 1
    assert np.array_equal(league.selves[0].probabilities(*league.observe()), before)


def test_a_frozen_self_translates_for_a_relative_network():
    league, network = league_of(["safe"], **{"network.kind": "mlp"})
    torch.nn.init.normal_(network.logits.weight)
    league.freeze(network)
    play(league, 20)
    seen, masks = league.observe()
    wanted = network(torch.tensor(seen))[0].masked_fill(torch.tensor(masks == 0), -1e9).softmax(1)
    real = league.selves[0].probabilities(*league.engine.observe(ROWS, 0 * ROWS, "perfect"))
    assert (league.real_actions() != np.arange(55)).any()
    assert np.allclose(
        np.take_along_axis(real, league.real_actions(), 1), wanted.detach(), atol=1e-5
    )


def test_a_truncated_game_is_a_draw_and_no_time_limit():
    league, _ = league_of(["safe"], **{"table.max_turns": 4})
    outcomes = []
    for _ in range(3):
        league.reset(ROWS)
        outcomes.append(league.step(FLIPS))
    assert league.tally.report()["truncated"] == 1
    assert any(outcome.terminated.any() for outcome in outcomes)
    assert not any(outcome.truncated.any() for outcome in outcomes)
