"""The section `[evaluation]` of a recipe."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from pigpen.arena.exploitability import refuse_inexact_table
from pigpen.core.errors import InputError
from pigpen.core.validation import Count, Settings
from pigpen.envs.config import Config
from pigpen.envs.layout import RECENT
from pigpen.train.algos.regret import regret_part

MAX_OPPONENTS = 64

# A list of agents' names, for which a single name may stand.
Names = Annotated[
    list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class EvaluationSettings(Settings):
    """The section `[evaluation]` of a recipe."""

    opponents: Names = Field(
        [],
        max_length=MAX_OPPONENTS,
        description="The agents to play. Each is met on its own, and holds all other seats. By "
        "default they are those of the training, or with `regret` only the opponent that it needs.",
    )
    regret: bool = Field(
        False,
        description="Also add up the win rate that the network's moves give away. In Buta no "
        "Shippo that is in a game against `perfect`, at a table that the solver takes; to use a "
        "kept solution, put `perfect:keep=FOLDER` among the `opponents`. In Pig it is how much "
        "more often the first deal is lost than by the plan against the first simple CPU among the "
        "`opponents`, by default `greedy`; that needs 3 or 4 players who pass together.",
    )
    exploitability: bool = Field(
        False,
        description="Also work out what the exact best response to the network gains, as "
        "`pigpen.exploitability` does. That needs a small deck, and a network with neither a state "
        "nor memory `recent`. It takes no notice of `max_turns`.",
    )
    table: dict[str, Any] = Field(
        {}, description="Changes to the recipe's first table, as in `{ players = 4 }`."
    )
    points: Count | None = Field(
        None,
        ge=1,
        le=10_000,
        description="The number of evaluations after the one at step 0. By default there is one "
        "for each 500,000 `steps`, from 1 to 20.",
    )
    games: Count | None = Field(
        None,
        ge=2,
        le=1_000_000,
        description="The games against each opponent at each point. By default there are 100 for "
        "each 100,000 steps between two points, from 100 to 10,000.",
    )

    def check(self, config: Config) -> None:
        """Refuse what cannot be measured in the environment of the evaluation."""
        if reason := config.table.why_no_decisions():
            raise InputError(f"evaluation.table: there is nothing to measure: {reason}")
        if self.regret and (reason := regret_part(config.game).why_not(config.table)):
            raise InputError(f"evaluation.regret: {reason}")
        if not self.exploitability:
            return
        try:
            refuse_inexact_table(config.game, config.table)
        except InputError as error:
            raise InputError(f"evaluation.exploitability: {error}") from None
        if config.memory == RECENT:
            raise InputError(
                "evaluation.exploitability needs a network that plays by the position alone, "
                f"so its memory cannot be {RECENT!r}"
            )
