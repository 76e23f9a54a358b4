"""The relative encoding: a game's interchangeable labels in a canonical order.

A label is a suit or a rank. An observation is the cards observation of the relabelled game,
followed by *tallies*: counts and flags that a network would otherwise have to work out.
"""

from typing import Any, ClassVar

import numpy as np

from pigpen.envs.encodings.interface import Array, Turns
from pigpen.envs.encodings.scaled import Scaled, constant
from pigpen.envs.layout import RECENT, Field, Layout


class Relative(Scaled):
    """The base of each game's relative encoding.

    Attributes:
        TALLIES: The fields that follow those of the cards encoding.
        RELABELLED: The fields that are indexed as the actions are, and so move with them.
    """

    name = "relative"
    TALLIES: ClassVar[Layout]
    RELABELLED: ClassVar[tuple[str, ...]]

    @classmethod
    def why_not_memory(cls, memory: str) -> str | None:
        if memory != RECENT:
            return None
        return (
            "memory 'recent' does not go with the relative encoding, which renames the cards from "
            "turn to turn, so that they cannot be remembered; use encoding 'suits' or 'cards'"
        )

    def fields(self) -> list[Field]:
        return self.game.layout.fields(self.memory) + self.TALLIES.fields(self.memory)

    def to_cards(self, observations: Array, masks: Array) -> Turns:
        """The relabelled games, in which each relative action is the real one."""
        cards_size = self.game.layout.sizes[self.memory]
        numbers = self.unscaled(observations)[:, :cards_size]
        return Turns(numbers.astype(np.int8), masks, self.initial_real_actions(len(masks)))

    def relabelled(self, xp: Any, observations: Any, real_actions: Any) -> Any:
        """Observations of the cards encoding, with their fields moved as the actions are."""
        # Column `i` of a relabelled field is about action `i`, and is read from the column about
        # that action's real one. All other columns are given the fallback, whose real action is
        # itself, so that one gather moves the former and leaves the latter where they are.
        layout = self.game.layout
        action_of_column = np.full(layout.sizes[self.memory], self.fallback)
        for field in layout.fields(self.memory):
            if field.name in self.RELABELLED:
                start = getattr(layout.starts, field.name)
                action_of_column[start : start + field.size] = range(field.size)
        starts = np.arange(len(action_of_column)) - action_of_column
        real_of_column = real_actions[:, constant(xp, action_of_column, observations, np.int64)]
        sources = constant(xp, starts, observations, np.int64) + real_of_column
        if xp is np:
            return np.take_along_axis(observations, sources, axis=1)
        return observations.gather(1, sources)
