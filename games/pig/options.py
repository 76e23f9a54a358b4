"""The rule options of Pig."""

import unicodedata
from numbers import Real
from typing import Annotated, Any, Literal, Self

import numpy as np
import regex
from pydantic import Field, ValidationInfo, field_validator, model_validator

from pigpen.core.errors import brief
from pigpen.core.text import graphemes
from pigpen.core.validation import AnyCase, Count
from pigpen.games.options import MAX_LIMIT, Rules

MAX_PLAYERS = 13
MAX_LETTERS = 12
PER_SEAT = ("notice_looking", "notice_busy", "speed")
# Letters with their accents and joiners. One letter on the page may take several code points.
_WORD = regex.compile(r"(\p{L}[\p{L}\p{M}\p{Join_Control}]{0,199})?")

Chance = float | tuple[float, ...]


class PigRules(Rules):
    """The rule options of Pig."""

    ENDINGS = frozenset({"time_up", "episode", "max_cycles", "people_win_ties"})

    players: Count = Field(
        4,
        ge=3,
        le=MAX_PLAYERS,
        description="The number of seats. The deck has one rank for each player who is still in.",
    )
    word: str = Field(
        "",
        description=(
            "The word that a player's losses spell, such as PIG. Each loss earns a letter, and a "
            "loss after the word is complete puts the player out. Without a word, the first loss "
            f"does. It has up to {MAX_LETTERS} letters in any script, counted as grapheme clusters."
        ),
    )
    pace: Annotated[Literal["together", "free"], AnyCase] = Field(
        "together",
        description=(
            "How the cards move. With `together`, every seat that has not touched passes a card "
            "and picks one up in every tick. With `free`, passing and drawing are separate moves, "
            "and one card can wait between two neighbours."
        ),
    )
    notice_looking: Chance = Field(
        0.5,
        description=(
            "The chance of noticing one touched nose in a tick that is spent looking. "
            "Give one number from 0 to 1, or a list with one for each seat."
        ),
    )
    notice_busy: Chance = Field(
        0.25,
        description=(
            "The chance of noticing one touched nose in a tick that is not spent looking. "
            "Give one number from 0 to 1, or a list with one for each seat."
        ),
    )
    speed: Chance = Field(
        0.7,
        description=(
            "At free pace, the chance that a seat's hands are ready to pass or draw in a tick. "
            "Give one number above 0 and at most 1, or a list with one for each seat."
        ),
    )
    time_up: Annotated[Literal["void", "smallest_sets"], AnyCase] = Field(
        "smallest_sets",
        description=(
            "Who loses a deal in which nobody has touched after 200 ticks. With `smallest_sets`, "
            "each seat scores the size of its largest set in every tick, and the lowest total "
            "loses. With `void` nobody loses, which rewards stalling with a bad hand."
        ),
    )
    episode: Annotated[Literal["match", "deal"], AnyCase] = Field(
        "match",
        description=(
            "How much is played as one game. A `match` goes on until two players are left, who "
            "both win. With `deal` the game is one deal, which all but its loser win. Learners do "
            "better with single deals."
        ),
    )
    max_cycles: Count = Field(
        10_000,
        ge=1,
        le=MAX_LIMIT,
        description=(
            "The tick at which a match is truncated. Statistics then share the two wins among the "
            "seats that are still in. Ticks during which a person is still in do not count."
        ),
    )
    # Whether a person who is among the last to touch, in one tick with a CPU, is spared. Only
    # stored replays turn it off, so it has no description and no flag.
    people_win_ties: bool = Field(True, exclude_if=bool)

    @field_validator("word")
    @classmethod
    def _letters_only(cls, word: str) -> str:
        if not _WORD.fullmatch(word) or len(graphemes(word)) > MAX_LETTERS:
            raise ValueError(f"must be empty or up to {MAX_LETTERS} letters, not {brief(word)}")
        return unicodedata.normalize("NFC", word)

    @field_validator(*PER_SEAT, mode="before")
    @classmethod
    def _probabilities(cls, given: Any, info: ValidationInfo) -> Chance:
        per_seat = isinstance(given, list | tuple)
        values = list(given) if per_seat else [given]
        for value in values:
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            if not (is_number and 0 <= value <= 1):
                raise ValueError(f"must be a probability from 0 to 1, not {brief(value)}")
            if value == 0 and info.field_name == "speed":
                raise ValueError("must be above 0 and at most 1: at 0 the cards would never move")
        return tuple(map(float, values)) if per_seat else float(given)

    @model_validator(mode="after")
    def _one_for_each_seat(self) -> Self:
        for name in PER_SEAT:
            given = getattr(self, name)
            if isinstance(given, tuple) and len(given) != self.players:
                raise ValueError(
                    f"{name} takes one number, or one for each of the {self.players} seats, "
                    f"not {len(given)}"
                )
        return self

    @property
    def fair_share(self) -> float:
        winners = self.players - 1 if self.episode == "deal" else 2
        return winners / self.players

    def as_agents_see_it(self) -> dict[str, Any]:
        # Only the word's length affects play.
        return super().as_agents_see_it() | {"word": len(graphemes(self.word))}

    def options(self) -> dict[str, Any]:
        # A stored file names its environment's version, which implies the default endings.
        fields = type(self).model_fields
        implied = {name for name in self.ENDINGS if getattr(self, name) == fields[name].default}
        return self.model_dump(mode="json", exclude={"max_cycles", *implied})

    def write(self, state: np.ndarray) -> None:
        state["players"] = self.players
        state["limit"] = self.max_cycles
        state["letters"] = len(graphemes(self.word))
        state["free_pace"] = self.pace == "free"
        state["scores_sets"] = self.time_up == "smallest_sets"
        state["one_deal"] = self.episode == "deal"
        state["people_win_ties"] = self.people_win_ties
        for index, name in enumerate(PER_SEAT):
            chances = np.asarray(getattr(self, name))
            state[name][:, : self.players] = chances
            # The field holds whole numbers, so adding a half rounds to the nearest percent.
            state["percents"][:, : self.players, index] = 100 * chances + 0.5
