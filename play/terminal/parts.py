"""What the terminal table needs to know of each game."""

from collections.abc import Sequence
from typing import Any, Protocol

from pigpen.core.errors import pick
from pigpen.envs.spec import GameSpec, View
from pigpen.play.terminal import buta, pig


class TerminalPart(Protocol):
    """A module for one game. `table` is that game's own kind of `Rules`."""

    @property
    def MOVE_WORDS(self) -> Sequence[str]:
        """The words that `read_move` knows, to suggest after a typo."""

    def help_text(self, table: Any) -> str:
        """The rules in brief, and what to type."""

    def board(self, view: View, table: Any, names: Sequence[str]) -> list[str]:
        """The lines shown before the person moves."""

    def has_choice(self, view: View) -> bool:
        """Whether the person has anything to decide in this step."""

    def usual_move(self, view: View) -> tuple[int, str]:
        """The move that Enter makes, and its name."""

    def read_move(self, words: list[str], view: View, table: Any) -> int | None:
        """The move typed, or `None` if it is no move. An illegal one raises `InputError`."""


_PARTS: dict[str, TerminalPart] = {"buta": buta, "pig": pig}


def terminal_part(game: GameSpec) -> TerminalPart:
    return _PARTS[pick("game for the terminal", game.name, _PARTS)]
