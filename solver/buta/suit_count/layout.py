"""Where the value of each position is stored.

- A *layer* is one array, with every position that has the same number of cards in the tail.
- A *stage* is the part of a layer with the same count of each suit in the tail. It is named by
  `seen`, the number of cards of each suit that have left the tail. Suits are interchangeable, so
  only the stages with `seen` in rising order exist. A deck with fewer suits has zeros in front.
- A *box* is the part of a stage with the same pile and top suit: every way to share the other
  seen cards between the two hands. It is a C-ordered array with one axis for each suit, indexed by
  the mover's hand, so its `shape` is `seen - pile + 1`. Reversed, it is indexed by the other hand.

A stage begins with the box of the empty pile. The boxes with each top suit follow, suit by suit.
"""

from itertools import combinations_with_replacement, pairwise

import numpy as np

from pigpen.core.jit import kernel
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta.limits import refuse_unknown_options

BySuit = tuple[int, int, int, int]

NO_TOP = -1
BYTES_A_POSITION = 2
# A value is the mover's chance to win less its chance to lose, times this. It fits 16 bits, and is
# a multiple of 7!, so nothing is rounded while the tail holds 7 cards or fewer.
SCALE = 30_240
_EXACT_TAIL = 7
_ERROR_A_LAYER = 0.505  # Half a unit, and a little for the float32 in which a mean is taken.


class LayerLayout:
    """The stages and sizes of one table's layers. A layer's number is the size of its tail."""

    def __init__(self, rules: ButaRules) -> None:
        refuse_unknown_options(rules)
        self.rules = rules
        self.stages: list[list[BySuit]] = [[] for _ in range(rules.deck_size + 1)]  # by layer
        self.layer_sizes = [0] * (rules.deck_size + 1)
        self.stage_starts = np.zeros((rules.ranks + 1,) * 4, np.int64)  # indexed by `seen`
        for counts in combinations_with_replacement(range(rules.ranks + 1), rules.suits):
            a, b, c, d = (0,) * (4 - rules.suits) + counts
            seen = a, b, c, d
            layer = rules.deck_size - sum(seen)
            self.stages[layer].append(seen)
            self.stage_starts[seen] = self.layer_sizes[layer]
            self.layer_sizes[layer] += stage_size(seen)
        self.positions = sum(self.layer_sizes)
        self.most_in_two_layers = max(lower + upper for lower, upper in pairwise(self.layer_sizes))

    def tail(self, seen: BySuit) -> BySuit:
        """The number of cards of each suit in a stage's tail."""
        deck = [0] * (4 - self.rules.suits) + [self.rules.ranks] * self.rules.suits
        return deck[0] - seen[0], deck[1] - seen[1], deck[2] - seen[2], deck[3] - seen[3]

    def stage(self, layer: np.ndarray, seen: BySuit) -> np.ndarray:
        """The part of a layer that holds one stage."""
        start = self.stage_starts[seen]
        return layer[start : start + stage_size(seen)]


def rounding_error(tail_size: int) -> float:
    """The most by which a win rate can be off. Each layer rounds once."""
    return max(tail_size - _EXACT_TAIL, 0) * _ERROR_A_LAYER / (2 * SCALE)


def win_rate(values: np.ndarray) -> np.ndarray:
    """The share of the win that stored values stand for. A draw is half a win."""
    rates: np.ndarray = 0.5 + values / (2 * SCALE)
    return rates


@kernel
def stage_size(seen: BySuit) -> int:
    """The number of positions in a stage, which is where a fifth suit's boxes would begin."""
    return _first_box(seen, 4)


@kernel
def box_start(seen: BySuit, shape: BySuit, top: int) -> int:
    """Where a box begins within its stage. The first axis of `shape` varies fastest."""
    if top == NO_TOP:
        return 0
    start, size = 0, 1
    for suit in range(3, -1, -1):
        all_lengths = triangle(_longest_axis(seen, suit, top))
        shorter_lengths = triangle(shape[suit] - 1)
        start = start * all_lengths + size * shorter_lengths
        size *= shape[suit]
    return _first_box(seen, top) + start


@kernel
def _first_box(seen: BySuit, top: int) -> int:
    """Where the boxes with this top suit begin within their stage."""
    start = volume(full_shape(seen))
    for earlier in range(top):
        size = 1
        for suit in range(4):
            size *= triangle(_longest_axis(seen, suit, earlier))
        start += size
    return start


@kernel
def _longest_axis(seen: BySuit, suit: int, top: int) -> int:
    """A hand has from none to all of a suit's seen cards, but never the one on top of the pile."""
    return seen[suit] if suit == top else seen[suit] + 1


@kernel
def full_shape(seen: BySuit) -> BySuit:
    """The shape of the box of the empty pile, which is the stage's largest."""
    return seen[0] + 1, seen[1] + 1, seen[2] + 1, seen[3] + 1


@kernel
def volume(shape: BySuit) -> int:
    """The number of positions in a box."""
    return shape[0] * shape[1] * shape[2] * shape[3]


@kernel
def strides(shape: BySuit) -> BySuit:
    """How far apart neighbours on each axis of a box are."""
    return shape[1] * shape[2] * shape[3], shape[2] * shape[3], shape[3], 1


@kernel
def triangle(n: int) -> int:
    """The lengths of an axis from 1 to `n`, added up."""
    return n * (n + 1) // 2
