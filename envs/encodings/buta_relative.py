"""The relative encoding of Buta no Shippo.

Suits are ordered with the top card's first, then by their cards in the tail, in the hand and in
the pile, most first. Ranks are ordered in the same way. So the top card is always card 0, and the
cards that match it are always the same actions.

The encoding is computed in two ways, which the tests compare: by the kernel `_write` from a state,
and by `ButaRelative.translate` from the cards encoding, with operations that can be exported.
"""

from typing import Any, ClassVar

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, only, select
from pigpen.core.jit.rows import copy, put, reorder, scratch, sort_places, spread
from pigpen.envs.buta.observation import AT, LAYOUT, observe_holders, observe_numbers, own_hand
from pigpen.envs.encodings.interface import Array
from pigpen.envs.encodings.relative import Relative
from pigpen.envs.encodings.scaled import Scale, constant
from pigpen.envs.layout import Field, Layout
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.buta.rules import FLIP, legal, matching
from pigpen.games.cards import CARDS, FIRST_JOKER, JOKERS, ONE_SUIT

_TALLY = 7  # A tally counts all cards, those that match the top card, the others, and each suit.
_PLACE = 2 * _TALLY + 1  # The numbers of one place: its tally at two scales, and a percentage.
_SIZES = 2 + MAX_PLAYERS  # The numbers of `pile_size`, `tail_size` and `counts`.
_OTHERS = MAX_PLAYERS - 1


def _place(name: str, meaning: str) -> list[Field]:
    """The fields that describe the cards in one place, such as the tail."""
    return [
        Field(f"{name}_tally", _TALLY, CARDS, f"{meaning}: all, matching, safe, and by suit."),
        Field(f"{name}_tally_fine", _TALLY, CARDS, "The same, at the finer scale."),
        Field(f"{name}_matching", 1, 100, "The percentage of them that match the top card."),
    ]


TALLIES = Layout(
    table=[
        *_place("hand", "Cards in the own hand"),
        Field("sizes_fine", _SIZES, CARDS, "`pile_size`, `tail_size` and `counts`, finer."),
        Field("ahead", 2 * _OTHERS, CARDS, "The lead over each seat; then if it took the pile."),
        Field("behind", 2 * _OTHERS, CARDS, "Each seat's lead; then if oneself took the pile."),
    ],
    seen=[
        *_place("tail", "Cards in the tail"),
        *_place("pile", "Cards in the pile"),
        *_place("others", "Cards that the other seats hold"),
    ],
    perfect=_place("next", "Cards that the next seat holds"),
)
_AT = TALLIES.starts
_TALLY_NAMES = [field.name for field in TALLIES.fields("perfect")]
# Where the tallies start at each memory level, and the whole lengths of the first two levels.
_TABLE_START, _SEEN_START, _PERFECT_START = (LAYOUT.sizes[memory] for memory in TALLIES.memories)
_TABLE_SIZE = _TABLE_START + TALLIES.sizes["table"]
_SEEN_SIZE = _SEEN_START + TALLIES.sizes["seen"]
_ACTIONS = np.arange(FLIP + 1, dtype=np.int8)


