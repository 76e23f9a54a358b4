"""Cards, seats and numbers in words."""

from collections.abc import Iterable, Sequence

from pigpen.games.cards import FIRST_JOKER, RANKS, SUITS

SUIT_NAMES = ("spade", "heart", "diamond", "club")
SUIT_SIGNS = "♠♥♦♣"


def rank_name(rank: int) -> str:
    return RANKS[rank].replace("T", "10")


def card_name(card: int) -> str:
    return "joker" if card >= FIRST_JOKER else rank_name(card % 13) + SUITS[card // 13]


def card_names(cards: Iterable[int]) -> str:
    return " ".join(map(card_name, cards))


def counted(number: int, thing: str = "card") -> str:
    """Such as "1 card" or "3 cards"."""
    return f"1 {thing}" if number == 1 else f"{number:,} {thing}s"


def listed(seats: Iterable[int], names: Sequence[str]) -> str:
    """The names of the seats, as in "Ann, Bo and Cy"."""
    *others, last = (names[seat] for seat in seats)
    return f"{', '.join(others)} and {last}" if others else last


def by_seat(label: str, numbers: Iterable[object], names: Sequence[str]) -> str:
    """A line with a number for each seat, as in "Cards held:   You: 3   CPU1: 0"."""
    pairs = zip(names, numbers, strict=True)
    return "   ".join([f"{label}:", *(f"{name}: {number}" for name, number in pairs)])


def own_names(players: int) -> list[str]:
    """What a text calls the seats, from its reader's own seat leftwards."""
    if players == 2:
        return ["You", "Opponent"]
    return ["You", *(f"Opponent {place}" for place in range(1, players))]
