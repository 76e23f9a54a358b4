import numpy as np
import pytest
import torch

from pigpen.games.cards import NO_CARD, ONE_SUIT, members
from pigpen.train.algos.buta_td.algorithm import TdSelfPlay
from pigpen.train.algos.buta_td.network import OUTPUTS, VS_BEST
from pigpen.train.algos.buta_td.successors import Moves
from pigpen.train.algos.buta_td.surprises import Surprises
from pigpen.train.recipes.loading import load_recipe


def scattering(**changes):
    tiny = {"td.n_envs": 1024, "td.widths": [8], "td.n_steps": 30}
    recipe = load_recipe("buta-quick", tiny | {"td.scattered_starts": 1} | changes)
    torch.manual_seed(0)
    return TdSelfPlay(recipe, recipe.make_network())


@pytest.mark.parametrize(
    ("rules", "longest_tail"),
    [({"players": 2}, 26), ({"players": 5, "jokers": 2}, 27), ({"suits": 2, "ranks": 2}, 2)],
    ids=str,
)
def test_a_scattered_position_has_every_card_in_one_place(rules, longest_tail):
    (learner,) = scattering(**{f"table.{key}": value for key, value in rules.items()}).learners
    assert set(np.bitwise_count(learner.games["tail"])) == set(range(1, 1 + longest_tail))
    for game in learner.games:
        hands = game["hands"][: game["players"]]
        places = [members(int(cards)) for cards in (*hands, game["pile"], game["tail"])]
        assert sorted(np.concatenate(places)) == list(members(int(game["deck"])))
        *_, pile, tail = places
        assert game["top"] in (pile if len(pile) else [NO_CARD])
        assert sorted(game["order"][members(int(game["positions"]))]) == list(tail)


def test_scattered_hands_are_often_lopsided():
    (learner,) = scattering().learners
    hands = learner.games["hands"][:, 0]
    suits_held = sum((hands >> 13 * suit) & ONE_SUIT != 0 for suit in range(4))
    assert np.mean(suits_held <= 2) > 0.1
    assert np.mean(suits_held == 4) > 0.3


def test_scattered_piles_have_every_size():
    (learner,) = scattering().learners
    assert set(np.bitwise_count(learner.games["pile"])) >= set(range(45))


def test_scattered_games_are_short_and_stay_out_of_the_log():
    # In a rollout of one turn nothing is expected, so no game goes back.
    algorithm, rng, clocks = scattering(**{"td.n_steps": 1}), np.random.default_rng(0), []
    for _ in range(30):
        algorithm.update(0, rng)
        clocks.append(algorithm.learners[0].games["clock"].max())
    assert max(clocks) == 23
    report = algorithm.report()
    assert (report["win_rate"], report["truncated"]) == (None, None)


def test_the_scattered_starts_get_their_share_of_the_steps():
    algorithm = scattering(**{"td.scattered_starts": 0.3, "td.late_starts": 0})
    (learner,) = algorithm.learners
    scattered = np.bitwise_count(learner.games["tail"]) < 52
    assert scattered.mean() == pytest.approx(0.3, abs=0.05)
    algorithm.update(0, np.random.default_rng(0))
    # Thirty turns end no whole game, and every scattered one.
    assert np.array_equal(learner.games["clock"] < 30, scattered)


def test_each_number_of_players_has_its_own_share():
    algorithm = scattering(
        **{"vary.players": [3, 4], "td.scattered_starts": [1, 0, 1, 0], "td.late_starts": 0}
    )
    (learner,) = algorithm.learners
    scattered = np.bitwise_count(learner.games["tail"]) < 52
    assert np.array_equal(scattered, learner.games["players"] == 4)


def test_a_game_goes_back_to_its_largest_surprise():
    (learner,) = scattering().learners
    games = learner.games[:4]
    games["mover"], games["last_seat"] = 1, 0
    # Row 1 is judged rightly, row 2 has just been dealt, and row 3 is not among the scattered.
    games["clock"] = 5, 5, 0, 5
    surprises = Surprises(games, np.arange(3))
    expected = np.zeros((4, *OUTPUTS), np.float32)
    expected[:, VS_BEST, :2] = 0.7, 0.3

    def note(best_values, top):
        values = np.zeros((8, *OUTPUTS), np.float32)
        values[::2, VS_BEST, 0] = best_values
        games["top"] = top
        surprises.note(expected, Moves(np.arange(0, 8, 2), np.arange(1, 8, 2), np.ones(8), values))

    note([0.5, 0.3, 0.5, 0.5], top=1)
    note([0.9, 0.3, 0.9, 0.9], top=2)
    note([0.6, 0.3, 0.6, 0.6], top=3)
    seeds = games["seed"].copy()
    surprises.go_back()
    assert games["top"].tolist() == [2, 3, 3, 3]
    assert games["clock"].tolist() == [0, 5, 0, 5]
    assert (games["seed"] != seeds).tolist() == [True, False, False, False]

    games["top"] = 4
    surprises.go_back()
    assert games["top"].tolist() == [4] * 4
