"""The relative encoding of Buta no Shippo.

Suits are ordered with the top card's first, then by their cards in the tail, in the hand and in
the pile, most first. Ranks are ordered in the same way. So the top card is always card 0, and the
cards that match it are always the same actions.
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
from pigpen.games.cards import CARDS, FIRST_JOKER, ONE_SUIT

_TALLY = 7  # all cards, those that match the top card, those that do not, and each suit's
_PLACE = 2 * _TALLY + 1
_SIZES = 2 + MAX_PLAYERS
_OTHERS = MAX_PLAYERS - 1


def _place(name: str, meaning: str) -> list[Field]:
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
_TABLE, _SEEN, _PERFECT = (LAYOUT.sizes[memory] for memory in TALLIES.memories)
_TABLE_TALLIES, _SEEN_TALLIES, _ = TALLIES.sizes.values()
_ACTIONS = np.arange(FLIP + 1, dtype=np.int8)


@kernel
def _write(game: State, seat: int, out: Array, mask: Array, real: Array) -> None:
    remembers, knows_hands = len(out) > _TABLE + _TABLE_TALLIES, len(out) > _SEEN + _SEEN_TALLIES
    hand, top = own_hand(game, seat), only(game.top)
    tail, pile = (game.tail, game.pile) if remembers else (game.deck, 0)
    suits, ranks = _order_suits(top, tail, hand, pile), scratch(16, np.int8)
    (tail_4, tail_2, tail_1), (hand_4, hand_2, hand_1) = _by_rank(tail), _by_rank(hand)
    (pile_4, pile_2, pile_1), top_1 = _by_rank(pile), _by_rank(top)[2]
    digits = top_1, tail_4, tail_2, tail_1, hand_4, hand_2, hand_1, pile_4, pile_2, pile_1
    sort_places(digits, ranks)

    # The suits are moved inside each set, and the ranks as it is written out.
    matches = _move_suits(matching(game.top, game.match_rank), suits)
    hand, tail = _move_suits(hand, suits), _move_suits(tail, suits)
    pile, shown = _move_suits(pile, suits), game.deck & ~tail
    _move_row(_ACTIONS, suits, ranks, real, 0)
    _write_set(select(legal(game, seat) != 0, hand | 1 << FLIP, 0), ranks, mask, 0)
    _write_set(hand, ranks, out, AT.hand)
    spread(select(matches != 0, 1, top), out, AT.top, CARDS)
    observe_numbers(game, seat, out)
    if remembers:
        _write_set(shown, ranks, out, AT.seen)
        _write_set(pile, ranks, out, AT.pile)
    if knows_hands:
        holders = scratch(64, np.int8)
        observe_holders(game, seat, holders, 0)
        _move_row(holders, suits, ranks, out, AT.holder)

    tallies = out[_PERFECT if knows_hands else _SEEN if remembers else _TABLE :]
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
    """Where each suit's cards begin in a set, in the suits' new order, at eight bits each."""
    a, b = _suit_key(0, top, tail, hand, pile), _suit_key(13, top, tail, hand, pile)
    c, d = _suit_key(26, top, tail, hand, pile), _suit_key(39, top, tail, hand, pile)
    a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
    a, c, b, d = min(a, c), max(a, c), min(b, d), max(b, d)
    return a & 63 | (min(b, c) & 63) << 8 | (max(b, c) & 63) << 16 | (d & 63) << 24


@kernel
def _suit_key(first: int, top: int, tail: int, hand: int, pile: int) -> int:
    """Ties keep their order, so the suits and ranks that a small deck lacks stay last."""
    suit = ONE_SUIT << first
    key: int = count(suit & top) << 12 | count(suit & tail) << 8 | count(suit & hand) << 4
    return first - 64 * (key | count(suit & pile))  # type: ignore[no-any-return]


@kernel
def _by_rank(cards: int) -> tuple[int, int, int]:
    """The three binary digits of how many cards each rank has, as sets of ranks."""
    low, high = cards & (1 << 26) - 1, cards >> 26 & (1 << 26) - 1
    odd, both = low ^ high, low & high
    twos = both ^ both >> 13 ^ odd & odd >> 13
    return both & both >> 13, twos & ONE_SUIT, (odd ^ odd >> 13) & ONE_SUIT


@kernel
def _move_suits(cards: int, suits: int) -> int:
    moved = cards >> FIRST_JOKER << FIRST_JOKER
    for place in range(4):
        moved |= (cards >> (suits >> 8 * place & 63) & ONE_SUIT) << 13 * place
    return moved


@kernel
def _write_set(cards: int, ranks: Array, out: Array, start: int) -> None:
    """Each suit is 16 bytes wide here. The last one's extra three are the jokers and the flip."""
    for first in range(0, FIRST_JOKER, 13):
        spread(cards >> first, out, start + first, 16)
        reorder(out, start + first, ranks, out, start + first)


@kernel
def _move_row(by_action: Array, suits: int, ranks: Array, out: Array, start: int) -> None:
    for place in range(4):
        reorder(by_action, suits >> 8 * place & 63, ranks, out, start + 13 * place)
    copy(by_action, FIRST_JOKER, out, start + FIRST_JOKER, 3)


