"""Self-play for Buta no Shippo by TD(λ) on the values of positions, as in TD-Gammon.

The networks play every seat, and every turn of every seat is a sample. A network values the
position after each card that could come next. A card in the hand is worth its position, a flip is
worth the mean over the tail, and the best of these is the target for the position before.

Good play does not by itself punish bad play, so a network also learns what a position is worth to
a seat whose opponents all play as `safe` does. A small weight on that decides among moves which
are about equal against the best play.
"""

import math
from typing import NamedTuple

import numpy as np
import torch

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, has, nth
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.buta.rules import FLIP, matching, start, step, win_share
from pigpen.games.cards import JOKERS
from pigpen.games.chance import CHOOSING, NEXT_GAME, below, draw, fraction
from pigpen.games.state import NOBODY, RUNNING, TRUNCATED, seats_from
from pigpen.train.algos.buta_td.features import describe, seat_after
from pigpen.train.algos.buta_td.network import (
    OUTPUTS,
    VS_BEST,
    VS_SAFE,
    TallyNetwork,
    frozen,
    inputs_of,
    shares,
)
from pigpen.train.algos.buta_td.settings import TdSettings
from pigpen.train.algos.buta_td.successors import LookAhead, Moves, add_to, clear
from pigpen.train.algos.muon import Muon

# The value against `safe` has this weight in the loss, and in the choice of a move in training.
_SAFE_WEIGHT = 0.3
# `safe` cannot stall, so the value against it needs next to no discount.
_SAFE_GAMMA = 0.9998
# A move this close to the best does not cut the trace, since the network's error is as large.
_NEARLY_BEST = 0.01
# So that games move on, a flip as good as the greedy move is made with this chance, which falls
# e-fold for each `_FLIP_TEMPERATURE` that it is worse.
_FLIP_CHANCE, _FLIP_TEMPERATURE = 0.03, 0.02
# What is counted between reports.
GAMES, TRUNCATIONS, SAFE_GAMES, SAFE_WINS, UPDATES, SQUARED_ERROR = range(6)


class Behaviour(NamedTuple):
    """The settings by which moves are chosen in training."""

    exploration: float
    safe_games: float


class Rollout(NamedTuple):
    """Arrays by turn and game. Values are in the order of `OUTPUTS`, from the mover leftwards."""

    positions: np.ndarray  # as the seat that moved before sees them
    shifts: np.ndarray  # how many places to the left of that seat the mover is
    targets: np.ndarray
    reached: np.ndarray  # the values of the position that the move led to
    traces: np.ndarray  # 1 where the policy that is being valued would have made the move


class Learner:
    """One network, and the games that it learns from."""

    def __init__(self, network: TallyNetwork, games: np.ndarray, settings: TdSettings) -> None:
        self.network, self.games, self.settings = network, games, settings
        matrices = [layer.get_parameter("weight") for layer in self.network.hidden]
        others = [layer.get_parameter("bias") for layer in self.network.hidden]
        others += self.network.head.parameters()
        self._dtype = torch.bfloat16 if settings.bfloat16 else torch.float32
        self.optimizers = [Muon(matrices, self._dtype), torch.optim.Adam(others, fused=True)]
        self._behaviour = Behaviour(*(getattr(settings, name) for name in Behaviour._fields))
        self._look_ahead = LookAhead(games, network.tallies)
        turns = settings.n_steps, len(games)
        self._rollout = Rollout(
            np.zeros((*turns, network.tallies), np.int32),
            np.zeros(turns, np.int8),
            *np.zeros((3, *turns, *OUTPUTS), np.float32),
        )
        self._seated = torch.as_tensor(np.arange(MAX_PLAYERS) < games["players"][:, None]).float()
        self._loss_weights = torch.cat([self._seated, _SAFE_WEIGHT * self._seated], dim=1)

    def play(self, counts: np.ndarray) -> None:
        """Fill the rollout with the next turns of every game, and their λ-returns."""
        network, settings = frozen(self.network, self._dtype), self.settings
        for turn in range(settings.n_steps):
            moves = self._look_ahead.value_moves(network)
            record = Rollout(*(part[turn] for part in self._rollout))
            _play_turn(self.games, moves, self._behaviour, record, counts)
        _lambda_returns(self.games, self._rollout, settings.td_lambda, settings.gamma)

    def learn(self, rate: float, rng: np.random.Generator) -> float:
        """Make one pass over the rollout, and return the mean squared error of the main value."""
        squared_errors = []
        # A minibatch is one turn of each game, so no two of its positions are related.
        for turn in rng.permutation(self.settings.n_steps):
            with torch.autocast("cpu", enabled=self.settings.bfloat16):
                logits = self.network(inputs_of(self._rollout.positions[turn]))
            logits, targets = logits.float(), torch.from_numpy(self._rollout.targets[turn])
            # The cross-entropy's gradient is given by hand, since a λ-return can be outside 0 to 1.
            errors = shares(logits.detach(), self._seated) - targets.flatten(1)
            errors *= self._loss_weights
            logits.backward(errors / len(errors))
            for optimizer in self.optimizers:
                optimizer.param_groups[0]["lr"] = rate
                optimizer.step()
                optimizer.zero_grad()
            squared_errors.append(float(errors[:, 0].square().mean()))
        return float(np.mean(squared_errors))


