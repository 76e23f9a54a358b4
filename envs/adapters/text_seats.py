"""What the environments with the encoding "text" share."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pigpen.core.errors import InputError, brief
from pigpen.core.jit import State
from pigpen.envs.config import Config
from pigpen.envs.encodings import TEXT
from pigpen.envs.text.conversation import Narrator
from pigpen.envs.text.naming import own_names
from pigpen.envs.text.parts import text_part
from pigpen.envs.text.spaces import Prompt
from pigpen.envs.text.turn import Turn
from pigpen.games.options import Rules
from pigpen.games.state import RUNNING


def asks_for_text(options: Mapping[str, Any]) -> bool:
    encoding = options.get("encoding")
    return isinstance(encoding, str) and encoding.lower() == TEXT


def text_as_cards(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options with "cards" in place of "text", which is that encoding put into words."""
    return {**options, "encoding": "cards"} if asks_for_text(options) else dict(options)


class Answer(NamedTuple):
    """A reply that has been read."""

    seat: int
    turn: Turn
    action: int  # the fallback, if the reply is illegal
    illegal: bool


class TextSeats:
    """The seats of one game. Each method takes that game's record as it is now."""

    def __init__(self, config: Config, table: Rules) -> None:
        self._config = config
        self._narrators = [Narrator(table) for _ in range(table.players)]
        text_part(config.game)  # This refuses a game that has no text.

    def turn(self, state: State, seat: int) -> Turn:
        return Turn.of(self._config.game, state, seat, self._config.memory)

    def prompt(self, state: State, seat: int) -> Prompt:
        """The seat's observation."""
        turn = self.turn(state, seat)
        lines = [self._narrators[seat].prompt(turn)]
        if state["status"] != RUNNING:
            lines.append(" ".join(["The game is over.", *self._result(state, seat)]))
        elif not turn.actions:
            lines.append("You have no move now.")
        return Prompt("\n".join(lines))

    def read(self, state: State, seat: int, reply: object) -> Answer:
        """Read a reply, and change nothing. `None` counts as a reply without any text."""
        if reply is not None and not isinstance(reply, str):
            raise InputError(f"with encoding='text' an action must be a string, not {brief(reply)}")
        turn = self.turn(state, seat)
        action = turn.read(reply)
        if action is not None:
            return Answer(seat, turn, action, illegal=False)
        # With `keep_seats` a seat that is out is still asked, and may say anything.
        illegal = bool(turn.actions)
        if illegal and self._config.strict:
            raise InputError(
                f"the reply {brief(reply)} of player_{seat} does not name one legal move; "
                f"the legal moves are {', '.join(turn.legal_moves)}"
            )
        return Answer(seat, turn, self._config.game.fallback, illegal)

    def note_played(self, answer: Answer) -> None:
        self._narrators[answer.seat].note_answer(answer.turn, was_readable=not answer.illegal)

    def _result(self, state: State, seat: int) -> list[str]:
        game, players = self._config.game, len(self._narrators)
        from_own_seat = own_names(players)
        names = [from_own_seat[(other - seat) % players] for other in range(players)]
        return text_part(game).result(game.view(state, seat), names)
