"""The relative encoding of Pig.

The ranks in the hand come first, fewest cards first, and then the other ranks in play. So action
0 always sorts the hand. Ties go by memory: the rank that has arrived least often comes first, then
the one passed most often, then the one that has been away longest. Then the rank that was last
received comes first, and any ranks that still tie keep their order.

The encoding is written twice: as a kernel, `_write`, and in array operations for export,
`translate`. Each sorts the ranks by falling key, with these criteria packed into one number.
"""

from typing import Any, ClassVar

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, has, only
from pigpen.core.jit.rows import copy, scratch, spread
from pigpen.envs.encodings.interface import Array
from pigpen.envs.encodings.relative import Relative
from pigpen.envs.encodings.scaled import Scale, constant
from pigpen.envs.layout import Field, Layout
from pigpen.envs.pig.observation import ACTIONS, AT, IN_ORDER, LAYOUT, RANKS, observe_in_order
from pigpen.games.cards import NO_CARD, RANK_OF
from pigpen.games.pig.deals import still_in
from pigpen.games.pig.state import ARRIVED_AGO, HELD, MOST, TIMES_PASSED, TIMES_RECEIVED
from pigpen.games.state import all_seats

_SHAPES, _EARLY_TICKS, _TABLE_SIZES = 5, 8, 4  # how many flags each of these fields has
_FOUR_OF_A_KIND = 4  # the last shape
_SMALLEST_TABLE = 3
_COUNTER_BITS = 7  # enough for a remembered count, which stops at MOST
_UNBOUNDED = ("tick", "deals", "mean_deal_ticks", "last_deal_ticks", "first_touches")

TALLIES = Layout(
    table=[
        Field(
            "shape",
            _SHAPES,
            1,
            "1 for what the hand holds: no pair, a pair, two pairs, three or four of a kind.",
        ),
        Field("early_tick", _EARLY_TICKS, 1, "1 for the tick of the deal: 0 to 6, or any later."),
        Field(
            "table_size",
            _TABLE_SIZES,
            1,
            "1 for the number of ranks in play: up to 3, 4, 5, or more.",
        ),
        Field(
            "may_touch",
            1,
            1,
            "1 if the seat has four of a kind or has noticed, and has not yet touched.",
        ),
    ],
    seen=[],
)
_TALLY_AT = TALLIES.starts
_SIZE_WITHOUT_MEMORY, _SIZE_WITH_MEMORY = LAYOUT.sizes["table"], LAYOUT.sizes["seen"]

# For `translate`. The sum of the squares of a hand's counts is 4 with no pair, 6 with one, 8 with
# two, 10 with three of a kind and 16 with four. It is 1 less for a hand that lacks a card.
_SHAPE_BY_SQUARES = [0, 0, 0, 0, 0, 1, 1, 1, 2, 3, 3, 3, 3, 3, 3, 3, 4]
_PRIORITY_BY_HELD = [0, 4, 3, 2, 1]
# The weights in a rank's key. Each is more than all those after it can add up to.
_PRIORITY_WEIGHT = 2**22
_MEMORY_WEIGHTS = [[-(2**15)], [2**8], [2]]  # `times_received`, `times_passed` and `arrived_ago`


@kernel
def _write(game: State, seat: int, numbers: Array, mask: Array, real_actions: Array) -> None:
    remembers = len(numbers) > _SIZE_WITH_MEMORY
    counts = game.tallies[seat]
    last_received = only(RANK_OF[game.received[seat]] if game.received[seat] != NO_CARD else -1)
    ranks_in_play = count(game.playing if game.playing else still_in(game))
    # The loops take a rank for every seat, even for those that are out, so that their length stays
    # the same and the processor predicts it. The ranks that are out of play come last, and stay so.
    ranks = all_seats(game)
    keys = scratch(16, np.int32)
    most_held = pairs = 0
    for rank in each(ranks):
        held = counts[HELD + rank]
        most_held = max(most_held, held)
        pairs += held == 2
        # This is `_PRIORITY_BY_HELD[held]`. The masks keep even a made-up observation's keys small.
        key = ((5 - held) * (held > 0)) & 7
        if remembers:
            key = (key << _COUNTER_BITS) | ((MOST - counts[TIMES_RECEIVED + rank]) & MOST)
            key = (key << _COUNTER_BITS) | (counts[TIMES_PASSED + rank] & MOST)
            key = (key << _COUNTER_BITS) | (counts[ARRIVED_AGO + rank] & MOST)
        key = 2 * key + has(last_received, rank)
        # Subtracting the rank breaks the last ties, so that no two keys are equal.
        keys[rank] = 16 * key * (rank < ranks_in_play) - rank

    # A rank's new place is the number of keys above its own.
    copy(IN_ORDER, 0, real_actions, 0, ACTIONS)
    for rank in each(ranks):
        place = 0
        for other in each(ranks):
            place += keys[other] > keys[rank]
        real_actions[place] = rank
    observe_in_order(game, seat, real_actions, remembers, numbers, mask)

    # All tallies are flags, so they are collected as the bits of one number.
    shape = min(most_held, _FOUR_OF_A_KIND) if most_held > 2 else min(pairs, 2)
    early_tick = min(game.tick, _EARLY_TICKS - 1)
    table_size = min(max(ranks_in_play - _SMALLEST_TABLE, 0), _TABLE_SIZES - 1)
    may_touch = ((most_held == 4) | has(game.noticed, seat)) & ~has(game.touched, seat)
    flags = 1 << (_TALLY_AT.shape + shape)
    flags |= 1 << (_TALLY_AT.early_tick + early_tick)
    flags |= 1 << (_TALLY_AT.table_size + table_size)
    flags |= may_touch << _TALLY_AT.may_touch
    tallies = numbers[_SIZE_WITH_MEMORY if remembers else _SIZE_WITHOUT_MEMORY :]
    spread(flags, tallies, 0, 32)


