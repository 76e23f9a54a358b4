import importlib
import pickle
import subprocess
import sys
from pathlib import Path

import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import best_response, minimax
from open_spiel.python.observation import make_observation

import pigpen
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta.general import solve

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module", autouse=True)
def example():
    """Importing the example registers the game."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXAMPLES)
        return importlib.import_module("open_spiel_game")


@pytest.fixture
def state():
    state = pyspiel.load_game("buta_no_shippo", {"players": 3, "ranks": 4}).new_initial_state()
    for action in 54, 1, 54, 13:
        state.apply_action(action)
    return state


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
    pyspiel.random_sim_test(game, num_sims=3, serialize=True, verbose=False)


def test_a_game_a_state_and_the_agent_can_be_sent_to_another_process(example, state):
    game = state.get_game()
    sent = pickle.dumps((game, state, example.MctsAgent(game, 2)))
    code = (
        "import pickle, sys; game, state, agent = pickle.load(sys.stdin.buffer);"
        "print(game.new_initial_state(), state, state.observation_tensor(1), agent.game)"
    )
    got = subprocess.check_output([sys.executable, "-c", code], input=sent, cwd=EXAMPLES)
    wanted = game.new_initial_state(), state, state.observation_tensor(1), game
    assert got.decode().strip() == " ".join(map(str, wanted))


def test_an_observer_shows_what_its_type_asks_for(state):
    def shown(**kind):
        observer = make_observation(state.get_game(), pyspiel.IIGObservationType(**kind))
        return observer.string_from(state, 0), observer.tensor is not None

    assert shown(perfect_recall=False) == (str(state), True)
    assert shown(perfect_recall=True) == ("54, 1, 54, 13", False)
    assert shown(perfect_recall=False, public_info=False) == ("", False)
    with pytest.raises(ValueError, match="no parameters"):
        make_observation(state.get_game(), params={"colour": True})


def test_openspiels_expectiminimax_finds_the_solvers_value():
    """Without hands no game can go round in a circle, so the whole tree is finite."""
    game = pyspiel.load_game("buta_no_shippo", {"suits": 2, "ranks": 3, "hand": False})
    value, _ = minimax.expectiminimax(game.new_initial_state(), 7, None, 0)
    solved = solve(ButaRules.parse({"players": 2, "suits": 2, "ranks": 3, "hand": False})).value
    assert value == pytest.approx(2 * float(solved) - 1)


class AgentPolicy(policy.Policy):
    """A Pigpen agent in every seat of an OpenSpiel game."""

    def __init__(self, game, agent):
        super().__init__(game, list(range(game.num_players())))
        self.agent = agent

    def action_probabilities(self, state, player_id=None):
        seen = state.position.observation(state.position.mover)
        (chances,) = self.agent.probabilities([seen["observation"]], [seen["action_mask"]])
        return {action: chance for action, chance in enumerate(chances) if chance > 0}


@pytest.mark.parametrize("players", [2, 3])
def test_openspiels_best_response_wins_as_much_as_ours(example, players, monkeypatch):
    """`safe` never takes the pile with a card from its hand, so the tree of its games is finite."""
    monkeypatch.setattr(example.ButaState, "returns", lambda state: state.position.returns("win"))
    rules = {"players": players, "suits": 2, "ranks": players}
    game = pyspiel.load_game("buta_no_shippo", rules)
    copies = AgentPolicy(game, pigpen.load_agent("safe"))
    gains = [
        best_response.BestResponsePolicy(game, seat, copies).value(game.new_initial_state())
        for seat in range(players)
    ]
    result = pigpen.exploitability("safe", **rules)
    assert result["exploitability"] == pytest.approx(sum(gains) / players, abs=1e-6)
    wanted = [gain + 1 / players for gain in gains]
    assert result["best_response_by_seat"] == pytest.approx(wanted, abs=1e-6)


def test_stock_mcts_beats_random_play(example):
    rules = {"players": 2, "suits": 3, "ranks": 3}
    agent = example.MctsAgent(pyspiel.load_game("buta_no_shippo", rules), simulations=30)
    result = pigpen.evaluate(agent, game="buta", vs="random", games=60, **rules)
    assert result["illegal_actions"] == 0
    assert result["win_rate_ci"][0] > 0.5
