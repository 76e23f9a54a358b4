"""Reading commands and cards as people type them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from pigpen.core.errors import brief
from pigpen.games.cards import RANKS, SUITS
from pigpen.play.terminal.screen import SUIT_SIGNS

HELP = ("help", "h", "?", "rules")
QUIT = ("quit", "q", "exit")

_RANK_WORDS = ("ace", "king", "queen", "jack", "ten")
_RANKS = {
    "10": RANKS.index("T"),
    **{sign.lower(): rank for rank, sign in enumerate(RANKS)},
    **{word: rank for rank, word in enumerate(_RANK_WORDS)},
}
_SUITS = {
    spelling: suit
    for suit, word in enumerate(("spade", "heart", "diamond", "club"))
    for spelling in (word, f"{word}s", SUITS[suit].lower(), SUIT_SIGNS[suit])
}
_CARDS = {
    spelling: 13 * suit + rank
    for rank_word, rank in _RANKS.items()
    for suit_word, suit in _SUITS.items()
    for spelling in (rank_word + suit_word, f"{rank_word}of{suit_word}", suit_word + rank_word)
}


class Move(NamedTuple):
    """A move, and what the prompt calls it."""

    action: int
    name: str


def split(line: str) -> list[str]:
    """Lower-case words. Full-width letters, as a Japanese keyboard types them, count as plain."""
    # U+FE0F follows a suit sign that was typed as an emoji.
    return re.findall(r"[^\s,.\ufe0f]+", unicodedata.normalize("NFKC", line).lower())


def read_rank(words: list[str]) -> int | None:
    return _RANKS.get("".join(words))


def read_card(words: list[str]) -> int | None:
    """The card that is spelt like "qd", "10 h", "Q♦" or "queen of diamonds"."""
    return _CARDS.get("".join(words))


def read_number(words: list[str]) -> int | None:
    return int(words[0]) if len(words) == 1 and re.fullmatch("[0-9]{1,9}", words[0]) else None


def not_understood(words: list[str], known: Iterable[str]) -> str:
    """The reply to `words`, which suggests the nearest of the `known` words."""
    nearest = difflib.get_close_matches(words[0][:20], [*known, HELP[0], QUIT[0]], n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest and nearest[0] != words[0] else ""
    return f"{brief(' '.join(words))} means nothing here.{hint} Type 'help' to see what does."
