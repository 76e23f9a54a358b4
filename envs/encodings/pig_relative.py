"""The relative encoding of Pig.

The ranks in the hand come first, fewest cards first, and then the other ranks in play. So action
0 always sorts the hand. Ties go by memory: the rank that has arrived least often comes first, then
the one passed most often, then the one that has been away longest.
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

_SHAPES, _TICKS, _TABLES = 5, 8, 4
_UNBOUNDED = ("tick", "deals", "mean_deal_ticks", "last_deal_ticks", "first_touches")

TALLIES = Layout(
    table=[
        Field("shape", _SHAPES, 1, "1 for the hand: no pair, a pair, two pairs, three or four."),
        Field("early_tick", _TICKS, 1, "1 for the tick from 0; the last flag is for 7 and on."),
        Field("table_size", _TABLES, 1, "1 for the ranks in play: up to 3, 4, 5, or more."),
        Field(
            "may_touch", 1, 1, "1 if the seat has four of a kind or noticed, and has not touched."
        ),
    ],
    seen=[],
)
_AT = TALLIES.starts
_TABLE, _SEEN = LAYOUT.sizes.values()


@kernel
def _write(game: State, seat: int, out: Array, mask: Array, real: Array) -> None:
    remembers, counts = len(out) > _SEEN, game.tallies[seat]
    received = only(RANK_OF[game.received[seat]] if game.received[seat] != NO_CARD else -1)
    # The ranks that are out of play are the last ones, and stay where they are.
    size = count(game.playing if game.playing else still_in(game))
    # Looping over one rank for each seat, whoever is out, spares the processor a guess.
    ranks, keys = all_seats(game), scratch(16, np.int32)
    most = pairs = 0
    for rank in each(ranks):
        held = counts[HELD + rank]
        most, pairs = max(most, held), pairs + (held == 2)
        key = (5 - held) * (held > 0) & 7
        if remembers:
            key = key << 7 | MOST - counts[TIMES_RECEIVED + rank] & MOST
            key = key << 7 | counts[TIMES_PASSED + rank] & MOST
            key = key << 7 | counts[ARRIVED_AGO + rank] & MOST
        keys[rank] = (2 * key + has(received, rank)) * 16 * (rank < size) - rank
    copy(IN_ORDER, 0, real, 0, ACTIONS)
    for rank in each(ranks):
        place = 0
        for other in each(ranks):
            place += keys[other] > keys[rank]
        real[place] = rank
    observe_in_order(game, seat, real, remembers, out, mask)

    tallies = out[_SEEN if remembers else _TABLE :]
    may_touch = ((most == 4) | has(game.noticed, seat)) & ~has(game.touched, seat)
    flags = 1 << (min(most, 4) if most > 2 else min(pairs, 2)) | may_touch << _AT.may_touch
    flags |= 1 << _AT.early_tick + min(game.tick, _TICKS - 1)
    flags |= 1 << _AT.table_size + min(max(size - 3, 0), _TABLES - 1)
    spread(flags, tallies, 0, 32)


class PigRelative(Relative):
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
        seen = xp.asarray(observations, dtype=xp.int64)

        def whole(values: Any) -> Any:
            return constant(xp, values, seen, np.int64)

        hand, in_play = self.cut(seen, "hand", RANKS), self.cut(seen, "ranks_in_play", RANKS)
        keys = whole([0, 4, 3, 2, 1])[hand] * 2**22 + self.cut(seen, "received", RANKS) + 2**22
        if self.memory == "seen":
            memories = self.cut(seen, "times_received", 3 * RANKS).reshape(-1, 3, RANKS)
            keys = keys + (memories * whole([[-(2**15)], [2**8], [2]])).sum(axis=1)
        keys = xp.concat([keys * in_play, 0 * hand[:, : ACTIONS - RANKS]], axis=1)
        real = xp.argsort(whole(range(ACTIONS)) - ACTIONS * keys)

        # The sum of the hand's squares is 4, 6, 8, 10 or 16, or less when it lacks a card.
        shape = whole([0, 0, 0, 0, 0, 1, 1, 1, 2, 3, 3, 3, 3, 3, 3, 3, 4])[(hand * hand).sum(1)]
        may_touch = ((shape == 4) + seen[:, AT.noticed]) * (1 - seen[:, AT.touched])
        kinds = xp.stack([shape, seen[:, AT.tick], in_play.sum(axis=1) - 3, may_touch], axis=1)
        kinds = xp.clip(kinds, whole([0] * 4), whole([_SHAPES - 1, _TICKS - 1, _TABLES - 1, 1]))
        flags = kinds[:, whole(np.repeat(range(4), [_SHAPES, _TICKS, _TABLES, 1]))]
        flags = flags == whole([*range(_SHAPES), *range(_TICKS), *range(_TABLES), 1])
        parts = [self.relabelled(xp, seen, real), flags]
        numbers = xp.concat([xp.asarray(part, dtype=xp.float32) for part in parts], axis=1)
        return self.scaled(xp, numbers), real
