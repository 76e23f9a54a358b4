"""What the browser table needs to know of each game."""

from collections.abc import Mapping
from typing import Any, Protocol

from pigpen.core.errors import pick
from pigpen.envs.match import Match
from pigpen.envs.spec import GameSpec, View
from pigpen.games.options import Rules
from pigpen.play.web import buta, pig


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

    def with_person(self, table: Rules, seat: int) -> Rules: ...

    def view(self, match: Match, seat: int | None) -> View: ...


_PARTS: dict[str, WebPart] = {"buta": buta, "pig": pig}


def web_part(game: GameSpec) -> WebPart:
    return _PARTS[pick("game for the browser", game.name, _PARTS)]
