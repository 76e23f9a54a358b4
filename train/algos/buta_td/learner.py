"""Self-play for Buta no Shippo by TD(λ) on the values of positions, as in TD-Gammon.

The networks play every seat, and every turn of every seat is a sample. A network values the
position after each card that could come next. A card in the hand is worth its position, a flip is
worth the mean over the tail, and the best of these is the target for the position before.

Good play does not by itself punish bad play, so a network also learns what a position is worth to
a seat whose opponents all play as `safe` does. A small weight on that decides among moves which
are about equal against the best play.
"""

import numpy as np
import torch

from pigpen.core.jit import kernel
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.train.algos.buta_td.features import seat_after
from pigpen.train.algos.buta_td.network import OUTPUTS, VS_BEST, TallyNetwork, sparse_matrices
from pigpen.train.algos.buta_td.self_play import Behaviour, Rollout, play_turn, safe_weight
from pigpen.train.algos.buta_td.settings import TdSettings
from pigpen.train.algos.buta_td.sparse import SparseNetwork, backward, forward, sparse_network
from pigpen.train.algos.buta_td.successors import LookAhead, fill_shares
from pigpen.train.algos.muon import Muon

# `safe` cannot stall, so the value against it needs next to no discount.
_SAFE_GAMMA = 0.9998


class Learner:
    """One network, and the games that it learns from."""

    def __init__(self, network: TallyNetwork, games: np.ndarray, settings: TdSettings) -> None:
        self.network, self.games, self.settings = network, games, settings
        matrices = [layer.get_parameter("weight") for layer in self.network.hidden]
        others = [layer.get_parameter("bias") for layer in self.network.hidden]
        others += self.network.head.parameters()
        self.optimizers = [Muon(matrices), torch.optim.Adam(others, fused=True)]
        self._behaviour = Behaviour(settings.exploration, settings.late_starts, settings.safe_games)
        self._look_ahead = LookAhead(games)
        turns = settings.n_steps, len(games)
        self._rollout = Rollout(
            positions=np.zeros((*turns, network.tallies), np.int8),
            shifts=np.zeros(turns, np.int8),
            targets=np.zeros((*turns, *OUTPUTS), np.float32),
            reached=np.zeros((*turns, *OUTPUTS), np.float32),
            traces=np.zeros((*turns, *OUTPUTS), np.float32),
        )

    def play(self, counts: np.ndarray) -> None:
        """Fill the rollout with the next turns of every game, and their λ-returns."""
        network, settings = sparse_network(sparse_matrices(self.network)), self.settings
        for turn in range(settings.n_steps):
            moves = self._look_ahead.value_moves(network)
            record = Rollout(*(part[turn] for part in self._rollout))
            play_turn(self.games, moves, self._behaviour, record, counts)
        _lambda_returns(self.games, self._rollout, settings.td_lambda, settings.gamma)

    def learn(self, rate: float, rng: np.random.Generator) -> float:
        """Make one pass over the rollout, and return the mean squared error of the main value."""
        squared_error, rollout = 0.0, self._rollout
        # A minibatch is one turn of each game, so no two of its positions are related.
        for turn in rng.permutation(self.settings.n_steps):
            squared_error += self.backward(rollout.positions[turn], rollout.targets[turn])
            for optimizer in self.optimizers:
                optimizer.param_groups[0]["lr"] = rate
                optimizer.step()
                optimizer.zero_grad()
        return squared_error / self.settings.n_steps

    def backward(self, positions: np.ndarray, targets: np.ndarray) -> float:
        """Give the weights the gradient of a minibatch, and return its mean squared error."""
        matrices = sparse_matrices(self.network)
        gradients = [torch.zeros_like(one) for one in matrices]
        network, sums = sparse_network(matrices), tuple(one.numpy() for one in gradients)
        values = np.zeros(OUTPUTS, np.float32)
        squared_error = _add_gradients(self.games, positions, targets, network, values, sums)
        torch.autograd.backward(matrices, gradients)
        return squared_error


@kernel
def _add_gradients(
    games: np.ndarray,
    positions: np.ndarray,
    targets: np.ndarray,
    network: SparseNetwork,
    values: np.ndarray,
    gradients: tuple[np.ndarray, ...],
) -> float:
    """Add a minibatch's gradient to `gradients`, and return its mean squared error.

    The loss is the cross-entropy, whose gradient at a logit is the value less its target.
    """
    squared_error = 0.0
    for index in range(len(games)):
        players = games[index].players
        forward(network, positions[index])
        fill_shares(network.outputs[-1], players, values)
        squared_error += (values[VS_BEST, 0] - targets[index, VS_BEST, 0]) ** 2
        for head, weight in enumerate((1.0, safe_weight(players))):
            for seat in range(MAX_PLAYERS):
                error = values[head, seat] - targets[index, head, seat] if seat < players else 0
                network.errors[-1, MAX_PLAYERS * head + seat] = weight * error / len(games)
        backward(network, positions[index], gradients)
    return squared_error / len(games)


@kernel
def _lambda_returns(games: np.ndarray, rollout: Rollout, td_lambda: float, gamma: float) -> None:
    """Turn the one-step targets into λ-returns, from the seat that moved before leftwards.

    A return adds to its target only how far the next return differs from the value of the position
    that was reached, so the luck of a flip stays out of it. The discount pulls a value towards a
    draw, because a game that never ends counts as one.
    """
    targets, last = rollout.targets, len(rollout.targets) - 1
    for turn in range(last, -1, -1):
        for index in range(len(games)):
            game, target = games[index], targets[turn, index]
            # The values reached are needed only once, so the returns can take their place.
            returns = reached = rollout.reached[turn, index]
            for head, discount in enumerate((gamma, _SAFE_GAMMA)):
                for seat in range(game.players):
                    value = target[head, seat]
                    if turn < last:
                        td_error = targets[turn + 1, index, head, seat] - reached[head, seat]
                        value += td_lambda * rollout.traces[turn, index, head, seat] * td_error
                    returns[head, seat] = discount * value + (1 - discount) / game.players
                for seat in range(game.players):
                    shifted = seat_after(game, seat, rollout.shifts[turn, index])
                    target[head, shifted] = returns[head, seat]
