"""Self-play for Buta no Shippo by TD(λ) on the values of positions, as in TD-Gammon.

The networks play every seat, and every turn of every seat is a sample. A network values the
position after each card that could come next. A card in the hand is worth its position, a flip is
worth the mean over the tail, and the best of these is the target for the position before.

Good play does not by itself punish bad play, so a network also learns what a position is worth to
a seat whose opponents all play as `safe` does. A small weight on that decides among moves which
are about equal against the best play.
"""

import numpy as np

from pigpen.agents.buta.tallies import seat_after
from pigpen.core.jit import kernel
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.train.algos.buta_td.network import OUTPUTS, VS_BEST, TallyNetwork
from pigpen.train.algos.buta_td.self_play import (
    Behaviour,
    Rollout,
    deal_all,
    play_turn,
    rows_that_scatter,
    safe_weight,
)
from pigpen.train.algos.buta_td.settings import TdSettings
from pigpen.train.algos.buta_td.sparse import SparseNetwork, backward, forward
from pigpen.train.algos.buta_td.sparse_copy import SparseCopy
from pigpen.train.algos.buta_td.successors import LookAhead, fill_shares
from pigpen.train.algos.buta_td.surprises import Surprises

# `safe` cannot stall, so the value against it needs next to no discount.
_SAFE_GAMMA = 0.9998


class Learner:
    """One network, and those of its games that this worker plays.

    `batch_size` is the number of its games over all workers. Each parameter of the network must
    already have a `grad`, which `backward` writes over.
    """

    def __init__(
        self, network: TallyNetwork, games: np.ndarray, batch_size: int, settings: TdSettings
    ) -> None:
        self.network, self.games, self.settings = network, games, settings
        self.batch_size = batch_size
        self._sparse = SparseCopy(network)
        self._gradients = [np.asarray(one.grad) for one in network.parameters()]
        self._behaviour = Behaviour(
            exploration=settings.exploration,
            late_starts=settings.late_starts,
            safe_games=settings.safe_games,
            scatters=rows_that_scatter(games, settings.scattered_starts),
        )
        deal_all(games, self._behaviour)
        self._look_ahead = LookAhead(games)
        self._surprises = Surprises(games, np.flatnonzero(self._behaviour.scatters))
        turns = settings.n_steps, len(games)
        self.rollout = Rollout(
            positions=np.zeros((*turns, network.tallies), np.int8),
            shifts=np.zeros(turns, np.int8),
            targets=np.zeros((*turns, *OUTPUTS), np.float32),
            reached=np.zeros((*turns, *OUTPUTS), np.float32),
            traces=np.zeros((*turns, *OUTPUTS), np.float32),
        )

    def play(self, counts: np.ndarray) -> None:
        """Fill the rollout with the next turns of every game, and their λ-returns."""
        self._sparse.cover_all()
        self._sparse.refresh()
        for turn in range(self.settings.n_steps):
            moves = self._look_ahead.value_moves(self._sparse.network)
            if turn > 0:
                self._surprises.note(self.rollout.reached[turn - 1], moves)
            record = Rollout(*(part[turn] for part in self.rollout))
            play_turn(self.games, moves, self._behaviour, record, counts)
        self._surprises.go_back()
        _lambda_returns(self.games, self.rollout, self.settings.td_lambda, self.settings.gamma)
        self._sparse.cover_only(self.rollout.positions)

    def backward(self, turn: int) -> float:
        """Give the weights these games' part of the gradient for one turn of the rollout.

        Return their part of the mean squared error of the main value.
        """
        sparse, values = self._sparse, np.zeros(OUTPUTS, np.float32)
        sparse.refresh()
        record = Rollout(*(part[turn] for part in self.rollout))
        squared_error = _add_gradients(
            self.games, record, self.batch_size, sparse.network, values, sparse.gradients
        )
        sparse.move_gradients(self._gradients)
        return squared_error


@kernel
def _add_gradients(
    games: np.ndarray,
    record: Rollout,
    batch_size: int,
    network: SparseNetwork,
    values: np.ndarray,
    gradients: tuple[np.ndarray, ...],
) -> float:
    """Add to `gradients` these games' part of a minibatch, and return that of its squared error.

    The loss is the cross-entropy, whose gradient at a logit is the value less its target.
    """
    positions, targets, squared_error = record.positions, record.targets, 0.0
    for index in range(len(games)):
        players = games[index].players
        forward(network, positions[index])
        fill_shares(network.outputs[-1], players, values)
        squared_error += (values[VS_BEST, 0] - targets[index, VS_BEST, 0]) ** 2
        for head, weight in enumerate((1.0, safe_weight(players))):
            for seat in range(MAX_PLAYERS):
                error = values[head, seat] - targets[index, head, seat] if seat < players else 0
                network.errors[-1, MAX_PLAYERS * head + seat] = weight * error / batch_size
        backward(network, positions[index], gradients)
    return squared_error / batch_size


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
