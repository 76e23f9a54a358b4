"""The relative encoding of Pig.

The ranks in the hand come first, fewest cards first, and then the other ranks in play. So action
0 always sorts the hand. Ties go by memory: the rank that has arrived least often comes first, then
the one passed most often, then the one that has been away longest.
"""

from typing import Any

import numpy as np

from pigpen.core.jit import kernel
from pigpen.core.jit.bits import count, each
from pigpen.core.jit.rows import copy, gather, spread
from pigpen.envs.layout import Field, Layout
from pigpen.envs.pig.observation import ACTIONS, AT, RANKS
from pigpen.envs.relative import KEYS, Scale, place_of, places_by
from pigpen.games.pig.state import MOST

Array = np.ndarray
_SHAPES, _TICKS, _TABLES = 5, 8, 4
_IN_ORDER = np.arange(ACTIONS, dtype=np.int8)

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

RELABELLED = ("hand", "received", "times_received", "times_passed", "arrived_ago")

_UNBOUNDED = ("tick", "deals", "mean_deal_ticks", "last_deal_ticks", "first_touches")
SCALES = {
    **dict.fromkeys(("ranks_in_play", "still_in"), Scale(4)),
    **dict.fromkeys(_UNBOUNDED, Scale(8, saturates=True)),
    **dict.fromkeys(("times_received", "times_passed", "losses"), Scale(2, saturates=True)),
    "arrived_ago": Scale(4, saturates=True),
}


@kernel
def relabel(
    seen: Array, mask: Array, out: Array, out_mask: Array, real: Array, keys: Array
) -> None:
    remembers = len(seen) > AT.times_received
    # The ranks that are out of play are the last ones, and stay where they are.
    size = count(gather(seen, AT.ranks_in_play, RANKS))
    in_play = (1 << size) - 1
    most = pairs = 0
    for rank in each(in_play):
        held = seen[AT.hand + rank]
        most, pairs = max(most, held), pairs + (held == 2)
        key = (5 - held) * (held > 0) & 7
        if remembers:
            key = key << 7 | MOST - seen[AT.times_received + rank] & MOST
            key = key << 7 | seen[AT.times_passed + rank] & MOST
            key = key << 7 | seen[AT.arrived_ago + rank] & MOST
        keys[rank] = (2 * key + seen[AT.received + rank]) * KEYS - rank

    for index in range(len(seen)):
        out[index] = seen[index]
    copy(mask, 0, out_mask, 0, ACTIONS)
    copy(_IN_ORDER, 0, real, 0, ACTIONS)
    for rank in each(in_play):
        place = place_of(keys, rank, size)
        real[place], out_mask[place] = rank, mask[rank]
        for field in (AT.hand, AT.received):
            out[field + place] = seen[field + rank]
        if remembers:
            for field in (AT.times_received, AT.times_passed, AT.arrived_ago):
                out[field + place] = seen[field + rank]

    tallies = out[len(seen) :]
    spread(1 << (most if most > 2 else pairs), tallies, _AT.shape, _SHAPES)
    spread(1 << min(seen[AT.tick], _TICKS - 1), tallies, _AT.early_tick, _TICKS)
    spread(1 << min(max(size - 3, 0), _TABLES - 1), tallies, _AT.table_size, _TABLES)
    tallies[_AT.may_touch] = ((most == 4) | seen[AT.noticed]) & 1 - seen[AT.touched]


# The same again for an array library.


def places(xp: Any, fields: dict[str, Any]) -> Any:
    hand = fields["hand"]
    keys = (5 - hand) * (hand > 0)
    if "times_received" in fields:
        for number in (
            MOST - fields["times_received"],
            fields["times_passed"],
            fields["arrived_ago"],
        ):
            keys = 128 * keys + number
    ranks = places_by(xp, (2 * keys + fields["received"] + 1) * fields["ranks_in_play"])
    return xp.concat([ranks, 0 * ranks[:, :1] + xp.arange(RANKS, ACTIONS)], axis=1)


def tallies(xp: Any, fields: dict[str, Any]) -> dict[str, Any]:
    def one_hot(numbers: Any, size: int) -> Any:
        return (xp.clip(numbers, 0, size - 1)[:, None] == xp.arange(size)) * 1

    most, pairs = xp.amax(fields["hand"], axis=1), ((fields["hand"] == 2) * 1).sum(axis=1)
    may_touch = xp.clip((most == 4) + fields["noticed"], 0, 1) * (1 - fields["touched"])
    return {
        "shape": one_hot(xp.where(most > 2, most, pairs), _SHAPES),
        "early_tick": one_hot(fields["tick"], _TICKS),
        "table_size": one_hot(fields["ranks_in_play"].sum(axis=1) - 3, _TABLES),
        "may_touch": may_touch[:, None],
    }
