"""From the layers to the value of each move in real games."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, lowest
from pigpen.games.buta.rules import FLIP, put_down
from pigpen.games.cards import NO_CARD, ONE_SUIT
from pigpen.solver.buta.general import OnProgress
from pigpen.solver.buta.links import NO_MOVE, PositionValues, values_after
from pigpen.solver.buta.suit_count.layers import check_memory, solve_layers
from pigpen.solver.buta.suit_count.layout import (
    NO_TOP,
    BySuit,
    LayerLayout,
    box_start,
    strides,
    win_rate,
)
from pigpen.solver.buta.suit_count.stage import mean

_PLAY, _FLIP = 0, 1  # the kinds of move
_NO_LAYER = -1


class Lookup:
    """The moves of some running games, valued as the layers that they lead to are read.

    So any number of games can be valued during a solve, without keeping its layers.
    """

    def __init__(self, layout: LayerLayout, states: np.ndarray) -> None:
        self._states = states
        # The links, the layers that they lead to and their values are by game, kind and suit.
        self._links = np.full((len(states), 2, 4), NO_MOVE, np.int64)
        _link(states, np.zeros(1, states.dtype), layout.stage_starts, self._links)
        tails = np.bitwise_count(states["tail"]).astype(np.int8)[:, None, None]
        tails_after = np.concatenate([tails, tails - 1], axis=1)  # A flip takes one card.
        self._tail_sizes = np.where(self._links == NO_MOVE, _NO_LAYER, tails_after)
        self._values = np.zeros(self._links.shape, np.int16)

    def needed(self) -> list[int]:
        """The tail sizes of the layers that have to be read."""
        return [size for size in np.unique(self._tail_sizes).tolist() if size != _NO_LAYER]

    def read(self, tail_size: int, layer: PositionValues) -> None:
        """Value the moves that lead to this layer."""
        here = self._tail_sizes == tail_size
        self._values[here] = values_after(layer, self._links[here])

    def move_values(self) -> np.ndarray:
        """The mover's win rate after each action, and NaN where the action is illegal."""
        values = np.full((len(self._states), FLIP + 1), np.nan)
        _spread(self._states, self._values, values)
        return win_rate(values)


class SuitCountSolution:
    """All the layers of a table, in memory or on disk."""

    def __init__(self, layout: LayerLayout, layers: Sequence[PositionValues]) -> None:
        self.layout, self.layers = layout, layers

    def move_values(self, states: np.ndarray) -> np.ndarray:
        """The mover's win rate after each action, and NaN where the action is illegal."""
        lookup = Lookup(self.layout, states)
        for tail_size in lookup.needed():
            lookup.read(tail_size, self.layers[tail_size])
        return lookup.move_values()

    def policy(self, states: np.ndarray) -> np.ndarray:
        """Weights for the actions: a flip if that is among the best, and else every best card.

        A best card may only lead round in a circle, and the values do not say which one does not.
        Mixing them finds the way out.
        """
        values = self.move_values(states)
        best = values == np.nanmax(values, axis=1, keepdims=True)
        best[best[:, FLIP], :FLIP] = False
        weights: np.ndarray = best.astype(np.float32)
        return weights


class Passing(NamedTuple):
    opening_value: float
    move_values: np.ndarray


def solve_in_passing(
    layout: LayerLayout, states: np.ndarray, progress: OnProgress = lambda _: None
) -> Passing:
    """Value the opening and the moves in `states` during a solve whose layers are not kept."""
    lookup = Lookup(layout, states)
    check_memory(layout)
    for tail_size, layer in enumerate(solve_layers(layout, progress)):
        lookup.read(tail_size, layer)
    return Passing(opening_value(layer), lookup.move_values())


def opening_value(last_layer: PositionValues) -> float:
    """The opener's share of the win. The layer of the whole tail has that one position."""
    return float(win_rate(last_layer[np.zeros(1, np.int64)])[0])


@kernel
def _link(
    states: np.ndarray, scratch: np.ndarray, stage_starts: np.ndarray, links: np.ndarray
) -> None:
    """Fill in the links by playing one card of each suit, from the hand and from the tail."""
    for row in range(len(states)):
        game = states[row]
        for move in _PLAY, _FLIP:
            cards = game.tail if move == _FLIP else game.hands[game.mover]
            for suit in range(4):
                choices = cards & (ONE_SUIT << (13 * suit))
                if choices:
                    scratch[0] = game
                    after = scratch[0]
                    after.clock = 0  # The solution knows no turn limit.
                    put_down(after, lowest(choices))
                    passes = after.mover != game.mover
                    links[row, move, suit] = 2 * _locate(after, stage_starts) + passes


@kernel
def _locate(game: State, stage_starts: np.ndarray) -> int:
    """A game's index in its layer."""
    order = _suit_order(game)
    seen = _counts(game.deck & ~game.tail, order)
    pile = _counts(game.pile, order)
    hand = _counts(game.hands[game.mover], order)
    shape = (
        seen[0] - pile[0] + 1,
        seen[1] - pile[1] + 1,
        seen[2] - pile[2] + 1,
        seen[3] - pile[3] + 1,
    )
    top, index = NO_TOP, 0
    for axis in range(4):
        index += hand[axis] * strides(shape)[axis]
        if game.top != NO_CARD and order[axis] == game.top // 13:
            top = axis
    start: int = stage_starts[seen] + box_start(seen, shape, top)
    return start + index


@kernel
def _suit_order(game: State) -> BySuit:
    """The suits by rising number of seen cards. Among equals the order makes no difference."""
    seen = _counts(game.deck & ~game.tail, (0, 1, 2, 3))
    # Each key sorts by the suit's count, and gives the suit back as its remainder by 4.
    a, b, c, d = 4 * seen[0], 4 * seen[1] + 1, 4 * seen[2] + 2, 4 * seen[3] + 3
    # This is a sorting network, since these kernels have no list to sort.
    a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
    a, c, b, d = min(a, c), max(a, c), min(b, d), max(b, d)
    return a % 4, min(b, c) % 4, max(b, c) % 4, d % 4


@kernel
def _counts(cards: int, suits: BySuit) -> BySuit:
    """How many of `cards` each of these suits has."""
    a, b, c, d = suits
    return _count(cards, a), _count(cards, b), _count(cards, c), _count(cards, d)


@kernel
def _count(cards: int, suit: int) -> int:
    number: int = count((cards >> (13 * suit)) & ONE_SUIT)
    return number


@kernel
def _spread(states: np.ndarray, by_suit: np.ndarray, values: np.ndarray) -> None:
    """Give each card its suit's value, and the flip the mean over the tail, as the solver does."""
    for row in range(len(states)):
        game, total = states[row], 0
        for card in each(game.hands[game.mover]):
            values[row, card] = by_suit[row, _PLAY, card // 13]
        for card in each(game.tail):
            total += by_suit[row, _FLIP, card // 13]
        values[row, FLIP] = mean(total, np.float32(1 / count(game.tail)))
