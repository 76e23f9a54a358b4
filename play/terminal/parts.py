"""What the terminal table needs to know of each game."""

from collections.abc import Sequence
from typing import Any, Protocol

from pigpen.core.errors import pick
from pigpen.envs.spec import GameSpec, View
from pigpen.play.terminal import buta, pig


class TerminalPart(Protocol):
    """A module for one game. `table` is that game's own kind of `Rules`."""

    @property
    def MOVE_WORDS(self) -> Sequence[str]: ...

    def help_text(self, table: Any) -> str: ...

    def board(self, view: View, table: Any, names: Sequence[str]) -> list[str]: ...

    def has_choice(self, view: View) -> bool: ...

    def usual_move(self, view: View) -> tuple[int, str]:
        """The move that Enter makes, and its name."""

    def read_move(self, words: list[str], view: View, table: Any) -> int | None: ...


_PARTS: dict[str, TerminalPart] = {"buta": buta, "pig": pig}


def terminal_part(game: GameSpec) -> TerminalPart:
    return _PARTS[pick("game for the terminal", game.name, _PARTS)]