@kernel
def _write(game: State, seat: int, out: Array, mask: Array, real: Array) -> None:
    remembers, knows_hands = len(out) > _TABLE_SIZE, len(out) > _SEEN_SIZE
    hand, top = own_hand(game, seat), only(game.top)
    # The order of the labels must not give away what the memory level hides.
    tail, pile = (game.tail, game.pile) if remembers else (game.deck, 0)
    suits = _order_suits(top, tail, hand, pile)
    ranks = scratch(16, np.int8)
    digits = (_by_rank(top)[-1], *_by_rank(tail), *_by_rank(hand), *_by_rank(pile))
    sort_places(digits, ranks)

    # The suits are moved inside each set, and the ranks as it is written out.
    matches = _move_suits(matching(game.top, game.match_rank), suits)
    hand, tail = _move_suits(hand, suits), _move_suits(tail, suits)
    pile, shown = _move_suits(pile, suits), game.deck & ~tail
    _move_row(_ACTIONS, suits, ranks, real, 0)
    _write_set(select(legal(game, seat) != 0, hand | (1 << FLIP), 0), ranks, mask, 0)
    _write_set(hand, ranks, out, AT.hand)
    spread(select(matches != 0, 1, top), out, AT.top, CARDS)  # A joker on top keeps its id.
    observe_numbers(game, seat, out)
    if remembers:
        _write_set(shown, ranks, out, AT.seen)
        _write_set(pile, ranks, out, AT.pile)
    if knows_hands:
        holders = scratch(64, np.int8)
        observe_holders(game, seat, holders, 0)
        _move_row(holders, suits, ranks, out, AT.holder)

    start = _SEEN_START if remembers else _TABLE_START
    tallies = out[_PERFECT_START if knows_hands else start :]
    _tally(hand, matches, tallies, _AT.hand_tally)
    _standings(out, tallies)
    if remembers:
        _tally(tail, matches, tallies, _AT.tail_tally)
        _tally(pile, matches, tallies, _AT.pile_tally)
        _tally(shown & ~pile & ~hand, matches, tallies, _AT.others_tally)
    if knows_hands:
        following = game.hands[seat + 1 if seat + 1 < game.players else 0]
        _tally(_move_suits(following, suits), matches, tallies, _AT.next_tally)


@kernel
def _order_suits(top: int, tail: int, hand: int, pile: int) -> int:
    """The suits in their new order, a byte each. A suit is given as the id of its first card."""
    a, b = _suit_key(0, top, tail, hand, pile), _suit_key(13, top, tail, hand, pile)
    c, d = _suit_key(26, top, tail, hand, pile), _suit_key(39, top, tail, hand, pile)
    # A sorting network of five comparisons has no branch to mispredict.
    a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
    a, c, b, d = min(a, c), max(a, c), min(b, d), max(b, d)
    b, c = min(b, c), max(b, c)
    return (a & 63) | ((b & 63) << 8) | ((c & 63) << 16) | ((d & 63) << 24)


@kernel
def _suit_key(first: int, top: int, tail: int, hand: int, pile: int) -> int:
    """A number that is lowest for the suit that comes first, with `first` in its low six bits.

    Ties keep their order, so the suits that a small deck lacks stay last.
    """
    suit = ONE_SUIT << first
    weight: int = (
        (count(suit & top) << 12)
        | (count(suit & tail) << 8)
        | (count(suit & hand) << 4)
        | count(suit & pile)
    )
    return first - 64 * weight


@kernel
def _by_rank(cards: int) -> tuple[int, int, int]:
    """How many cards each rank has, as three binary digits. Each digit is a set of ranks.

    It adds up the four suits for all 13 ranks at once, as a binary adder does.
    """
    two_suits = (1 << 26) - 1
    low, high = cards & two_suits, (cards >> 26) & two_suits
    odd, both = low ^ high, low & high
    fours = both & (both >> 13)
    twos = both ^ (both >> 13) ^ (odd & (odd >> 13))
    ones = odd ^ (odd >> 13)
    return fours, twos & ONE_SUIT, ones & ONE_SUIT


@kernel
def _suit_at(suits: int, place: int) -> int:
    """The first card of the suit that `_order_suits` put in that place."""
    return (suits >> (8 * place)) & 63


@kernel
def _move_suits(cards: int, suits: int) -> int:
    """A set of cards with its suits in the new order."""
    moved = cards & JOKERS
    for place in range(4):
        moved |= ((cards >> _suit_at(suits, place)) & ONE_SUIT) << (13 * place)
    return moved


@kernel
def _write_set(cards: int, ranks: Array, out: Array, start: int) -> None:
    """Write a set as flags, with its ranks in the new order.

    Each suit is written 16 bytes wide, and the next overwrites the extra three. After the last
    suit those three are the jokers and the flip.
    """
    for first in range(0, FIRST_JOKER, 13):
        spread(cards >> first, out, start + first, 16)
        reorder(out, start + first, ranks, out, start + first)


