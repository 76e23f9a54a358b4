"""The commands of the terminal, and its answer to a line that means nothing."""

import difflib
from collections.abc import Iterable
from typing import NamedTuple

from pigpen.core.errors import brief

HELP = ("help", "h", "?", "rules")
QUIT = ("quit", "q", "exit")


class Move(NamedTuple):
    """A move, and what the prompt calls it."""

    action: int
    name: str


def not_understood(words: list[str], known: Iterable[str]) -> str:
    """The reply to `words`, which suggests the nearest of the `known` words."""
    nearest = difflib.get_close_matches(words[0][:20], [*known, HELP[0], QUIT[0]], n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest and nearest[0] != words[0] else ""
    return f"{brief(' '.join(words))} means nothing here.{hint} Type 'help' to see what does."
