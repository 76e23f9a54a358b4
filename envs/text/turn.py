"""One turn of one seat, in words."""

from typing import Self

import numpy as np

from pigpen.core.errors import InputError, whole_number
from pigpen.core.jit import State
from pigpen.envs.batch.engine import ONLY_ROW
from pigpen.envs.encodings import get_encoding
from pigpen.envs.spec import GameSpec
from pigpen.envs.text.parts import text_part
from pigpen.envs.text.replies import words_of_move
from pigpen.games.options import Rules


class Turn:
    """It is made from the seat's observation and mask alone, so its text can show nothing else.

    The observation, the mask and all actions are those of the encoding "cards".

    Attributes:
        actions: The legal actions. There are none out of turn, and after the end.
    """

    def __init__(
        self, game: GameSpec, memory: str, observation: np.ndarray, mask: np.ndarray
    ) -> None:
        self.game = game
        self.actions: list[int] = np.flatnonzero(mask).tolist()
        self._part = text_part(game)
        self._fields = game.layout.decode(observation, memory)

    @classmethod
    def of(cls, game: GameSpec, state: State, seat: int, memory: str) -> Self:
        """The turn of `seat` in one game's record, as that memory level shows it."""
        seats = np.array([whole_number("a seat", seat, 0, int(state["players"]) - 1)], np.int64)
        cards = get_encoding(game, "cards", memory)
        observations, masks, _ = cards.observe(np.array([state], game.state), ONLY_ROW, seats)
        return cls(game, memory, observations[0], masks[0])

    @property
    def is_forced(self) -> bool:
        return len(self.actions) == 1

    @property
    def legal_moves(self) -> list[str]:
        """The names of the legal moves. Actions that are alike, as two jokers are, share one."""
        return list(dict.fromkeys(map(self.move_name, self.actions)))

    @property
    def fallback_name(self) -> str:
        return self.move_name(self.game.fallback)

    def move_name(self, action: int) -> str:
        return self._part.move_name(action)

    def introduction(self, table: Rules | None) -> str:
        """The rules, and how to answer. `table` adds the endings, which no observation shows."""
        how_to_answer = (
            'You may reason first. End your reply with a line of the form "Move: ...", which '
            "names one of the legal moves. If it names none, or several, "
            f"{self.fallback_name} is played for you."
        )
        rules = f"{self._part.rules(self._fields)} {self._part.endings(table)}".rstrip()
        return f"{rules}\n\n{how_to_answer}"

    def text(self) -> str:
        """All that the observation shows, and the legal moves if there are any."""
        lines = [*self._part.position(self._fields), *self._part.remembered(self._fields)]
        if self.actions:
            lines.append(f"Legal moves: {', '.join(self.legal_moves)}.")
        return "\n".join(lines)

    def recap(self) -> str:
        """The turn as it is told afterwards, without what a later turn's text sums up anyway."""
        if self.is_forced:
            move = f"Your only legal move, {self.legal_moves[0]}, was played for you."
        else:
            move = "A move was played for you."
        return "\n".join([*self._part.position(self._fields), move])

    def read(self, reply: str | None) -> int | None:
        """The one legal action that `reply` names, or else `None`."""
        words = words_of_move(reply or "")
        try:
            action = self._part.read_action(words, self._fields) if words else None
        except InputError:
            return None
        return action if action in self.actions else None
