"""How a game describes itself to the shared-weights network.

Run folders hold weights for exactly these features, so changing them takes a new `network.kind`.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple


class Group(NamedTuple):
    """Things that the rules treat alike, such as the suits. All are scored by the same weights."""

    # For each member, the actions whose logits its score is added to.
    actions: list[Iterable[int]]
    # Its hidden width as a share of `network.item_width`. At 0 its features are only weighed.
    width: float


class Features(NamedTuple):
    groups: Sequence[Group]
    # The actions that belong to no group. Those listed together share one score.
    others: Sequence[Iterable[int]]
    # From an array library, which is torch in training, and the observation's fields. It returns
    # the position's features as `(features, batch)`, and each group's as `(features, members,
    # batch)`. The batch axis comes last because that makes every operation a long, fast row.
    compute: Callable[[Any, dict[str, Any]], tuple[Any, list[Any]]]
