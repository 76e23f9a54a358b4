"""The pieces from which a suite describes a stored result, so that it can be checked."""

from collections.abc import Sequence
from math import isclose
from statistics import fmean
from typing import Annotated, NamedTuple

from pydantic import ConfigDict, Field

from pigpen.arena.report.wording import percent, span
from pigpen.core.errors import InputError
from pigpen.core.validation import Settings
from pigpen.games.options import Rules

Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Size = Annotated[float, Field(ge=0, strict=True)]
Total = Annotated[int, Field(ge=0, le=2**63, strict=True)]


class Pairing(NamedTuple):
    """One matchup, as a suite fixes it."""

    table: Rules
    opponent: str
    seed: int
    games: int


class Stored(Settings):
    """Checks the keys that it names. A later version may add others without a new format."""

    model_config = ConfigDict(extra="ignore")


class StoredMatchup(Stored):
    table: str
    vs: Annotated[list[str], Field(min_length=1)]
    seed: Total
    games: Total
    win_rate: Share


class StoredScore(Stored):
    """The figures of a suite whose score is the mean win rate of its matchups."""

    score: Share
    score_ci: tuple[Share, Share]
    illegal_actions: Total
    truncated: Total
    matchups: list[StoredMatchup]

    def require_matchups(self, expected: Sequence[Pairing]) -> None:
        """Raise `InputError` unless the score is that of these matchups."""
        found = [(one.table, one.vs[0], one.seed, one.games) for one in self.matchups]
        if found != [(one.table.label(), one.opponent, one.seed, one.games) for one in expected]:
            raise InputError("its matchups are not the suite's tables, opponents and deals")
        if not isclose(self.score, fmean(one.win_rate for one in self.matchups), abs_tol=1e-6):
            raise InputError("its score is not the mean win rate of its matchups")

    def score_cells(self) -> dict[str, str]:
        return {
            "Score": f"**{percent(self.score, 1)}**",
            "95% interval": span(self.score_ci, ".1%"),
        }
