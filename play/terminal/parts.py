"""What the terminal needs to know of a game: its part `terminal`."""

from collections.abc import Sequence
from typing import Any, Protocol

from pigpen.envs.match import Match
from pigpen.envs.registry import registration_of
from pigpen.envs.spec import View
from pigpen.play.terminal.plain import PlainPart
from pigpen.play.terminal.words import Move


class TerminalPart(Protocol):
    """A module or object that shows one game at the terminal, and reads a person's moves.

    A game without one is shown as its text render and a list of the legal moves. In each method,
    `view` is what the person's seat sees, and `table` is the game's own kind of `Rules`.
    """

    @property
    def MOVE_WORDS(self) -> Sequence[str]:
        """The words that `read_move` knows, to suggest after a typo."""

    def help_text(self, table: Any) -> str:
        """The rules in brief, and what to type."""

    def board(self, view: View, table: Any, names: Sequence[str]) -> list[str]:
        """The lines shown before the person moves, and at the end. `names` are the seats'."""

    def has_choice(self, view: View) -> bool:
        """Whether to ask the person. If not, `usual_move` is made for them."""

    def usual_move(self, view: View) -> Move:
        """The move that Enter makes, as a pair of its action and its name."""

    def read_move(self, words: list[str], view: View, table: Any) -> int | None:
        """The move that the typed `words` name, in lower case, or `None` if they name no move.

        Raises:
            InputError: The move is not legal now. The person is shown the message.
        """


def terminal_part(match: Match, seat: int) -> TerminalPart:
    """The part that shows `match` to the person in `seat`."""
    registered = registration_of(match.game).terminal
    part: TerminalPart = PlainPart(match, seat) if registered is None else registered.load()
    return part
