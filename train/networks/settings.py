"""The section `[network]` of a recipe."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from pigpen.agents.loader import IMPORT_PATH
from pigpen.core.errors import brief
from pigpen.core.validation import Count, Settings

_BUILT_IN = "mlp", "shared", "gru"


class NetworkSettings(Settings):
    """The section `[network]` of a recipe."""

    kind: str | None = Field(
        None,
        description="`mlp` is a plain network. `shared` scores all suits, ranks and cards with the "
        "same weights, and takes the cards or the suits encoding. `gru` has a state, and needs "
        "`mappo`; with the suits encoding it is `shared` with a GRU for each suit. "
        "`module:attribute` names your own. The default is `shared` with the cards encoding, if "
        "the game has such a network, and otherwise `mlp`.",
    )
    options: dict[str, Any] | None = Field(
        None, description="The keyword arguments of your own network."
    )
    width: Count = Field(64, ge=1, le=4096, description="The width of the hidden layers.")
    item_width: Count = Field(
        32, ge=1, le=1024, description="The width of the layers that encode each suit or rank."
    )
    depth: Count = Field(
        2,
        ge=1,
        le=16,
        description="The number of hidden layers. With the suits encoding, `shared` and `gru` have "
        "a fixed depth.",
    )
    item_depth: Count = Field(
        1,
        ge=1,
        le=16,
        description="The number of layers that encode each suit or rank, with the cards encoding.",
    )
    state_width: Count = Field(32, ge=1, le=4096, description="The size of a GRU's state.")

    @field_validator("kind")
    @classmethod
    def _built_in_or_named(cls, kind: str | None) -> str | None:
        if kind is None or IMPORT_PATH.fullmatch(kind):
            return kind
        if kind.lower() not in _BUILT_IN:
            choices = ", ".join(_BUILT_IN)
            raise ValueError(f"must be {choices} or module:attribute, not {brief(kind)}")
        return kind.lower()

    @model_validator(mode="after")
    def _options_are_read(self) -> Self:
        if self.options and self.kind in (None, *_BUILT_IN):
            raise ValueError("options are only for a kind that is module:attribute")
        return self
