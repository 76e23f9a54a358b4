"""The value of every move, from the positions one card ahead.

Cards that would do much the same form a group, which is valued once, by its lowest card.
"""

from typing import NamedTuple

import numpy as np

from pigpen.agents.buta.groups import GROUPS, after, group_of
from pigpen.agents.buta.tallies import describe, seat_after
from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, lowest
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.buta.rules import FLIP, win_share
from pigpen.games.cards import CARDS
from pigpen.games.state import all_seats
from pigpen.train.algos.buta_td.network import OUTPUTS, VS_BEST, VS_SAFE
from pigpen.train.algos.buta_td.sparse import SparseNetwork, forward


class Moves(NamedTuple):
    """A game has a row for each group in the hand, one for the flip, and then the tail's groups.

    Attributes:
        starts: The first row of each game.
        flips: The row of each game's flip.
        members: The set of each row's cards, or of the one action `FLIP`.
        values: Each row's values, in the order of `OUTPUTS`, from the mover leftwards.
    """

    starts: np.ndarray
    flips: np.ndarray
    members: np.ndarray
    values: np.ndarray


class LookAhead:
    """Values the moves of `games` as they stand, in arrays that each call writes over."""

    def __init__(self, games: np.ndarray) -> None:
        self._games, self._scratch = games, games[:1].copy()
        self._groups = np.zeros(GROUPS, np.int64)
        rows = len(games) * (CARDS + 1)
        starts, flips = np.zeros((2, len(games)), np.int64)
        values = np.zeros((rows, *OUTPUTS), np.float32)
        self._moves = Moves(starts, flips, np.zeros(rows, np.int64), values)

    def value_moves(self, network: SparseNetwork) -> Moves:
        _value_moves(self._games, self._scratch, self._groups, network, self._moves)
        return self._moves


@kernel
def _value_moves(
    games: np.ndarray, scratch: np.ndarray, groups: np.ndarray, network: SparseNetwork, moves: Moves
) -> None:
    members, values, stop = moves.members, moves.values, 0
    for index in range(len(games)):
        game, first = games[index], stop
        flip = _list_groups(game, game.hands[game.mover], groups, members, first)
        moves.starts[index], moves.flips[index], members[flip] = first, flip, 1 << FLIP
        stop = _list_groups(game, game.tail, groups, members, flip + 1)
        clear(values[flip])
        for row in range(first, stop):
            if row != flip:
                position = after(game, lowest(members[row]), scratch)
                _value(position, game.mover, network, values[row])
            if row > flip:
                add_to(values[flip], count(members[row]) / count(game.tail), values[row])


@kernel
def _list_groups(
    game: State, cards: int, groups: np.ndarray, members: np.ndarray, first: int
) -> int:
    """Put the groups of `cards` in the rows from `first` on, and return the next free row.

    `groups` is room for the cards of each group. It is all 0 before and afterwards.
    """
    stop = first
    for card in each(cards):
        # A row holds the number of its group for now, and is kept only if the group is new. Doing
        # this without a branch matters, since it runs for every card of every position.
        members[stop] = group = group_of(game, card)
        stop += groups[group] == 0
        groups[group] |= 1 << card
    for row in range(first, stop):
        group = members[row]
        members[row], groups[group] = groups[group], 0
    return stop


@kernel
def _value(game: State, seat: int, network: SparseNetwork, values: np.ndarray) -> None:
    """The values of a position, from `seat`, which has just moved, leftwards."""
    if game.tail:
        describe(game, seat, network.tallies)
        forward(network, network.tallies)
        fill_shares(network.outputs[-1], game.players, values)
    else:  # The game is over, so there is no need to guess.
        for places in each(all_seats(game)):
            share = win_share(game, seat_after(game, seat, places))
            values[VS_BEST, places] = values[VS_SAFE, places] = share


@kernel
def fill_shares(logits: np.ndarray, players: int, values: np.ndarray) -> None:
    """`network.shares` for one position."""
    total = np.float32(0)
    for seat in range(players):
        values[VS_BEST, seat] = np.exp(logits[seat] - logits[0])
        values[VS_SAFE, seat] = 1 / (1 + np.exp(-logits[MAX_PLAYERS + seat]))
        total += values[VS_BEST, seat]
    for seat in range(players):
        values[VS_BEST, seat] /= total


@kernel
def clear(values: np.ndarray) -> None:
    """`values[:] = 0`, as a loop of fixed length that the compiler unrolls."""
    for seat in range(MAX_PLAYERS):
        values[VS_BEST, seat] = values[VS_SAFE, seat] = 0


@kernel
def add_to(total: np.ndarray, weight: float, values: np.ndarray) -> None:
    """`total += weight * values`, without a temporary array."""
    for seat in range(MAX_PLAYERS):
        total[VS_BEST, seat] += weight * values[VS_BEST, seat]
        total[VS_SAFE, seat] += weight * values[VS_SAFE, seat]
