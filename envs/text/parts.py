"""What the encoding "text" needs to know of a game: its part `text`."""

from collections.abc import Sequence
from typing import Any, Protocol

from pigpen.envs.registry import registration_of, required_part
from pigpen.envs.spec import GameSpec, View

Fields = dict[str, Any]


class TextPart(Protocol):
    """A module or object that tells one game to a language model, and reads its moves.

    In each method, `fields` is the seat's observation in the encoding "cards", as `pigpen.decode`
    splits it. A part is given nothing else during play, so its text cannot show more than that
    memory level does. The text must be printable ASCII.
    """

    def rules(self, fields: Fields) -> str:
        """The rules of the table, as far as an observation shows them."""

    def endings(self, table: Any) -> str:
        """The rules on when play ends. `table` is the game's `Rules`, or `None` if unknown."""

    def position(self, fields: Fields) -> list[str]:
        """Lines for the fields of the memory levels "table" and "recent"."""

    def remembered(self, fields: Fields) -> list[str]:
        """Lines for the other fields, which sum up the game so far."""

    def result(self, view: View, names: Sequence[str]) -> list[str]:
        """Sentences that say how the game has ended. `names` has a name for each seat."""

    def move_name(self, action: int) -> str:
        """What the list of legal moves calls an action."""

    def read_action(self, words: list[str], fields: Fields) -> int | None:
        """The action that the lower-case `words` name, or `None` if they name none.

        Raises:
            InputError: They name a move that is not legal now.
        """


def text_part(game: GameSpec) -> TextPart:
    refusal = f"{game.title} cannot be played in text: {game.id} has no part 'text'"
    part: TextPart = required_part(registration_of(game).text, refusal)
    return part
