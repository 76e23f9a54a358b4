"""The section `[td]` of a recipe."""

from typing import Annotated, TypeAlias, TypeVar

from pydantic import BeforeValidator, Field

from pigpen.core.validation import Count, Settings

Value = TypeVar("Value")
# One value for every table, or one each for two, three, four and five players.
ByPlayers: TypeAlias = Annotated[
    list[Value],
    Field(min_length=4, max_length=4),
    BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given] * 4),
]
# A deck is its suits and its ranks.
Deck: TypeAlias = tuple[Annotated[Count, Field(ge=2, le=4)], Annotated[Count, Field(ge=2, le=13)]]
_EXPORT_ONLY = " It acts only on the exported CPU."
_OR_A_LIST = " It may be a list, with a value each for two, three, four and five players."


class TdSettings(Settings):
    """The section `[td]` of a recipe."""

    n_envs: Count = Field(
        2048,
        ge=1,
        le=1_000_000,
        description="The games played at once, at least one a table. Workers share them out.",
    )
    n_steps: Count = Field(
        8,
        ge=1,
        le=100_000,
        description="The turns of each game between two updates. A minibatch is one turn of all "
        "the games that a network plays.",
    )
    widths: list[Annotated[Count, Field(ge=1, le=4096)]] = Field(
        [128, 96, 64],
        min_length=1,
        max_length=16,
        description="The widths of the hidden layers. In training, a width costs as much as the "
        "next multiple of 64.",
    )
    learning_rate: float = Field(
        3e-3,
        gt=0,
        le=1,
        description="The learning rate of Muon, which trains the hidden layers, and of Adam, which "
        "trains the rest. It holds for a quarter of the run, and then falls to 0.",
    )
    gamma: float = Field(
        0.999, ge=0, le=1, description="The discount, which pulls a value towards a draw."
    )
    td_lambda: float = Field(0.9, ge=0, le=1, description="The λ of the returns.")
    exploration: float = Field(
        0.4,
        ge=0,
        le=1,
        description="The largest share of random moves, which is divided by the number of "
        "opponents. Each game draws its own share: a third of that on average, and a quarter as "
        "much against `safe`.",
    )
    late_starts: float = Field(
        0.5,
        ge=0,
        le=1,
        description="The share of the games of self-play that begin in the second half of the "
        "tail, after moves of `safe` mixed with random ones. This spends the samples where games "
        "are decided.",
    )
    scattered_starts: ByPlayers[Annotated[float, Field(ge=0, le=1)]] = Field(
        [0.0] * 4,
        description="The share of the steps that go to short games from made-up positions, with up "
        "to half the tail left and lopsided hands. A long run then judges rare endgames far "
        "better. `late_starts`, `safe_games` and the log concern only the other games."
        + _OR_A_LIST,
    )
    small_decks: list[Deck] | None = Field(
        None,
        max_length=100,
        description="Further decks, each as `[suits, ranks]`. Then 15% of the games are played "
        "with these, at the recipe's tables. One that is listed twice gets twice the games.",
    )
    safe_games: float = Field(
        0.2, ge=0, le=1, description="The share of games in which `safe` holds all seats but one."
    )
    safe_weight: ByPlayers[Annotated[float, Field(ge=0, le=10)]] = Field(
        [0.25] * 4,
        description="The weight of the value against `safe` in a move's score. More beats `safe` "
        "more often, but gives more to strong players and stalls more." + _EXPORT_ONLY + _OR_A_LIST,
    )
    flip_slack: ByPlayers[Annotated[float, Field(ge=0, le=1)]] = Field(
        [0.0] * 4,
        description="A flip is preferred when its score is at most this far below the best move's. "
        "That ends most waiting at next to no cost, so `flip_odds` can be far lower."
        + _EXPORT_ONLY
        + _OR_A_LIST,
    )
    flip_odds: ByPlayers[Annotated[float, Field(gt=0, le=1)]] = Field(
        [0.025] * 4,
        description="The least odds, against the best move, of a flip that scores as well. More "
        "stalls less, and gives more to an opponent who waits. With jokers or "
        '`after_take="again"` it counts 2.5 times.' + _EXPORT_ONLY + _OR_A_LIST,
    )
    flip_temperature: ByPlayers[Annotated[float, Field(ge=0.0005, le=1)]] = Field(
        [0.08] * 4,
        description="Those odds fall by a factor of e when the flip's score is lower by this, "
        "divided by the number of opponents. More stalls less. It counts 2.5 times where "
        "`flip_odds` does." + _EXPORT_ONLY + _OR_A_LIST,
    )
    temperature: float = Field(
        0.0005,
        ge=0.0005,
        le=1,
        description="The temperature of the softmax over the moves' scores. Less than the default "
        "would magnify rounding errors past the export's check." + _EXPORT_ONLY,
    )
