"""What the browser table needs to know of each game."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from pigpen.core.errors import pick
from pigpen.envs.match import Match
from pigpen.envs.spec import GameSpec, View
from pigpen.games.options import Rules
from pigpen.play.web import buta, pig


class History(Protocol):
    """What the page is told of earlier steps, which a game's state does not hold."""

    def add(self, match: Match) -> None:
        """Note the step that `match` has just played."""

    def view(self, match: Match) -> View:
        """`recent`, the last moves, and `stalled`, beside anything of the game's own."""


class WebPart(Protocol):
    """A module for one game."""

    @property
    def OPENING(self) -> Mapping[str, Any]:
        """The rule options that the page opens with."""

    @property
    def PRESETS(self) -> Mapping[str, Mapping[str, Any]]: ...

    @property
    def MOVES(self) -> Mapping[str, tuple[int, int]]:
        """For each kind of move that a person has, the engine's first such move and how many."""

    def with_person(self, table: Rules, seat: int) -> Rules:
        """The table as it is played when a person sits in `seat`."""

    def without_people(self, table: Rules, people: Sequence[int]) -> Rules:
        """The table that was asked for, before `with_person`."""

    def view(self, match: Match, seat: int | None) -> View: ...

    def history(self, match: Match) -> History:
        """The empty history of a game that has just started."""


_PARTS: dict[str, WebPart] = {"buta": buta, "pig": pig}


def web_part(game: GameSpec) -> WebPart:
    return _PARTS[pick("game for the browser", game.name, _PARTS)]
