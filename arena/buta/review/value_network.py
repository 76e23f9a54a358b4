"""Each seat's win chance when an agent plays on in every seat, learned on the spot by TD(λ).

An agent is only a policy. Playing every position of a game to its end often enough would take
minutes, so a small network generalises from one batch of the agent's games instead. It is written
in NumPy because a review has to work without torch.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from pigpen.agents.agent import Agent
from pigpen.arena.buta.review.features import FEATURES, seat_features
from pigpen.arena.buta.review.playouts import Playouts, scattered
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import MAX_PLAYERS, ButaRules
from pigpen.games.chance import MAX_SEED

_GAMES, _TURNS = 2048, 128
_HIDDEN = 32
_EPOCHS, _UPDATES_AN_EPOCH, _BATCH_SIZE = 12, 200, 128
_LEARNING_RATE = 0.01
_LAMBDA = 0.85
_GAMMA = 0.999  # towards a fair share, which makes endless play a draw

Function = TypeVar("Function")

# On matrices this small, the threads of BLAS mostly wait for each other: they double the CPU time.
_one_thread: Callable[[Function], Function] = threadpool_limits.wrap(limits=1, user_api="blas")


class WinChanceNetwork:
    """One hidden layer scores each seat, and a softmax over the seats gives their win chances."""

    def __init__(self, players: int, rng: np.random.Generator) -> None:
        self.players = players
        # The parameters are views of one array, so that Adam updates them all at once.
        self.parameters = np.zeros((FEATURES + 2, _HIDDEN), np.float32)
        self._weights = self.parameters[:FEATURES]
        self._biases, self._output = self.parameters[FEATURES:]
        self._weights[:] = rng.normal(0, FEATURES**-0.5, self._weights.shape)

    @_one_thread
    def win_chances(self, states: np.ndarray) -> np.ndarray:
        """`(games, players)`. A game with an empty tail gets its true result."""
        predicted = self.forward(seat_features(states, self.players))[1]
        return np.where(states["tail"][:, None] == 0, results(states), predicted)

    def forward(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hidden = np.maximum(features.reshape(-1, FEATURES) @ self._weights + self._biases, 0)
        scores = (hidden @ self._output).reshape(-1, self.players)
        odds = np.exp(scores.clip(-30, 30))
        return hidden, odds / odds.sum(axis=1, keepdims=True)

    def gradient(self, features: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Of the mean cross-entropy, in the shape of `parameters`."""
        hidden, predicted = self.forward(features)
        errors = (predicted - targets).ravel() / len(targets)
        back = np.outer(errors, self._output) * (hidden > 0)
        return np.vstack([features.reshape(-1, FEATURES).T @ back, back.sum(0), errors @ hidden])


def results(states: np.ndarray) -> np.ndarray:
    """Each seat's share of the win in finished games, as `(games, players)`."""
    shares = np.zeros((len(states), MAX_PLAYERS))
    BUTA.loops.win_shares(states, np.arange(len(states)), shares)
    return shares[:, : states["players"][0]]


class _Turn(NamedTuple):
    """One turn of all the games of a batch that are still running."""

    games: np.ndarray
    rows: slice  # of their features


@_one_thread
def fit(agent: Agent, rules: ButaRules) -> WinChanceNetwork:
    rng = np.random.default_rng(0)
    network = WinChanceNetwork(rules.players, rng)
    turns, features, ends = _self_play(agent, rules, rng)
    mean, square = np.zeros((2, *network.parameters.shape), np.float32)
    total = _EPOCHS * _UPDATES_AN_EPOCH
    for update in range(total):
        if update % _UPDATES_AN_EPOCH == 0:
            targets = _lambda_returns(network, turns, features, ends)
        rows = rng.integers(len(features), size=_BATCH_SIZE)
        gradient = network.gradient(features[rows], targets[rows])
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        network.parameters -= _LEARNING_RATE * (1 - update / total) * mean / (square**0.5 + 1e-6)
    return network


def _self_play(
    agent: Agent, rules: ButaRules, rng: np.random.Generator
) -> tuple[list[_Turn], np.ndarray, np.ndarray]:
    """The turns, the features of every position met, and the games as they were left."""
    seeds = rng.integers(MAX_SEED, size=(2, _GAMES))
    playouts = Playouts(agent, scattered(rules, seeds[0]), seeds[1])
    turns: list[_Turn] = []
    features, size = [], 0
    while len(turns) < _TURNS and len(games := np.flatnonzero(playouts.states["tail"])):
        turns.append(_Turn(games, slice(size, size := size + len(games))))
        features.append(seat_features(playouts.states[games], rules.players))
        playouts.step()
    return turns, np.concatenate(features), playouts.states


def _lambda_returns(
    network: WinChanceNetwork, turns: list[_Turn], features: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    ahead, fair = network.win_chances(ends), 1 / network.players
    targets = np.empty(features.shape[:2], np.float32)
    for games, rows in reversed(turns):
        targets[rows] = fair + _GAMMA * (ahead[games] - fair)
        ahead[games] = _LAMBDA * targets[rows] + (1 - _LAMBDA) * network.forward(features[rows])[1]
    return targets
