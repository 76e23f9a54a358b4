import runpy
from pathlib import Path

import pyspiel
import pytest
from open_spiel.python.algorithms import minimax

import pigpen
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta.general import solve

EXAMPLE = Path(__file__).parents[2] / "examples" / "open_spiel_game.py"


@pytest.fixture(scope="module", autouse=True)
def registered():
    """The example's names. Running it registers the game."""
    return runpy.run_path(str(EXAMPLE))


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"players": 5, "jokers": 2, "after_take": "again"},
        {"players": 3, "match": "suit", "hand": False},
        {"suits": 2, "ranks": 3, "max_turns": 7},
    ],
    ids=str,
)
def test_the_game_passes_openspiels_own_checks(rules):
    game = pyspiel.load_game("buta_no_shippo", rules)
    assert game.num_players() == rules.get("players", 2)
    pyspiel.random_sim_test(game, num_sims=3, serialize=False, verbose=False)


def test_openspiels_expectiminimax_finds_the_solvers_value():
    """Without hands no game can go round in a circle, so the whole tree is finite."""
    game = pyspiel.load_game("buta_no_shippo", {"suits": 2, "ranks": 3, "hand": False})
    value, _ = minimax.expectiminimax(game.new_initial_state(), 7, None, 0)
    solved = solve(ButaRules.parse({"players": 2, "suits": 2, "ranks": 3, "hand": False})).value
    assert value == pytest.approx(2 * float(solved) - 1)


def test_stock_mcts_beats_random_play(registered):
    rules = {"players": 2, "suits": 3, "ranks": 3}
    agent = registered["MctsAgent"](pyspiel.load_game("buta_no_shippo", rules), simulations=30)
    result = pigpen.evaluate(agent, game="buta", vs="random", games=60, **rules)
    assert result["illegal_actions"] == 0
    assert result["win_rate_ci"][0] > 0.5
