from collections import Counter

import pytest

from pigpen.core.errors import InputError
from pigpen.train.algos.buta_td.algorithm import TdSelfPlay
from pigpen.train.recipes.loading import load_recipe


def recipe_with(decks, players=(2, 5), n_envs=200):
    changes = {"vary": {"players": list(players)}, "td.n_envs": n_envs, "td.widths": [8]}
    return load_recipe("buta-selfplay", changes | {"td.small_decks": decks})


def test_the_games_are_shared_out_among_the_decks_that_fit_each_table():
    recipe = recipe_with([[2, 3], [4, 6], [4, 6]])
    learners = TdSelfPlay(recipe, recipe.make_network()).learners
    games = [game for learner in learners for game in learner.games]
    dealt = Counter((game["players"], int(game["deck"]).bit_count()) for game in games)
    # Six cards are too few for five players.
    assert dealt == {(2, 52): 85, (5, 52): 85, (2, 6): 5, (2, 24): 10, (5, 24): 15}


def test_the_first_table_stays_the_recipes_own_however_few_the_games():
    tables = recipe_with([[3, 4]], n_envs=1).tables()
    assert [(table.players, table.deck_size) for table in tables] == [(2, 52), (5, 52), (2, 12)]


def test_an_empty_list_adds_no_deck():
    assert [table.deck_size for table in recipe_with([]).tables()] == [52, 52]


@pytest.mark.parametrize(
    ("decks", "cause"),
    [
        ([[2, 2]], "no deck of td.small_decks fits"),
        ([[5, 3]], "td.small_decks"),
        ([[4, 14]], "td.small_decks"),
        ([4, 6], "td.small_decks"),
    ],
)
def test_decks_that_cannot_be_played_are_refused(decks, cause):
    with pytest.raises(InputError, match=cause):
        recipe_with(decks, players=[5])
