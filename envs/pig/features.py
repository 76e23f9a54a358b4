"""What the shared-weights network sees of Pig.

No feature names a rank or a seat, so one network can sit at any table.
"""

from typing import Any

import numpy as np

from pigpen.envs.features import Features, Group
from pigpen.games.pig.state import DRAW, LOOK, TOUCH

_GROUPS = (Group([[rank] for rank in range(13)], width=1),)
_OTHERS = ([LOOK], [TOUCH], [DRAW])

_FLAGS = ("noticed", "touched", "can_pass", "can_draw", "free_pace")
_PERCENTS = ("notice_looking", "notice_busy", "speed")


def _compute(xp: Any, seen: dict[str, Any]) -> tuple[Any, list[Any]]:
    """The features of the position, and those of each rank. The last axis is the batch's."""

    def one_hot(row: Any, values: range) -> Any:
        return (row == xp.asarray(np.array(values, np.float32)[:, None], device=row.device)) * 1.0

    hand, tick = seen["hand"], seen["tick"]
    size = seen["ranks_in_play"].sum(axis=0)
    largest_set = xp.amax(hand, axis=0)
    numbers = [
        *(seen[name] for name in _FLAGS),
        *(seen[name] / 100 for name in _PERCENTS),
        xp.log1p(tick) / 2,
        xp.clip(tick / size / 4, 0, 2),
        size / 8,
        4 / size,
    ]
    # These say whether the seat holds at least one, two and three cards of the rank.
    by_rank = [xp.clip(hand, 0, 1), xp.clip(hand - 1, 0, 1), xp.clip(hand - 2, 0, 1)]
    by_rank.append(seen["received"])
    if "times_received" in seen:
        received = seen["times_received"]
        arrived = xp.clip(received, 0, 1)
        moved = received.sum(axis=0)
        # Once seats have touched, the same few ranks come round again and again.
        repeats = [xp.amax(received, axis=0), moved - arrived.sum(axis=0), moved]
        earlier = [seen["deals"], seen["mean_deal_ticks"], seen["last_deal_ticks"]]
        numbers += [xp.log1p(count) / 2 for count in earlier + repeats]
        numbers.append(seen["first_touches"][0] / xp.clip(seen["deals"], 1, None))
        # A rank that has never arrived has been away for the whole deal.
        waited = seen["arrived_ago"] + (1 - arrived) * (tick + 1)
        by_rank += [2 * n / (n + 2) for n in (received, seen["times_passed"])]
        by_rank.append(2 * waited / (waited + 2 * size))
    position = [
        xp.stack(numbers),
        one_hot(largest_set, range(1, 5)),
        one_hot((hand * hand).sum(axis=0), range(8, 9)),  # Only two pairs give 8.
        one_hot(tick, range(6)),
        one_hot(size, range(3, 6)),
    ]
    return xp.concat(position), [xp.stack(by_rank)]


FEATURES = Features(_GROUPS, _OTHERS, _compute)