class PigRelative(Relative):
    """Pig with its ranks renumbered in each turn. Look, touch and draw keep their numbers."""

    TALLIES = TALLIES
    RELABELLED = ("hand", "received", "times_received", "times_passed", "arrived_ago")
    SCALES: ClassVar = {
        **dict.fromkeys(("ranks_in_play", "still_in"), Scale(4)),
        **dict.fromkeys(_UNBOUNDED, Scale(8, saturates=True)),
        **dict.fromkeys(("times_received", "times_passed", "losses"), Scale(2, saturates=True)),
        "arrived_ago": Scale(4, saturates=True),
    }
    write = _write

    def translate(self, xp: Any, observations: Any) -> tuple[Any, Any]:
        cards = xp.asarray(observations, dtype=xp.int64)
        real_actions = self._real_actions(xp, cards)
        parts = [self.relabelled(xp, cards, real_actions), self._tallies(xp, cards)]
        numbers = xp.concat([xp.asarray(part, dtype=xp.float32) for part in parts], axis=1)
        return self.scaled(xp, numbers), real_actions

    def _real_actions(self, xp: Any, cards: Any) -> Any:
        hand = self.columns(cards, "hand", RANKS)
        # The extra weight keeps every key positive, and so above those of the ranks out of play.
        keys = _integers(xp, _PRIORITY_BY_HELD, cards)[hand] * _PRIORITY_WEIGHT + _PRIORITY_WEIGHT
        keys = keys + self.columns(cards, "received", RANKS)
        if self.memory == "seen":
            memories = self.columns(cards, "times_received", 3 * RANKS).reshape(-1, 3, RANKS)
            keys = keys + (memories * _integers(xp, _MEMORY_WEIGHTS, cards)).sum(axis=1)
        keys = keys * self.columns(cards, "ranks_in_play", RANKS)
        # Look, touch and draw get the key 0, so they keep the last places.
        keys = xp.concat([keys, 0 * hand[:, : ACTIONS - RANKS]], axis=1)
        # An exported sort need not be stable, so the action's number breaks the ties.
        return xp.argsort(_integers(xp, range(ACTIONS), cards) - ACTIONS * keys)

    def _tallies(self, xp: Any, cards: Any) -> Any:
        hand = self.columns(cards, "hand", RANKS)
        shape = _integers(xp, _SHAPE_BY_SQUARES, cards)[(hand * hand).sum(axis=1)]
        table_size = self.columns(cards, "ranks_in_play", RANKS).sum(axis=1) - _SMALLEST_TABLE
        has_reason_to_touch = (shape == _FOUR_OF_A_KIND) + cards[:, AT.noticed]
        may_touch = has_reason_to_touch * (1 - cards[:, AT.touched])

        # Each flag compares one of these four values with the value that the flag stands for.
        values = xp.stack([shape, cards[:, AT.tick], table_size, may_touch], axis=1)
        flags_by_value = [range(_SHAPES), range(_EARLY_TICKS), range(_TABLE_SIZES), [1]]
        highest = [flags[-1] for flags in flags_by_value]
        values = xp.clip(values, _integers(xp, [0] * 4, cards), _integers(xp, highest, cards))
        compared = [index for index, flags in enumerate(flags_by_value) for _ in flags]
        stands_for = [value for flags in flags_by_value for value in flags]
        return values[:, _integers(xp, compared, cards)] == _integers(xp, stands_for, cards)


def _integers(xp: Any, values: Any, beside: Any) -> Any:
    return constant(xp, values, beside, np.int64)