@kernel
def _move_row(by_action: Array, suits: int, ranks: Array, out: Array, start: int) -> None:
    """Copy a row that has a number for each action, with its suits and ranks in the new order."""
    for place in range(4):
        reorder(by_action, _suit_at(suits, place), ranks, out, start + 13 * place)
    copy(by_action, FIRST_JOKER, out, start + FIRST_JOKER, 3)


@kernel
def _tally(cards: int, matches: int, out: Array, start: int) -> None:
    """Write the fields of one place. Its numbers are packed a byte each, to store them at once."""
    size, unsafe = count(cards), count(cards & matches)
    numbers = size | (unsafe << 8) | ((size - unsafe) << 16)
    for suit in range(4):
        numbers |= count(cards & (ONE_SUIT << (13 * suit))) << (24 + 8 * suit)
    percent = np.int64(np.float32(100 * unsafe) / np.float32(max(size, 1)))
    put(numbers, out, start)
    put(numbers | (percent << 56), out, start + _TALLY)


@kernel
def _standings(seen: Array, out: Array) -> None:
    """Write `sizes_fine`, `ahead` and `behind`, from the fields that `seen` already has."""
    copy(seen, AT.pile_size, out, _AT.sizes_fine, _SIZES)
    pile = seen[AT.pile_size]
    for other in range(_OTHERS):
        seated = other + 1 < seen[AT.players]  # Multiplying by it avoids a branch.
        lead = seen[AT.counts + other + 1] - seen[AT.counts]
        out[_AT.ahead + other] = max(lead, 0) * seated
        out[_AT.ahead + _OTHERS + other] = max(lead + pile, 0) * seated
        out[_AT.behind + other] = max(-lead, 0) * seated
        out[_AT.behind + _OTHERS + other] = max(pile - lead, 0) * seated