@kernel
def _play_turn(
    games: np.ndarray,
    moves: Moves,
    behaviour: Behaviour,
    record: Rollout,
    counts: np.ndarray,
) -> None:
    """Record each game's position with its one-step target, and make a move."""
    members, values = moves.members, moves.values
    for index in range(len(games)):
        game, target, trace = games[index], record.targets[index], record.traces[index]
        mover, before = game.mover, game.last_seat
        if before == NOBODY:
            before = seat_after(game, mover, game.players - 1)
        describe(game, before, record.positions[index])
        record.shifts[index] = seats_from(game, before, mover)

        # Find the best move, and the greedy one, which has the highest score.
        first, flip = moves.starts[index], moves.flips[index]
        best, greedy, top_score = flip, flip, _score(values[flip])
        for row in range(first, flip):
            if values[row, VS_BEST, 0] > values[best, VS_BEST, 0]:
                best = row
            if _score(values[row]) > top_score:
                greedy, top_score = row, _score(values[row])

        # These give the targets. In another seat's value against `safe`, the mover plays as `safe`.
        safe = _safe_actions(game)
        clear(target)
        for row in range(first, flip + 1):
            add_to(target, count(members[row] & safe) / count(safe), values[row])
        target[VS_SAFE, 0] = values[greedy, VS_SAFE, 0]
        for seat in range(MAX_PLAYERS):
            target[VS_BEST, seat] = values[best, VS_BEST, seat]

        # Move. A game's seed says how much it explores, and whether `safe` holds all seats but one.
        key = draw(game.seed, CHOOSING)
        against_safe = fraction(draw(key, 0)) < behaviour.safe_games
        learner = below(draw(key, 1), game.players)
        exploration = behaviour.exploration * fraction(draw(key, 2)) ** 2 / (1 + 3 * against_safe)
        # This keeps the number of random moves between a seat's turns the same at every table.
        exploration /= game.players - 1
        plays_safe, turn_key = against_safe and mover != learner, draw(key, 3 + game.clock)
        explores = fraction(turn_key) < exploration
        row = first + below(draw(turn_key, 0), flip + 1 - first) if explores else greedy
        flip_gap = _score(values[flip]) - top_score
        if fraction(draw(turn_key, 2)) < _FLIP_CHANCE * math.exp(flip_gap / _FLIP_TEMPERATURE):
            row = flip
        actions = safe if plays_safe else members[row]
        action = game.moves[mover] = nth(actions, below(draw(turn_key, 1), count(actions)))
        step(game)

        chosen, goes_on = _row_of(action, members, first), game.status == RUNNING
        clear(record.reached[index])
        add_to(record.reached[index], 1, values[_row_of(game.last_card, members, first)])
        nearly_best = values[chosen, VS_BEST, 0] >= values[best, VS_BEST, 0] - _NEARLY_BEST
        for seat in range(MAX_PLAYERS):
            trace[VS_BEST, seat] = goes_on and nearly_best
            trace[VS_SAFE, seat] = goes_on and (plays_safe if seat else chosen == greedy)

        if not goes_on:
            counts[SAFE_GAMES if against_safe else GAMES] += 1
            counts[SAFE_WINS] += against_safe * win_share(game, learner)
            counts[TRUNCATIONS] += not against_safe and game.status == TRUNCATED
            start(game, draw(game.seed, NEXT_GAME))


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


@kernel
def _score(values: np.ndarray) -> float:
    """What the policy maximises: the mover's two values, weighted."""
    score: float = values[VS_BEST, 0] + _SAFE_WEIGHT * values[VS_SAFE, 0]
    return score


@kernel
def _safe_actions(game: State) -> int:
    """The actions among which `safe` would choose."""
    hand = game.hands[game.mover]
    actions: int = hand & JOKERS or hand & ~matching(game.top, game.match_rank) or 1 << FLIP
    return actions


@kernel
def _row_of(member: int, members: np.ndarray, row: int) -> int:
    while not has(members[row], member):
        row += 1
    return row
