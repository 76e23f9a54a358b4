"""Solving one stage: first the value of flipping everywhere, then value iteration.

The kernels work on whole boxes, in flat loops that the compiler turns into vector instructions.
Until a stage is finished, its boxes are indexed by the *other* player's hand. No move changes that
hand, and its owner moves next, so a position and those that it leads to have the same index.
Computed indices are unsigned, because a test for a negative index keeps a loop from vectorising.

`a, b, c, d` count each suit's cards in the two hands, so a loop over them goes through the shapes
of a stage's boxes, from the largest pile to the empty one.
"""

import math
from threading import Event

import numpy as np

from pigpen.core.jit import kernel
from pigpen.solver.buta.suit_count.layout import (
    BYTES_A_POSITION,
    NO_TOP,
    SCALE,
    BySuit,
    LayerLayout,
    box_start,
    full_shape,
    strides,
    triangle,
    volume,
)

# Stands for the position after a card that the mover does not hold. It is better for the next
# player than any real value, so the mover never chooses it.
_NOT_HELD = 32_767
# All the working arrays of a stage, but for its slots, fit in this many of its largest box.
_SCRATCH_BOXES = 20


def solve_stage(
    layout: LayerLayout, seen: BySuit, layer: np.ndarray, below: np.ndarray, stop: Event
) -> None:
    """Fill in one stage of `layer` from the layer `below`. Once `stop` is set, give up."""
    values = layout.stage(layer, seen)
    tail, full = layout.tail(seen), full_shape(seen)
    boxes = np.empty((2, 4, volume(full)), np.int16)  # room for two boxes of each suit
    if not any(tail):
        _score_final_positions(values, seen, boxes[0, 0])
        return

    taken = _values_of_taking_flips(layout, seen, below)
    sums = np.empty(volume(full), np.int32)
    _value_flips(values, seen, tail, below, layout.stage_starts, taken, boxes, sums)

    # Endless play is a draw, so the iteration starts from 0. Every cycle passes through an empty
    # pile, so it has converged when the values of the empty pile no longer change.
    slots = tuple(np.empty(size, np.int16) for size in _slot_sizes(full))
    empty, converged = np.zeros(volume(full), np.int16), False
    while not stop.is_set():
        before, empty = empty, np.empty_like(empty)
        _sweep(values, seen, _taker_values(layout, before), empty, slots, boxes, converged)
        if converged:
            values[: len(empty)] = empty
            return
        converged = np.array_equal(before, empty)


def scratch_bytes(ranks: int) -> int:
    """The most memory that `solve_stage` uses beside the layers."""
    full = full_shape((ranks,) * 4)
    return BYTES_A_POSITION * (sum(_slot_sizes(full)) + _SCRATCH_BOXES * volume(full))


def _values_of_taking_flips(layout: LayerLayout, seen: BySuit, below: np.ndarray) -> np.ndarray:
    """For each suit, a box with what it is worth to flip that suit and take the pile."""
    full = full_shape(seen)
    taken = np.zeros((4, *full), np.int16)
    for suit in np.flatnonzero(layout.tail(seen)).tolist():
        after, axis = _after_flip(seen, suit)
        shape = full_shape(after)
        empty = layout.stage(below, after)[: volume(shape)]
        by_hand = _taker_values(layout, empty).reshape(shape).swapaxes(suit, axis)
        taken[suit] = by_hand[: full[0], : full[1], : full[2], : full[3]]
    return taken.reshape(4, -1)


def _taker_values(layout: LayerLayout, empty: np.ndarray) -> np.ndarray:
    """What taking the pile is worth, by the other hand, given the box of the empty pile."""
    return empty[::-1].copy() if layout.rules.after_take == "again" else -empty


def _slot_sizes(full: BySuit) -> list[int]:
    """For each top suit, the room that `_sweep` needs for the boxes that wait to be read."""
    return [math.prod(map(triangle, full[:top])) * math.prod(full[top:]) for top in range(4)]


