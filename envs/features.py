"""How a game describes itself to the shared-weights network.

Run folders hold weights for exactly these features, so changing them takes a new `network.kind`.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple


class Group(NamedTuple):
    """Things that the rules treat alike, such as the suits. The same weights score them all.

    Attributes:
        actions: For each member, the actions to whose logits its score is added.
        width: The width of its hidden layer, as a share of `network.item_width`. At 0 there is no
            hidden layer, and the score is a weighted sum of the features.
    """

    actions: list[Iterable[int]]
    width: float


class Features(NamedTuple):
    """What the shared-weights network is given in place of the raw observation.

    Attributes:
        groups: The groups of things that are alike.
        others: The actions that belong to no group. Those listed together share one score.
        compute: Takes an array library, which is torch in training, and the observation's fields.
            It returns the position's features as `(features, batch)`, and a list with each group's
            as `(features, members, batch)`. The batch comes last because that is much quicker.
    """

    groups: Sequence[Group]
    others: Sequence[Iterable[int]]
    compute: Callable[[Any, dict[str, Any]], tuple[Any, list[Any]]]
