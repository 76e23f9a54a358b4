"""The rule options of Buta no Shippo."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from pigpen.core.validation import AnyCase, Count
from pigpen.games.options import MAX_LIMIT, Rules

MAX_PLAYERS = 5
PRESETS: dict[str, dict[str, Any]] = {
    "standard": {"match": "suit_or_rank", "hand": False},
    "suit_only": {"match": "suit", "hand": False},
    "hand": {"match": "suit_or_rank", "hand": True},
}
_BY_PRESET = ("match", "hand")


class ButaRules(Rules):
    ENDINGS = frozenset({"max_turns"})

    players: Count = Field(4, ge=2, le=MAX_PLAYERS, description="the number of seats")
    preset: Annotated[Literal["standard", "suit_only", "hand"], AnyCase] = Field(
        "hand", description="sets match and hand together"
    )
    match: Annotated[Literal["suit_or_rank", "suit"], AnyCase] = Field(
        "suit_or_rank", description="the likeness that takes the pile"
    )
    hand: bool = Field(True, description="whether taken cards can be played again")
    jokers: Count = Field(0, description="the jokers in the deck, 0 or 2")
    after_take: Annotated[Literal["next", "again"], AnyCase] = Field(
        "next", description="who moves after a take"
    )
    suits: Count = Field(4, ge=2, le=4, description="the suits in the deck")
    ranks: Count = Field(13, ge=2, le=13, description="the ranks in the deck")
    max_turns: Count = Field(
        2000, ge=1, le=MAX_LIMIT, description="the turn at which a game is truncated"
    )

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, data: Any) -> Any:
        return _with_preset(data) if isinstance(data, Mapping) else data

    @field_validator("jokers")
    @classmethod
    def _none_or_both(cls, jokers: int) -> int:
        if jokers not in (0, 2):
            raise ValueError(f"must be 0 or 2, not {jokers}")
        return jokers

    @model_validator(mode="after")
    def _everybody_gets_a_turn(self) -> Self:
        for what, size in ("the deck size", self.deck_size), ("max_turns", self.max_turns):
            if size < 2 * self.players:
                raise ValueError(
                    f"{what} must be at least {2 * self.players} for {self.players} players, "
                    f"not {size}"
                )
        return self

    @property
    def deck_size(self) -> int:
        return self.suits * self.ranks + self.jokers

    def options(self) -> dict[str, Any]:
        return self.model_dump(exclude={"preset", "max_turns"})

    def changed(self, changes: Mapping[str, Any]) -> Self:
        return super().changed(_with_preset(changes))

    def why_no_decisions(self) -> str | None:
        if self.hand:
            return None
        return "without a hand every turn is a flip, so it holds no decision; use preset 'hand'"

    def write(self, state: np.ndarray) -> None:
        state["players"] = self.players
        state["limit"] = self.max_turns
        state["match_rank"] = self.match == "suit_or_rank"
        state["play_from_hand"] = self.hand
        state["again"] = self.after_take == "again"
        state["jokers"] = self.jokers
        state["suits"] = self.suits
        state["ranks"] = self.ranks


def _with_preset(options: Mapping[str, Any]) -> dict[str, Any]:
    """An explicit option overrides the preset. `None` leaves it to the preset."""
    given = {n: value for n, value in options.items() if value is not None or n not in _BY_PRESET}
    return PRESETS.get(str(given.get("preset")).lower(), {}) | given