@kernel
def _score_final_positions(values: np.ndarray, seen: BySuit, scores: np.ndarray) -> None:
    """Fill in a stage whose tail is empty, where the smaller hand has won."""
    full = full_shape(seen)
    for d, c, b, a in np.ndindex(full[::-1]):
        shape = a + 1, b + 1, c + 1, d + 1
        in_both_hands = a + b + c + d
        for index, hand in enumerate(np.ndindex(shape)):
            own = sum(hand)
            other = in_both_hands - own
            scores[index] = SCALE * np.sign(other - own)
        for top in range(NO_TOP, 4):
            box_exists = (shape == full) if top == NO_TOP else (shape[top] < full[top])
            if box_exists:
                _copy(values[box_start(seen, shape, top) :], scores, volume(shape))


@kernel
def _value_flips(
    values: np.ndarray,
    seen: BySuit,
    tail: BySuit,
    below: np.ndarray,
    stage_starts: np.ndarray,
    taken: np.ndarray,
    boxes: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fill `values` with the value of flipping. `taken[suit]` is that of a flip which takes."""
    full, share = full_shape(seen), np.float32(1 / sum(tail))
    for d, c, b, a in np.ndindex(full[::-1]):
        shape = a + 1, b + 1, c + 1, d + 1
        size = volume(shape)
        # Add up the cards of the tail as if all were safe.
        sums[:size] = 0
        for suit in range(4):
            if tail[suit]:
                safe, cards = boxes[0, suit], np.int32(tail[suit])
                _read_safe_flip(safe, seen, shape, suit, below, stage_starts)
                for i in range(size):
                    sums[i] -= cards * safe[i]
                if a == 0:  # One crop serves every length of the first axis.
                    _crop(boxes[1, suit], taken[suit], shape, full)
        # Then correct the sum for the cards that match each top suit.
        for top in range(4):
            if shape[top] < full[top]:
                box, cards = values[box_start(seen, shape, top) :], np.int32(tail[top])
                safe, take = boxes[0, top], boxes[1, top]
                for i in range(size):
                    box[i] = mean(sums[i] + cards * (safe[i] + take[i]), share)
    for i in range(volume(full)):  # The last box was that of the empty pile.
        values[i] = mean(sums[i], share)


@kernel
def mean(total: int, share: np.float32) -> np.int32:
    """`total * share`, rounded. This is the solver's only rounding."""
    return np.int32(np.rint(np.float32(np.int32(total)) * share))


@kernel
def _after_flip(seen: BySuit, suit: int) -> tuple[BySuit, int]:
    """The stage after a flip of `suit`, and the axis with which that suit has to change places.

    The counts have to stay in rising order, so the last of the suits with an equal count grows.
    """
    axis = suit
    while axis < 3 and seen[axis + 1] == seen[suit]:
        axis += 1

    def after(index: int) -> int:
        return seen[index] + 1 if index == axis else seen[index]

    return (after(0), after(1), after(2), after(3)), axis


@kernel
def _read_safe_flip(
    out: np.ndarray,
    seen: BySuit,
    shape: BySuit,
    suit: int,
    below: np.ndarray,
    stage_starts: np.ndarray,
) -> None:
    """The next player's values after a card of `suit` is flipped and stays on the pile."""
    after, axis = _after_flip(seen, suit)
    stored = _swap(shape, suit, axis)
    box = below[stage_starts[after] + box_start(after, stored, axis) :]
    if axis == suit:
        _copy(out, box, volume(shape))
    else:
        _gather(out, box, shape, _swap(strides(stored), suit, axis))


@kernel
def _sweep(
    values: np.ndarray,
    seen: BySuit,
    taken: np.ndarray,
    empty: np.ndarray,
    slots: tuple[np.ndarray, ...],
    boxes: np.ndarray,
    last: bool,
) -> None:
    """Value every position once, from the largest pile down, and put the empty pile in `empty`.

    `values` holds the values of flipping, which only the `last` sweep overwrites. In between, each
    new box waits in `slots` for the one pile that leads to it, which is its own less the top card.
    """
    full = full_shape(seen)
    plays = boxes[0]  # for each suit, the next player's values after a safe card of it
    take = boxes[1, 0]  # the mover's values after a card that takes the pile
    for d, c, b, a in np.ndindex(full[::-1]):
        shape = a + 1, b + 1, c + 1, d + 1
        size = volume(shape)
        if a == 0:  # One crop serves every length of the first axis.
            _crop(take, taken, shape, full)
        for suit in range(4):
            _pad(plays[suit], slots[suit][_slot_start(full, shape, suit) :], shape, suit)
        for top in range(4):
            if shape[top] < full[top]:
                flip = values[box_start(seen, shape, top) :]
                box = slots[top][_slot_start(full, shape, top) :]
                match = plays[top]
                # These are the three other suits, which are safe to play, in any order.
                safe_1, safe_2, safe_3 = plays[top ^ 1], plays[top ^ 2], plays[top ^ 3]
                for i in range(size):
                    best = max(flip[i], np.int16(-min(safe_1[i], safe_2[i], safe_3[i])))
                    with_take = max(best, take[i])
                    box[np.uint64(size - 1 - i)] = best if match[i] == _NOT_HELD else with_take
                if last:
                    _copy(flip, box, size)
    size = volume(full)
    for i in range(size):
        play = -min(plays[0, i], plays[1, i], plays[2, i], plays[3, i])
        empty[np.uint64(size - 1 - i)] = max(values[i], play)


@kernel
def _slot_start(full: BySuit, shape: BySuit, top: int) -> int:
    """Where a box waits in its top suit's slots.

    Piles that differ only in the suits from `top` on share a slot, as they use it in turn.
    """
    start, size = 0, 1
    for suit in range(3, -1, -1):
        if suit >= top:
            size *= full[suit]
        else:
            start = start * triangle(full[suit]) + size * triangle(shape[suit] - 1)
            size *= shape[suit]
    return start


@kernel
def _pad(out: np.ndarray, box: np.ndarray, shape: BySuit, axis: int) -> None:
    """Lengthen `box` to `shape` by one step on `axis`, where the other hand has the whole suit."""
    gap = strides(shape)[axis]
    run = gap * (shape[axis] - 1)
    read = 0
    out[: volume(shape)] = _NOT_HELD
    for start in range(0, volume(shape), run + gap):
        for i in range(run):
            out[np.uint64(start + i)] = box[np.uint64(read + i)]
        read += run


@kernel
def _crop(out: np.ndarray, box: np.ndarray, shape: BySuit, full: BySuit) -> None:
    """Cut a full box down to `shape`. The first axis stays whole, to serve each of its lengths."""
    _gather(out, box, (full[0], shape[1], shape[2], shape[3]), strides(full))


@kernel
def _gather(out: np.ndarray, source: np.ndarray, shape: BySuit, steps: BySuit) -> None:
    """Copy a box of `shape` out of `source`, in which its axes have the strides `steps`."""
    written = 0
    for a in range(shape[0]):
        for b in range(shape[1]):
            for c in range(shape[2]):
                row = a * steps[0] + b * steps[1] + c * steps[2]
                for d in range(shape[3]):
                    out[np.uint64(written + d)] = source[np.uint64(row + d * steps[3])]
                written += shape[3]


@kernel
def _copy(out: np.ndarray, source: np.ndarray, size: int) -> None:
    for i in range(size):
        out[i] = source[i]


@kernel
def _swap(items: BySuit, i: int, j: int) -> BySuit:
    """`items` with those at `i` and `j` exchanged."""

    def at(index: int) -> int:
        if index == i:
            return items[j]
        return items[i] if index == j else items[index]

    return at(0), at(1), at(2), at(3)
