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
    """The rule options of Buta no Shippo."""

    ENDINGS = frozenset({"max_turns"})

    players: Count = Field(
        4,
        ge=2,
        le=MAX_PLAYERS,
        description="The number of seats. The deck must hold at least two cards for each.",
    )
    preset: Annotated[Literal["standard", "suit_only", "hand"], AnyCase] = Field(
        "hand",
        description="Sets match and hand together. With `standard` there are no hands, and with "
        "`suit_only` there are no hands and only suits match. With `hand` there are hands, and "
        "suits and ranks match. An option that you give explicitly overrides the preset.",
    )
    match: Annotated[Literal["suit_or_rank", "suit"], AnyCase] = Field(
        "suit_or_rank",
        description="What a card must share with the top card to take the pile.",
    )
    hand: bool = Field(
        True,
        description="Whether taken cards can be played again. They then form a private hand, and "
        "may be played even where they match. Without hands they are only counted, so every turn "
        "is a flip and there is nothing to decide.",
    )
    jokers: Count = Field(
        0,
        description="The number of jokers in the deck, 0 or 2. A joker sends all its player's "
        "cards back to the pile and lies on top of them. The next card is then safe.",
    )
    after_take: Annotated[Literal["next", "again"], AnyCase] = Field(
        "next",
        description="Who moves after a pile is taken. With `again` it is the seat that took it.",
    )
    suits: Count = Field(
        4,
        ge=2,
        le=4,
        description="The number of suits in the deck. A small deck, which can be solved exactly, "
        "keeps the first of spades, hearts, diamonds and clubs. The cards keep their ids.",
    )
    ranks: Count = Field(
        13,
        ge=2,
        le=13,
        description="The number of ranks in the deck. A small deck keeps the first of ace, king, "
        "queen and so on. The cards keep their ids.",
    )
    max_turns: Count = Field(
        2000,
        ge=1,
        le=MAX_LIMIT,
        description="The turn at which a game is truncated. It must be at least twice `players`. "
        "A game in which a person plays has no limit.",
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
        sizes = {"the deck size": self.deck_size, "max_turns": self.max_turns}
        for what, size in sizes.items():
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


class HouseRules(ButaRules):
    """The base of the rule options of a variant of Buta no Shippo. See `buta_variant`.

    Each option that a subclass adds is a `bool`, or an `int` whose `ge` and `le` lie from 0 to 127.
    The variant's kernels read it from the state by its name, and every seat observes it.
    """

    @classmethod
    def house_options(cls) -> list[str]:
        """The names of the options that Buta no Shippo itself does not have."""
        return [name for name in cls.model_fields if name not in ButaRules.model_fields]

    def write(self, state: np.ndarray) -> None:
        super().write(state)
        for index, name in enumerate(self.house_options()):
            state[name] = state["house_options"][:, index] = getattr(self, name)


def _with_preset(options: Mapping[str, Any]) -> dict[str, Any]:
    """An explicit option overrides the preset. `None` leaves it to the preset."""
    given = {
        name: value
        for name, value in options.items()
        if value is not None or name not in _BY_PRESET
    }
    return PRESETS.get(str(given.get("preset")).lower(), {}) | given
