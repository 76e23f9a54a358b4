"""The relative encoding of Buta no Shippo.

Suits are ordered with the top card's first, then by their cards in the tail, in the hand and in
the pile, most first. Ranks are ordered in the same way. So the top card is always card 0, and the
cards that match it are always the same actions.
"""

from typing import Any

import numpy as np

from pigpen.core.jit import kernel
from pigpen.core.jit.bits import count, lowest, select
from pigpen.core.jit.rows import copy, gather, spread
from pigpen.envs.buta.observation import ACTIONS, AT
from pigpen.envs.layout import Field, Layout
from pigpen.envs.relative import KEYS, Scale, place_of, places_by
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.buta.rules import deck_of, matching
from pigpen.games.cards import CARDS, FIRST_JOKER, ONE_RANK, ONE_SUIT

Array = np.ndarray
_TALLY = 7  # all cards, those that match the top card, those that do not, and each suit's
_SIZES = 2 + MAX_PLAYERS
_OTHERS = MAX_PLAYERS - 1
_NUMBERS = AT.ranks + 1 - AT.pile_size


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

RELABELLED = ("hand", "top", "seen", "pile", "holder")

# The finer scale tells none from one from two. The many flags are kept small, so that at first
# they do not drown the tallies.
_TALLY_NAMES = [field.name for field in TALLIES.fields("perfect")]
SCALES = {
    **dict.fromkeys(("hand", "top", "seen", "pile"), Scale(4)),
    "holder": Scale(8),
    **dict.fromkeys(("pile_size", "tail_size", "counts"), Scale(8, saturates=True)),
    **dict.fromkeys(("ahead", "behind"), Scale(4, saturates=True)),
    **{name: Scale(8, saturates=True) for name in _TALLY_NAMES if name.endswith("_tally")},
    **{name: Scale(1, saturates=True) for name in _TALLY_NAMES if name.endswith("_fine")},
}


@kernel
def relabel(
    seen: Array, mask: Array, out: Array, out_mask: Array, real: Array, keys: Array
) -> None:
    remembers = len(seen) > AT.seen
    hand, top = gather(seen, AT.hand, CARDS), gather(seen, AT.top, CARDS)
    shown = gather(seen, AT.seen, CARDS) if remembers else 0
    pile = gather(seen, AT.pile, CARDS) if remembers else 0
    deck = deck_of(seen[AT.suits], seen[AT.ranks], seen[AT.jokers])
    suits, ranks = _order(top, deck, deck & ~shown, hand, pile, keys)
    for suit in range(4):
        for rank in range(13):
            real[13 * suit + rank] = 13 * (suits >> 4 * suit & 15) + (ranks >> 4 * rank & 15)
    for action in range(FIRST_JOKER, ACTIONS):
        real[action] = action

    legal = gather(mask, 0, ACTIONS)
    hand, shown = _moved(hand, suits, ranks), _moved(shown, suits, ranks)
    pile, legal = _moved(pile, suits, ranks), _moved(legal, suits, ranks)
    top = select((top != 0) & (lowest(top) < FIRST_JOKER), 1, top)
    spread(legal, out_mask, 0, ACTIONS)
    spread(hand, out, AT.hand, CARDS)
    spread(top, out, AT.top, CARDS)
    copy(seen, AT.pile_size, out, AT.pile_size, _NUMBERS)

    tallies = out[len(seen) :]
    matches = matching(0, seen[AT.match_rank]) * (top == 1)
    _tally(hand, matches, tallies, _AT.hand_tally)
    _standings(seen, tallies)
    if remembers:
        spread(shown, out, AT.seen, CARDS)
        spread(pile, out, AT.pile, CARDS)
        _tally(deck & ~shown, matches, tallies, _AT.tail_tally)
        _tally(pile, matches, tallies, _AT.pile_tally)
        _tally(shown & ~pile & ~hand, matches, tallies, _AT.others_tally)
    if len(seen) > AT.holder:
        following = 0
        for card in range(CARDS):
            out[AT.holder + card] = seen[AT.holder + real[card]]
            following |= (out[AT.holder + card] == 2) << card
        _tally(following, matches, tallies, _AT.next_tally)


@kernel
def _order(top: int, deck: int, tail: int, hand: int, pile: int, keys: Array) -> tuple[int, int]:
    """The real suits and the real ranks in their new order, at four bits each."""
    suits = ranks = 0
    for suit in range(4):
        keys[suit] = _key(ONE_SUIT << 13 * suit, top, deck, tail, hand, pile) * KEYS - suit
    for suit in range(4):
        suits |= suit << 4 * place_of(keys, suit, 4)
    # Filling all the keys lets the processor compare them in one instruction. The spare are last.
    for rank in range(KEYS):
        keys[rank] = _key(ONE_RANK << rank, top, deck, tail, hand, pile) * KEYS * (rank < 13) - rank
    for rank in range(13):
        ranks |= rank << 4 * place_of(keys, rank, KEYS)
    return suits, ranks


