"""The terminal's display for a game that has no `terminal` part of its own."""

import textwrap
from collections.abc import Sequence

from pigpen.core.errors import InputError
from pigpen.envs.adapters.pettingzoo_base import agent_names
from pigpen.envs.match import Match
from pigpen.envs.spec import View
from pigpen.games.options import Rules
from pigpen.play.terminal.screen import WIDTH
from pigpen.play.terminal.words import Move, read_number, split


class PlainPart:
    """A `TerminalPart` that shows the game's text render and lists the legal moves.

    A view does not say which moves are legal, so this looks at `match` for the person in `seat`.
    """

    def __init__(self, match: Match, seat: int) -> None:
        self._match, self._seat = match, seat
        self._actions = match.game.actions
        self._action_words = [split(name) for name in self._actions]
        self.MOVE_WORDS = [words[0] for words in self._action_words if words]
        # Where a move is called "2", a number in the list could be taken for another move's name.
        self._numbered = all(read_number(words) is None for words in self._action_words)

    def help_text(self, table: Rules) -> str:
        how = "its name or its number" if self._numbered else "its name"
        return (
            f"You are player_{self._seat}. To make a move, type {how}.\n\n"
            "  Enter         make the move that the prompt names"
        )

    def board(self, view: View, table: Rules, names: Sequence[str]) -> list[str]:
        renderer = self._match.game.renderer()
        # A render may end with the last events, which the person has just been told.
        events = renderer.describe_events(view, table, agent_names(table.players))
        lines = [line for line in renderer.text(view, table).splitlines() if line not in events]
        if self._match.over:
            return [*lines, self._result(names)]
        moves = ", ".join(map(self._label, self._legal_actions()))
        return lines + textwrap.wrap(f"Moves: {moves}", WIDTH, subsequent_indent="  ")

    def has_choice(self, view: View) -> bool:
        return True

    def usual_move(self, view: View) -> Move:
        legal, fallback = self._legal_actions(), self._match.game.fallback
        action = fallback if fallback in legal else legal[0]
        return Move(action, self._actions[action])

    def read_move(self, words: list[str], view: View, table: Rules) -> int | None:
        number = read_number(words) if self._numbered else None
        if number is not None and 1 <= number <= len(self._actions):
            action = number - 1
        elif words in self._action_words:
            action = self._action_words.index(words)
        else:
            return None
        if action not in self._legal_actions():
            raise InputError(f"The rules do not allow '{self._actions[action]}' now.")
        return action

    def _legal_actions(self) -> list[int]:
        actions = range(len(self._actions))
        return [action for action in actions if self._match.allowed(self._seat, action)]

    def _label(self, action: int) -> str:
        name = self._actions[action]
        return f"[{action + 1}] {name}" if self._numbered else name

    def _result(self, names: Sequence[str]) -> str:
        if self._match.truncated:
            return "The game reached its limit of turns."
        shares = zip(names, self._match.win_shares(), strict=True)
        winners = [name for name, share in shares if share > 0]
        return f"{' and '.join(winners) or 'Nobody'} won."
