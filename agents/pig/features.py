"""What the shared-weights network sees of Pig.

No feature names a rank or a seat, so one network can sit at any table. `xp` is the array library,
torch in training. Run folders hold weights for exactly these features.
"""

from typing import Any

import numpy as np

# The first actions each pass an item, which the field "hand" lists.
ITEMS = 13

_FLAGS = ("noticed", "touched", "can_pass", "can_draw", "free_pace")
_PERCENTS = ("notice_looking", "notice_busy", "speed")


def features(xp: Any, seen: dict[str, Any], rows: Any, ranks: Any) -> tuple[Any, Any]:
    """Numbers for each position, and for each of `ranks` in the position that `rows` names."""

    def one_hot(column: Any, values: range) -> Any:
        return (column == xp.asarray(np.array(values), device=rows.device)) * 1.0

    hand, tick = seen["hand"], seen["tick"][:, None]
    size = seen["ranks_in_play"].sum(axis=1, keepdims=True)
    best = xp.amax(hand, axis=1, keepdims=True)
    context = [
        xp.stack(
            [seen[name] for name in _FLAGS] + [seen[name] / 100 for name in _PERCENTS], axis=1
        ),
        one_hot(best, range(1, 5)),
        one_hot((hand * hand).sum(axis=1, keepdims=True), range(8, 9)),  # two pairs
        one_hot(tick, range(6)),
        xp.log1p(tick) / 2,
        xp.clip(tick / size / 4, 0, 2),
        one_hot(size, range(3, 6)),
        size / 8,
        4 / size,
    ]
    held = hand[rows, ranks][:, None]
    items = [one_hot(held, range(1, 5)), (held == best[rows]) * 1.0]
    items.append(seen["received"][rows, ranks][:, None])
    if "times_received" in seen:
        received, passed, ago = seen["times_received"], seen["times_passed"], seen["arrived_ago"]
        lengths = [seen["deals"], seen["mean_deal_ticks"], seen["last_deal_ticks"]]
        moved = received.sum(axis=1)
        # Once seats have touched, the same few ranks come round again and again.
        repeats = [xp.amax(received, axis=1), moved - xp.clip(received, 0, 1).sum(axis=1), moved]
        context.append(xp.log1p(xp.stack(lengths + repeats, axis=1)) / 2)
        context.append((seen["first_touches"][:, 0] / xp.clip(seen["deals"], 1, None))[:, None])
        history = [received[rows, ranks], passed[rows, ranks], ago[rows, ranks]]
        waited = xp.where(history[2] > 0, history[2], seen["tick"][rows] + 1)
        items.append(xp.log1p(xp.stack([*history, waited], axis=1)))
    return xp.concat(context, axis=1), xp.concat(items, axis=1)
