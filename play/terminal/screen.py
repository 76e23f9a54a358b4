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
from pigpen.games.cards import SUITS

SUIT_SIGNS = "♠♥♦♣"
_CARD_NAME = re.compile(rf"\b(10|[2-9AKQJ])([{SUITS}])\b")
_BEAT_SECONDS = 0.35


class Screen:
    """Colour, suit signs and pauses are used only where they work. Markup is never read."""

    def __init__(self) -> None:
        for stream in sys.stdin, sys.stdout:
            if isinstance(stream, io.TextIOWrapper) and stream.errors == "strict":
                with contextlib.suppress(io.UnsupportedOperation):  # It has been read from.
                    stream.reconfigure(errors="replace")
        self._console = Console(soft_wrap=True)
        self._live = sys.stdin.isatty() and sys.stdout.isatty()

    def say(self, text: str = "", style: str = "") -> None:
        self._console.print(Text("\n".join(map(printable, text.split("\n"))), style))

    def show(self, lines: Iterable[str], style: str = "") -> None:
        """Print lines in which cards are named, with the cards as they look."""
        for line in lines:
            text = Text(self._with_signs(line), style)
            for card in _CARD_NAME.finditer(line):
                text.stylize("bold red" if card[2] in "HD" else "bold", *card.span())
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
            self.say(line)  # Nothing has echoed it.
        return line.strip().lstrip("\ufeff")

    def beat(self) -> None:
        """Give the eye time to follow."""
        if self._live:
            time.sleep(_BEAT_SECONDS)

    def _with_signs(self, line: str) -> str:
        signs = SUIT_SIGNS if self._console.encoding.startswith("utf") else SUITS
        return _CARD_NAME.sub(lambda card: card[1] + signs[SUITS.index(card[2])], line)
