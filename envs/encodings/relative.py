"""The relative encoding: a game's interchangeable labels in a canonical order.

A vector is the cards observation of the relabelled game, followed by tallies of it.
"""

from typing import Any, ClassVar

import numpy as np

from pigpen.envs.encodings.interface import Array, Turns
from pigpen.envs.encodings.scaled import Scaled, constant
from pigpen.envs.layout import RECENT, Field, Layout


class Relative(Scaled):
    name = "relative"
    TALLIES: ClassVar[Layout]
    # The fields that are indexed as the actions are, and so move with them.
    RELABELLED: ClassVar[tuple[str, ...]]

    @classmethod
    def why_no(cls, memory: str) -> str | None:
        if memory != RECENT:
            return None
        return (
            "memory 'recent' does not go with the relative encoding, which renames the cards from "
            "turn to turn, so that they cannot be remembered; use encoding 'suits' or 'cards'"
        )

    def fields(self) -> list[Field]:
        return self.game.layout.fields(self.memory) + self.TALLIES.fields(self.memory)

    def to_cards(self, observations: Array, masks: Array) -> Turns:
        """The relabelled games, whose real actions are the relative ones."""
        numbers = self.unscaled(observations)[:, : self.game.layout.sizes[self.memory]]
        return Turns(numbers.astype(np.int8), masks, self.blank_real_actions(len(masks)))

    def relabelled(self, xp: Any, observations: Any, real_actions: Any) -> Any:
        """Observations of the cards encoding, with their fields moved as the actions are."""
        # A column that stays takes the fallback's place in `real_actions`, which never changes.
        action = np.full(self.game.layout.sizes[self.memory], self.fallback)
        for field in self.game.layout.describe(self.memory):
            if field["name"] in self.RELABELLED:
                action[field["start"] :][: field["size"]] = range(field["size"])
        starts = constant(xp, np.arange(len(action)) - action, observations, np.int64)
        columns = starts + real_actions[:, constant(xp, action, observations, np.int64)]
        if xp is np:
            return np.take_along_axis(observations, columns, axis=1)
        return observations.gather(1, columns)
