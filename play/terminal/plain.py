"""The terminal's display for a game that has no `terminal` part of its own."""

from collections.abc import Sequence

from pigpen.core.errors import InputError
from pigpen.envs.adapters.pettingzoo_base import agent_names
from pigpen.envs.match import Match
from pigpen.envs.spec import View
from pigpen.envs.text.naming import SUIT_SIGNS
from pigpen.envs.text.reading import read_number, split
from pigpen.games.cards import SUITS
from pigpen.games.options import Rules
from pigpen.play.terminal.words import Move

_MOVES_IN_A_ROW = 4
# The screen shows "play AS" with a suit sign, so a person may type it with one.
_SIGNS_TO_LETTERS = str.maketrans(SUIT_SIGNS, SUITS.lower())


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
        labels = [self._label(action) for action in self._legal_actions()]
        rows = [labels[at : at + _MOVES_IN_A_ROW] for at in range(0, len(labels), _MOVES_IN_A_ROW)]
        return [*lines, "Your moves:", *("  " + "   ".join(row) for row in rows)]

    def has_choice(self, view: View) -> bool:
        return True

    def usual_move(self, view: View) -> Move:
        legal, fallback = self._legal_actions(), self._match.game.fallback
        action = fallback if fallback in legal else legal[0]
        return Move(action, self._actions[action])

    def read_move(self, words: list[str], view: View, table: Rules) -> int | None:
        words = [word.translate(_SIGNS_TO_LETTERS) for word in words]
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
