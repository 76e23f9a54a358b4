"""Buta no Shippo as an OpenSpiel game, built on `pigpen.Position`, and played by OpenSpiel's MCTS.

pip install open-spiel
python examples/open_spiel_game.py --games 20
"""

import argparse

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts
from open_spiel.python.observation import IIGObserverForPublicInfoGame

import pigpen

FLIP = pigpen.Position.FLIP
PARAMETERS = {
    "players": 2,
    "match": "suit_or_rank",
    "hand": True,
    "jokers": 0,
    "after_take": "next",
    "suits": 4,
    "ranks": 13,
    "max_turns": 2000,
}
GAME_TYPE = pyspiel.GameType(
    short_name="buta_no_shippo",
    long_name="Buta no Shippo",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.PERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=5,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=PARAMETERS,
)


class ButaGame(pyspiel.Game):
    def __init__(self, params=None):
        params = PARAMETERS | (params or {})
        rules = dict(params)
        self.max_turns = rules.pop("max_turns")
        self.start = pigpen.Position.start(**rules)
        info = pyspiel.GameInfo(
            num_distinct_actions=FLIP + 1,
            max_chance_outcomes=FLIP,
            num_players=self.start.players,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=self.max_turns,
        )
        super().__init__(GAME_TYPE, info, params)

    def new_initial_state(self):
        return ButaState(self, self.start)

    def make_py_observer(self, iig_obs_type=None, params=None):
        """Nothing is private in this game, and perfect recall is the history of moves."""
        if iig_obs_type is None or (iig_obs_type.public_info and not iig_obs_type.perfect_recall):
            return ButaObserver(self.start, params)
        return IIGObserverForPublicInfoGame(iig_obs_type, params)

    def __reduce__(self):
        """OpenSpiel's own pickle of a game leaves out the attributes that Python added."""
        return ButaGame, (self.get_parameters(),)


class ButaState(pyspiel.State):
    """A flip takes two steps: the mover chooses it, and then chance chooses the card."""

    def __init__(self, game, position):
        super().__init__(game)
        self.position, self.flipping, self.turns_left = position, False, game.max_turns

    def current_player(self):
        if self.is_terminal():
            return pyspiel.PlayerId.TERMINAL
        return pyspiel.PlayerId.CHANCE if self.flipping else self.position.mover

    def _legal_actions(self, player):
        return self.position.legal_actions()

    def chance_outcomes(self):
        return self.position.flip_outcomes()

    def _apply_action(self, action):
        if action == FLIP:
            self.flipping = True
            return
        if self.flipping:
            self.position = self.position.after(FLIP, action)
        else:
            self.position = self.position.after(action)
        self.flipping = False
        self.turns_left -= 1

    def _action_to_string(self, player, action):
        return "flip" if action == FLIP else f"card {action}"

    def is_terminal(self):
        return self.position.is_terminal or not self.turns_left

    def returns(self):
        """Returns are 0 until the tail is empty, so a game that runs out of turns is a draw."""
        return list(self.position.returns("place"))

    def __str__(self):
        position = f"{self.position} flipping" if self.flipping else str(self.position)
        return f"{position}, {self.turns_left} turns left"


class ButaObserver:
    def __init__(self, position, params):
        if params:
            raise ValueError(f"the observer takes no parameters, not {params}")
        self.tensor = position.observation(0)["observation"].astype(np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state, player):
        self.tensor[:] = state.position.observation(player)["observation"]

    def string_from(self, state, player):
        return str(state)


pyspiel.register_game(GAME_TYPE, ButaGame)


class MctsAgent:
    """OpenSpiel's stock MCTS as a Pigpen agent, at the table of `game`."""

    memory = "perfect"

    def __init__(self, game, simulations):
        self.game, self.simulations = game, simulations
        self.rng = np.random.RandomState(0)  # OpenSpiel takes no other kind of generator.

    def __call__(self, observation, mask):
        if mask.sum() == 1:
            return FLIP
        # A bot cannot be pickled, and keeps nothing between moves, so each move gets a new one.
        rollouts = mcts.RandomRolloutEvaluator(random_state=self.rng)
        bot = mcts.MCTSBot(self.game, 2, self.simulations, rollouts, random_state=self.rng)
        return bot.step(ButaState(self.game, pigpen.Position.from_observation(observation)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure MCTS against the CPU 'random'.")
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--simulations", type=int, default=100)
    arguments = parser.parse_args()
    rules = {"players": 2, "suits": 3, "ranks": 4}
    agent = MctsAgent(pyspiel.load_game("buta_no_shippo", rules), arguments.simulations)
    result = pigpen.evaluate(agent, game="buta", vs="random", games=arguments.games, **rules)
    low, high = result["win_rate_ci"]
    print(f"wins {result['win_rate']:.1%} against random ({low:.1%} to {high:.1%})")
