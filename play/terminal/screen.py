"""Lines to and from the person at the terminal."""

import contextlib
import io
import re
import sys
import time
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from pigpen.core.text import printable
from pigpen.envs.text.naming import SUIT_SIGNS
from pigpen.games.cards import SUITS

WIDTH = 78  # Longer lines are wrapped.
_CARD_NAME = re.compile(rf"\b(?P<rank>10|[2-9AKQJ])(?P<suit>[{SUITS}])\b")
_PAUSE_SECONDS = 0.35


class Screen:
    """Uses colour, suit signs and pauses where the terminal has them. Text is never markup."""

    def __init__(self) -> None:
        if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin.errors == "strict":
            # Python refuses to change how a stream is decoded once it has been read from.
            with contextlib.suppress(io.UnsupportedOperation):
                sys.stdin.reconfigure(errors="replace")
        self._console = Console(soft_wrap=True)
        self._interactive = sys.stdin.isatty() and sys.stdout.isatty()

    def say(self, text: str = "", style: str = "") -> None:
        self._console.print(Text("\n".join(map(printable, text.split("\n"))), style))

    def show(self, lines: Iterable[str], style: str = "") -> None:
        """Print lines, with the cards that they name in colour and with suit signs."""
        for line in map(printable, lines):
            text = Text(self._with_signs(line), style)
            for card in _CARD_NAME.finditer(line):
                text.stylize("bold red" if card["suit"] in "HD" else "bold", *card.span())
            text.highlight_words(["finger on nose", "joker"], "bold yellow")
            self._console.print(text)

    def ask(self, prompt: str) -> str:
        """The next line. Raises `EOFError` at the end of the input."""
        try:
            line = input(f"{self._with_signs(prompt)} > ")
        except (EOFError, KeyboardInterrupt):
            self.say()
            raise
        if not sys.stdin.isatty():
            self.say(line)  # Only a terminal echoes what is typed.
        return line.strip().lstrip("\ufeff")

    def pause(self) -> None:
        """Wait for a moment, so that the person can read each move."""
        if self._interactive:
            time.sleep(_PAUSE_SECONDS)

    def _with_signs(self, line: str) -> str:
        signs = SUIT_SIGNS if self._console.encoding.startswith("utf") else SUITS
        return _CARD_NAME.sub(lambda card: card["rank"] + signs[SUITS.index(card["suit"])], line)
