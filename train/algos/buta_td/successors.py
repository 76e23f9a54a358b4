"""The value of every move, from the positions one card ahead.

Cards that would do much the same form a group, which is valued once, by its lowest card.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, has, lowest
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.buta.rules import FLIP, matching, put_down, win_share
from pigpen.games.cards import CARDS
from pigpen.games.state import all_seats
from pigpen.train.algos.buta_td.features import describe, seat_after
from pigpen.train.algos.buta_td.network import OUTPUTS, VS_BEST, VS_SAFE

# From this size of the tail down, where ranks match, each of its cards is a group of its own.
ENDGAME = 6
# A seat with this many safe replies has plenty, and more are not told apart.
PLENTY = 3

# The kinds of group in a suit, after those of safe cards from the hand. Jokers are a fifth suit.
SAFE_FLIP = 4 * (PLENTY + 1)
TAKING_FLIP = SAFE_FLIP + PLENTY + 1
ENDGAME_FLIP = TAKING_FLIP + 1
KINDS = ENDGAME_FLIP + 13
# Whichever card from the hand takes the pile, the position afterwards is the same.
TAKE = 5 * KINDS
GROUPS = TAKE + 1

_SUIT_OF, _RANK_OF = np.divmod(np.arange(CARDS), 13)
# The network gets few enough rows to stay in the processor's cache. Their number is rounded up to
# whole blocks, because torch compiles its bfloat16 code anew for each shape.
_ROWS_AT_ONCE, _BLOCK = 1024, 64


class Moves(NamedTuple):
    """Each game has a row for each group in the hand, one for the flip, and then the tail's."""

    starts: np.ndarray  # by game, its first row
    flips: np.ndarray  # by game, the row of its flip
    members: np.ndarray  # by row, the set of its cards, or of the one action FLIP
    values: np.ndarray  # by row, in the order of `OUTPUTS`, from the mover leftwards


class LookAhead:
    """Values the moves of `games` as they stand, in arrays that each call writes over."""

    def __init__(self, games: np.ndarray, tallies: int) -> None:
        self._games, self._scratch = games, games[:1].copy()
        self._groups = np.zeros(GROUPS, np.int64)
        rows = len(games) * (CARDS + 1) + _BLOCK
        self._tallies = np.zeros((rows, tallies), np.int32)
        self._odds = np.zeros((rows, *OUTPUTS), np.float32)
        starts, flips = np.zeros((2, len(games)), np.int64)
        self._moves = Moves(starts, flips, np.zeros(rows, np.int64), np.zeros_like(self._odds))

    def value_moves(self, network: Callable[[Tensor], Tensor]) -> Moves:
        games, scratch, moves = self._games, self._scratch, self._moves
        positions = _list_moves(games, scratch, self._groups, moves, self._tallies)
        used = positions + -positions % _BLOCK
        tallies, odds = (torch.from_numpy(part[:used]) for part in (self._tallies, self._odds))
        for rows, out in zip(tallies.split(_ROWS_AT_ONCE), odds.split(_ROWS_AT_ONCE), strict=True):
            out.flatten(1).copy_(network(rows)).exp_()
        _fill_values(games, scratch, self._odds, moves)
        return moves


@kernel
def _list_moves(
    games: np.ndarray, scratch: np.ndarray, groups: np.ndarray, moves: Moves, tallies: np.ndarray
) -> int:
    """Lay out the rows of `moves`, describe the position after each group, and count those."""
    row = positions = 0
    for index in range(len(games)):
        game, first = games[index], row
        flip = _list_groups(game, game.hands[game.mover], groups, moves.members, first)
        moves.starts[index], moves.flips[index], moves.members[flip] = first, flip, 1 << FLIP
        row = _list_groups(game, game.tail, groups, moves.members, flip + 1)
        for group in range(first, row):
            if group != flip:
                after = _after(game, lowest(moves.members[group]), scratch)
                describe(after, game.mover, tallies[positions])
                positions += 1
    return positions


@kernel
def _list_groups(
    game: State, cards: int, groups: np.ndarray, members: np.ndarray, first: int
) -> int:
    """Put the groups of `cards` in the rows from `first` on, and return the next free row."""
    stop = first
    for card in each(cards):
        members[stop] = group = _group(game, card)
        stop += groups[group] == 0
        groups[group] |= 1 << card
    for row in range(first, stop):
        group = members[row]
        members[row], groups[group] = groups[group], 0
    return stop


@kernel
def _group(game: State, card: int) -> int:
    """Safe cards of a suit differ in the replies that they leave, and in the flips they trap."""
    taking = matching(card, game.match_rank)
    replies = min(count(game.hands[seat_after(game, game.mover, 1)] & ~taking), PLENTY)
    takes = has(matching(game.top, game.match_rank), card)
    if not has(game.tail, card):
        kind = (PLENTY + 1) * count(game.tail & taking & ~matching(card, 0)) + replies
        if takes:
            return TAKE
    elif game.match_rank and count(game.tail) <= ENDGAME:
        kind = ENDGAME_FLIP + _RANK_OF[card]
    else:
        kind = TAKING_FLIP if takes else SAFE_FLIP + replies
    group: int = KINDS * _SUIT_OF[card] + kind
    return group


@kernel
def _fill_values(games: np.ndarray, scratch: np.ndarray, odds: np.ndarray, moves: Moves) -> None:
    """Turn the network's odds into each row's values, and make each flip the mean over its tail."""
    values = moves.values
    for index in range(len(games)):
        game, flip = games[index], moves.flips[index]
        # The odds have no row for a flip, so each flip so far moves their rows back by one.
        for row in range(moves.starts[index], flip):
            _shares(game, odds[row - index], values[row])
        clear(values[flip])
        row, left = flip, game.tail
        while left:
            row += 1
            left ^= moves.members[row]
            if count(game.tail) > 1:
                _shares(game, odds[row - index - 1], values[row])
            else:  # The last card ends the game, so there is no need to guess.
                end = _after(game, lowest(game.tail), scratch)
                for places in each(all_seats(game)):
                    share = win_share(end, seat_after(game, game.mover, places))
                    values[row, VS_BEST, places] = values[row, VS_SAFE, places] = share
            add_to(values[flip], count(moves.members[row]) / count(game.tail), values[row])


@kernel
def _shares(game: State, odds: np.ndarray, values: np.ndarray) -> None:
    """`network.shares`, from the exponentials of the logits."""
    total = 0.0
    for seat in each(all_seats(game)):
        total += odds[VS_BEST, seat]
    for seat in each(all_seats(game)):
        values[VS_BEST, seat] = odds[VS_BEST, seat] / total
        values[VS_SAFE, seat] = odds[VS_SAFE, seat] / (1 + odds[VS_SAFE, seat])


@kernel
def _after(game: State, card: int, scratch: np.ndarray) -> State:
    """The game after `card`, as if it had no limit on turns, which a player cannot see."""
    scratch[0] = game
    scratch[0].clock = -1
    put_down(scratch[0], card)
    return scratch[0]


@kernel
def clear(values: np.ndarray) -> None:
    for seat in range(MAX_PLAYERS):
        values[VS_BEST, seat] = values[VS_SAFE, seat] = 0


@kernel
def add_to(total: np.ndarray, weight: float, values: np.ndarray) -> None:
    for seat in range(MAX_PLAYERS):
        total[VS_BEST, seat] += weight * values[VS_BEST, seat]
        total[VS_SAFE, seat] += weight * values[VS_SAFE, seat]
