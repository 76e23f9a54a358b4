"""Card ids and names. A card's id is `13 * suit + rank`, and a set of cards is a bit mask."""

import operator
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from pigpen.core.errors import InputError, brief

SUITS = "SHDC"
RANKS = "AKQJT98765432"
FIRST_JOKER = 52
CARDS = 54
NO_CARD = -1

# The spades and the aces. Shifting them left gives the set of any other suit or rank.
ONE_SUIT = (1 << 13) - 1
ONE_RANK = 1 | (1 << 13) | (1 << 26) | (1 << 39)
JOKERS = 0b11 << FIRST_JOKER

# Each card's rank, for kernels, in which looking up is quicker than dividing.
RANK_OF = np.arange(FIRST_JOKER, dtype=np.uint8) % 13

NAMES = (*(rank + suit for suit in SUITS for rank in RANKS), "X1", "X2")


def members(bits: int) -> list[int]:
    """The cards, seats or actions in a bit mask, lowest first."""
    bits = int(bits)
    return [index for index in range(bits.bit_length()) if (bits >> index) & 1]


def flags(sets: np.ndarray, size: int) -> np.ndarray:
    """Bit masks as rows of 0 and 1, along a new last axis."""
    rows: np.ndarray = (sets[..., None] >> np.arange(size)) & 1
    return rows


def card_or_none(card: int) -> int | None:
    """A card of a state as JSON-ready data."""
    return None if card == NO_CARD else int(card)


def whole_deck(what: str, given: Iterable[Any], deck: int) -> list[int]:
    """The ids in `given`, which must hold each card of `deck` exactly once."""
    try:
        cards = [operator.index(card) for card in given]
    except TypeError:
        raise InputError(f"{what} must be a list of card ids, not {brief(given)}") from None
    wanted = members(deck)
    for card, times in Counter(cards).items():
        if card not in wanted:
            raise InputError(f"{what} has card {brief(card)}, which is not in the deck {wanted}")
        if times > 1:
            raise InputError(
                f"{what} repeats card {card} ({NAMES[card]}); "
                f"it must hold each of the deck's {len(wanted)} cards once"
            )
    if missing := [card for card in wanted if card not in cards]:
        raise InputError(f"{what} must hold the whole deck, but lacks cards {missing}")
    return cards