@kernel
def _tally(cards: int, matches: int, out: Array, start: int) -> None:
    size, unsafe = count(cards), count(cards & matches)
    numbers = size | unsafe << 8 | size - unsafe << 16
    for suit in range(4):
        numbers |= count(cards & ONE_SUIT << 13 * suit) << 24 + 8 * suit
    percent = np.int64(np.float32(100 * unsafe) / np.float32(max(size, 1)))
    put(numbers, out, start)
    put(numbers | percent << 56, out, start + _TALLY)


@kernel
def _standings(seen: Array, out: Array) -> None:
    copy(seen, AT.pile_size, out, _AT.sizes_fine, _SIZES)
    pile = seen[AT.pile_size]
    for other in range(_OTHERS):
        seated = other + 1 < seen[AT.players]
        lead = seen[AT.counts + other + 1] - seen[AT.counts]
        out[_AT.ahead + other] = max(lead, 0) * seated
        out[_AT.ahead + _OTHERS + other] = max(lead + pile, 0) * seated
        out[_AT.behind + other] = max(-lead, 0) * seated
        out[_AT.behind + _OTHERS + other] = max(pile - lead, 0) * seated


# For `translate`: which cards have each suit and each rank, and how many jokers, suits and ranks a
# deck needs to hold each card.
_IDS = np.arange(CARDS)[:, None]
_SUITS = np.arange(4) == _IDS // 13
_RANKS = (np.arange(13) == _IDS % 13) & (_IDS < FIRST_JOKER)
_PLAIN = _IDS < FIRST_JOKER
_NEEDS = np.hstack([~_PLAIN, (1 + _IDS // 13) * _PLAIN, (1 + _IDS % 13) * _PLAIN]).T


class ButaRelative(Relative):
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
        keys = 4096 * self.cut(seen, "top", CARDS) + 256 * deck + 16 * self.cut(seen, "hand", CARDS)
        if self.memory != "table":
            keys = keys - 256 * self.cut(seen, "seen", CARDS) + self.cut(seen, "pile", CARDS)

        # One sort orders the suits and then the ranks, which are labels 0 to 3 and 4 to 16.
        labels = np.hstack([_SUITS, _RANKS])
        ties = constant(xp, np.arange(17) + (np.arange(17) >= 4) * 2**20, seen)
        order = xp.argsort(ties - keys @ constant(xp, 32 * labels, seen))
        of_label = np.pad(np.hstack([13 * _SUITS, _RANKS]).T, [(0, 0), (0, 1)])
        real = xp.asarray(order, dtype=xp.float32) @ constant(xp, of_label, seen)
        real = real + constant(xp, np.where(_ACTIONS < FIRST_JOKER, -4, _ACTIONS), seen)
        real = xp.asarray(real, dtype=xp.int64)

        # Tallying comes after relabelling, because the top card is then always card 0.
        moved = self.relabelled(xp, seen, real)
        tallies = self._tallies(xp, moved, deck)
        parts = [moved, tallies[:, :_PLACE], self._standings(xp, seen), tallies[:, _PLACE:]]
        return self.scaled(xp, xp.concat(parts, axis=1)), real

    def _tallies(self, xp: Any, seen: Any, deck: Any) -> Any:
        sets = [hand := self.cut(seen, "hand", CARDS)]
        if self.memory != "table":
            shown, pile = self.cut(seen, "seen", CARDS), self.cut(seen, "pile", CARDS)
            sets += [deck - shown, pile, shown - pile - hand]
        if self.memory == "perfect":
            sets.append(xp.asarray(self.cut(seen, "holder", CARDS) == 2, dtype=xp.float32))
        cards = xp.stack(sets, axis=1)
        same_suit, same_rank = _SUITS[:, 0], _RANKS[:, 0] & ~_SUITS[:, 0]
        matches = self.cut(seen, "match_rank") * constant(xp, same_rank, seen)
        matches = (matches + constant(xp, same_suit, seen)) * self.cut(seen, "top")
        size, unsafe = cards.sum(axis=2, keepdims=True), cards @ matches[:, :, None]
        tally = [size, unsafe, size - unsafe, cards @ constant(xp, _SUITS, seen)]
        percent = xp.floor(100 * unsafe / xp.clip(size, 1, None))
        return xp.concat([*tally, *tally, percent], axis=2).reshape(-1, len(sets) * _PLACE)

    def _standings(self, xp: Any, seen: Any) -> Any:
        pile, _, own, *others = sizes = np.eye(_SIZES)
        leads = np.array(others) - own
        margins = np.vstack([sizes, leads, leads + pile, -leads, pile - leads]).T
        seated = self.cut(seen, "players") > constant(xp, [0] * _SIZES + [1, 2, 3, 4] * 4, seen)
        numbers = self.cut(seen, "pile_size", _SIZES) @ constant(xp, margins, seen)
        return xp.clip(numbers, 0, None) * seated
