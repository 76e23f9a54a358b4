"""How a game describes itself to the shared-weights network.

A game's `features` module has `GROUPS`, `OTHERS` and `features(xp, seen)`. `xp` is the array
library, torch in training, and `seen` holds the observation's fields. It returns the position's
features as `(features, batch)`, and each group's as `(features, members, batch)`. The batch axis
comes last because that makes every operation a long, fast row.

Run folders hold weights for exactly these features, so changing them takes a new `network.kind`.
"""

from collections.abc import Iterable
from typing import NamedTuple


class Group(NamedTuple):
    """Things that the rules treat alike, such as the suits. All are scored by the same weights."""

    # For each member, the actions whose logits its score is added to.
    actions: list[Iterable[int]]
    # Its hidden width as a share of `network.item_width`. At 0 its features are only weighed.
    width: float