@kernel
def _key(cards: int, top: int, deck: int, tail: int, hand: int, pile: int) -> int:
    # Labels that a small deck lacks come last, so that the deck is still the first of each.
    first: int = (cards & top != 0) + (cards & deck != 0)
    key: int = count(cards & tail) << 8 | count(cards & hand) << 4 | count(cards & pile)
    return first << 12 | key


@kernel
def _moved(cards: int, suits: int, ranks: int) -> int:
    """A set of real cards or actions as relative ones: whole suits move, and then whole ranks."""
    by_suit = 0
    for suit in range(4):
        by_suit |= (cards >> 13 * (suits >> 4 * suit & 3) & ONE_SUIT) << 13 * suit
    moved = cards >> FIRST_JOKER << FIRST_JOKER
    for rank in range(13):
        moved |= (by_suit >> (ranks >> 4 * rank & 15) & ONE_RANK) << rank
    return moved


@kernel
def _tally(cards: int, matches: int, out: Array, start: int) -> None:
    size, unsafe = count(cards), count(cards & matches)
    for at in (start, start + _TALLY):
        out[at], out[at + 1], out[at + 2] = size, unsafe, size - unsafe
        for suit in range(4):
            out[at + 3 + suit] = count(cards & ONE_SUIT << 13 * suit)
    out[start + 2 * _TALLY] = np.uint32(100 * unsafe) // np.uint32(max(size, 1))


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


# The same again for an array library.


def places(xp: Any, fields: dict[str, Any]) -> Any:
    deck = _deck(xp, fields)
    nothing = deck * 0
    tail = deck - fields.get("seen", nothing)

    def order(axis: int) -> Any:
        top, present, *counts = (
            cards[:, :FIRST_JOKER].reshape(-1, 4, 13).sum(axis=axis)
            for cards in (fields["top"], deck, tail, fields["hand"], fields.get("pile", nothing))
        )
        keys = top + xp.clip(present, 0, 1)
        for number in counts:
            keys = 16 * keys + number
        return places_by(xp, keys)

    cards = (13 * order(2)[:, :, None] + order(1)[:, None, :]).reshape(-1, FIRST_JOKER)
    return xp.concat([cards, nothing[:, :1] + xp.arange(FIRST_JOKER, ACTIONS)], axis=1)


def tallies(xp: Any, fields: dict[str, Any]) -> dict[str, Any]:
    cards = xp.arange(CARDS)
    same_rank = (cards % 13 == 0) * (cards < FIRST_JOKER) * fields["match_rank"][:, None]
    matches = fields["top"][:, :1] * xp.clip((cards < 13) + same_rank, 0, 1)
    sets = {"hand": fields["hand"]}
    if "seen" in fields:
        sets["tail"], sets["pile"] = _deck(xp, fields) - fields["seen"], fields["pile"]
        sets["others"] = fields["seen"] - fields["pile"] - fields["hand"]
    if "holder" in fields:
        sets["next"] = (fields["holder"] == 2) * 1

    counts, pile, tail = (
        fields["counts"],
        fields["pile_size"][:, None],
        fields["tail_size"][:, None],
    )
    seated = (xp.arange(1, MAX_PLAYERS) < fields["players"][:, None]) * 1
    lead = counts[:, 1:] - counts[:, :1]
    found = {"sizes_fine": xp.concat([pile, tail, counts], axis=1)}
    for name, margin in ("ahead", lead), ("behind", -lead):
        margins = xp.concat([margin * seated, (margin + pile) * seated], axis=1)
        found[name] = xp.clip(margins, 0, CARDS)
    for name, held in sets.items():
        size, unsafe = held.sum(axis=1)[:, None], (held * matches).sum(axis=1)[:, None]
        by_suit = held[:, :FIRST_JOKER].reshape(-1, 4, 13).sum(axis=2)
        tally = xp.concat([size, unsafe, size - unsafe, by_suit], axis=1)
        found[f"{name}_tally"] = found[f"{name}_tally_fine"] = tally
        found[f"{name}_matching"] = 100 * unsafe // xp.clip(size, 1, CARDS)
    return found


def _deck(xp: Any, fields: dict[str, Any]) -> Any:
    cards = xp.arange(FIRST_JOKER)
    plain = (cards // 13 < fields["suits"][:, None]) & (cards % 13 < fields["ranks"][:, None])
    return xp.concat([plain * 1, (xp.arange(2) < fields["jokers"][:, None]) * 1], axis=1)
