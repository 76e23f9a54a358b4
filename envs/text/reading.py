"""Reading cards and numbers as people type them, and as language models write them."""

import re
import unicodedata

from pigpen.envs.text.naming import SUIT_NAMES, SUIT_SIGNS
from pigpen.games.cards import RANKS, SUITS

_RANK_WORDS = ("ace", "king", "queen", "jack", "ten")
_RANKS = {
    "10": RANKS.index("T"),
    **{sign.lower(): rank for rank, sign in enumerate(RANKS)},
    **{word: rank for rank, word in enumerate(_RANK_WORDS)},
}
_SUITS = {
    spelling: suit
    for suit, word in enumerate(SUIT_NAMES)
    for spelling in (word, f"{word}s", SUITS[suit].lower(), SUIT_SIGNS[suit])
}
_CARDS = {
    spelling: 13 * suit + rank
    for rank_word, rank in _RANKS.items()
    for suit_word, suit in _SUITS.items()
    for spelling in (rank_word + suit_word, f"{rank_word}of{suit_word}", suit_word + rank_word)
}


def split(line: str) -> list[str]:
    """Lower-case words. Full-width letters, as a Japanese keyboard types them, count as plain."""
    # U+3002 is the Japanese full stop, and U+FE0F follows a suit sign that was typed as an emoji.
    return re.findall(r"[^\s,.\u3002\ufe0f]+", unicodedata.normalize("NFKC", line).lower())


def read_rank(words: list[str]) -> int | None:
    return _RANKS.get("".join(words))


def read_card(words: list[str]) -> int | None:
    """The card that is spelt like "qd", "10 h", "Q♦" or "queen of diamonds"."""
    return _CARDS.get("".join(words))


def read_number(words: list[str]) -> int | None:
    return int(words[0]) if len(words) == 1 and re.fullmatch("[0-9]{1,9}", words[0]) else None