# The constant matrices of `translate`. `_SUITS` and `_RANKS` have a row for each card, which flags
# its suit or its rank. `_NEEDS` has a column for each card: the least values of the options
# `jokers`, `suits` and `ranks` with which the deck holds it.
_IDS = np.arange(CARDS)[:, None]
_IS_JOKER = _IDS >= FIRST_JOKER
_SUITS = np.arange(4) == _IDS // 13
_RANKS = (np.arange(13) == _IDS % 13) & ~_IS_JOKER
_NEEDS = np.where(_IS_JOKER, [1, 0, 0], np.hstack([0 * _IDS, 1 + _IDS // 13, 1 + _IDS % 13])).T
_LABELS = 4 + 13  # The suits are labels 0 to 3, and the ranks 4 to 16.


class ButaRelative(Relative):
    """The default encoding of Buta no Shippo."""

    TALLIES = TALLIES
    RELABELLED = ("hand", "top", "seen", "pile", "holder")
    # The finer scale tells none from one from two. The many flags are kept small, so that at first
    # they do not drown the tallies.
    SCALES: ClassVar = {
        **dict.fromkeys(("hand", "top", "seen", "pile"), Scale(4)),
        "holder": Scale(8),
        **dict.fromkeys(("pile_size", "tail_size", "counts"), Scale(8, saturates=True)),
        **dict.fromkeys(("ahead", "behind"), Scale(4, saturates=True)),
        **{name: Scale(8, saturates=True) for name in _TALLY_NAMES if name.endswith("_tally")},
        **{name: Scale(1, saturates=True) for name in _TALLY_NAMES if name.endswith("_fine")},
    }
    write = _write

    def translate(self, xp: Any, observations: Any) -> tuple[Any, Any]:
        seen = xp.asarray(observations, dtype=xp.float32)
        rules = seen[:, constant(xp, [AT.jokers, AT.suits, AT.ranks], seen, np.int64), None]
        lacks = rules < constant(xp, _NEEDS, seen)
        deck = xp.asarray(lacks.sum(axis=1) == 0, dtype=xp.float32)
        real = self._real_actions(xp, seen, deck)

        # Tallying comes after relabelling, because the top card is then always card 0.
        moved = self.relabelled(xp, seen, real)
        tallies = self._tallies(xp, moved, deck)
        parts = [moved, tallies[:, :_PLACE], self._standings(xp, seen), tallies[:, _PLACE:]]
        return self.scaled(xp, xp.concat(parts, axis=1)), real

    def _real_actions(self, xp: Any, seen: Any, deck: Any) -> Any:
        """Sort the suits and the ranks, and return the real action behind each relative one."""
        # A label's weight is the sum of its cards' weights, and is the same as in `_suit_key`.
        top, hand = self.columns(seen, "top", CARDS), self.columns(seen, "hand", CARDS)
        weights = 4096 * top + 256 * deck + 16 * hand
        if self.memory != "table":
            shown, pile = self.columns(seen, "seen", CARDS), self.columns(seen, "pile", CARDS)
            weights = weights - 256 * shown + pile

        # One sort orders both kinds. The offset keeps the ranks after the suits, and the factor 32
        # leaves room for a label's own number to break ties.
        labels = np.arange(_LABELS)
        ties = constant(xp, np.where(labels < 4, labels, labels + 2**20), seen)
        order = xp.argsort(ties - weights @ constant(xp, 32 * np.hstack([_SUITS, _RANKS]), seen))

        # A card's id is 13 times its suit's label, plus its rank's label, less 4. The jokers and
        # the flip have no labels, and keep their numbers.
        id_from_labels = np.pad(np.hstack([13 * _SUITS, _RANKS]).T, [(0, 0), (0, 1)])
        real = xp.asarray(order, dtype=xp.float32) @ constant(xp, id_from_labels, seen)
        real = real + constant(xp, np.where(_ACTIONS < FIRST_JOKER, -4, _ACTIONS), seen)
        return xp.asarray(real, dtype=xp.int64)

    def _tallies(self, xp: Any, seen: Any, deck: Any) -> Any:
        """The fields of every place, from observations that are already relabelled."""
        hand = self.columns(seen, "hand", CARDS)
        sets = [hand]
        if self.memory != "table":
            shown, pile = self.columns(seen, "seen", CARDS), self.columns(seen, "pile", CARDS)
            sets += [deck - shown, pile, shown - pile - hand]
        if self.memory == "perfect":
            held_by_next = self.columns(seen, "holder", CARDS) == 2
            sets.append(xp.asarray(held_by_next, dtype=xp.float32))
        cards = xp.stack(sets, axis=1)

        # Only card 0 can be matched. If it is not on top, the pile is empty or a joker covers it.
        same_suit, same_rank = _SUITS[:, 0], _RANKS[:, 0] & ~_SUITS[:, 0]
        matches = self.columns(seen, "match_rank") * constant(xp, same_rank, seen)
        matches = (matches + constant(xp, same_suit, seen)) * self.columns(seen, "top")

        size, unsafe = cards.sum(axis=2, keepdims=True), cards @ matches[:, :, None]
        tally = [size, unsafe, size - unsafe, cards @ constant(xp, _SUITS, seen)]
        percent = xp.floor(100 * unsafe / xp.clip(size, 1, None))
        return xp.concat([*tally, *tally, percent], axis=2).reshape(-1, len(sets) * _PLACE)

    def _standings(self, xp: Any, seen: Any) -> Any:
        """`sizes_fine`, `ahead` and `behind`. Each number is a sum of sizes, clipped at 0."""
        # Each of these rows picks one size, so sums of rows make the matrix of all the sums.
        sizes = np.eye(_SIZES)
        pile, own, others = sizes[0], sizes[2], sizes[3:]
        leads = others - own
        sums = np.vstack([sizes, leads, leads + pile, -leads, pile - leads]).T
        numbers = self.columns(seen, "pile_size", _SIZES) @ constant(xp, sums, seen)

        seat_of_each_number = [0] * _SIZES + [1, 2, 3, 4] * 4
        seated = self.columns(seen, "players") > constant(xp, seat_of_each_number, seen)
        return xp.clip(numbers, 0, None) * seated
