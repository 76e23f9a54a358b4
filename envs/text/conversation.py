"""What one seat is told over a whole game."""

from pigpen.envs.text.turn import Turn
from pigpen.games.options import Rules

Message = dict[str, str]  # It has a `role`, which is "user" or "assistant", and a `content`.


class Narrator:
    """Tells one seat its turns: the rules with the first, and with each whatever it has missed."""

    def __init__(self, table: Rules | None = None) -> None:
        self._table = table
        self._knows_rules = False
        self._untold: list[str] = []

    def prompt(self, turn: Turn) -> str:
        """What the seat is told in `turn`. Asking changes nothing."""
        introduction = [] if self._knows_rules else [turn.introduction(self._table)]
        return "\n\n".join([*introduction, *self._untold, turn.text()])

    def skip(self, turn: Turn) -> None:
        """Keep a turn in which the seat was not asked, to tell with the next prompt."""
        self._untold.append(turn.recap())

    def note_answer(self, turn: Turn, was_readable: bool) -> None:
        """Note that the seat has read its prompt, and has answered."""
        self._knows_rules = True
        self._untold = []
        if not was_readable:
            self._untold.append(
                f"Your reply did not name one legal move, so {turn.fallback_name} was played."
            )


class Conversation(Narrator):
    """A narrator that keeps its prompts and their replies, as the messages of a chat."""

    def __init__(self, table: Rules | None = None) -> None:
        super().__init__(table)
        self._messages: list[Message] = []

    def messages(self, turn: Turn) -> list[Message]:
        """A copy of the chat so far, and then the prompt for `turn`. Asking changes nothing."""
        return [*map(dict, self._messages), {"role": "user", "content": self.prompt(turn)}]

    def answer(self, turn: Turn, reply: str | None) -> int | None:
        """Add the prompt and its reply. The result is the action, or `None` if it is unreadable."""
        # Some providers refuse a chat that has a blank message.
        content = reply if reply and not reply.isspace() else "(no reply)"
        self._messages.append({"role": "user", "content": self.prompt(turn)})
        self._messages.append({"role": "assistant", "content": content})
        action = turn.read(reply)
        self.note_answer(turn, was_readable=action is not None)
        return action
