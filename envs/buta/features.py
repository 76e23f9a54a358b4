"""What the shared-weights network sees of Buta no Shippo. No feature names a suit or a rank."""

from typing import Any

import numpy as np

from pigpen.envs.features import Features, Group
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import CARDS, FIRST_JOKER

_SUITS = Group([range(13 * suit, 13 * suit + 13) for suit in range(4)], width=1)
_RANKS = Group([range(rank, FIRST_JOKER, 13) for rank in range(13)], width=0.25)
_CARDS = Group([[card] for card in range(FIRST_JOKER)], width=0)
_JOKERS = range(FIRST_JOKER, CARDS)

_GROUPS = (_SUITS, _RANKS, _CARDS)
_OTHERS = (_JOKERS, [FLIP])

# This matrix turns a set of cards into its tallies: 4 by suit, 13 by rank, and 1 of the jokers.
_TALLY = np.array(
    [np.isin(range(CARDS), list(cards)) for cards in (*_SUITS.actions, *_RANKS.actions, _JOKERS)],
    np.float32,
)
# The places where a card can be. `_NEXT` is the next seat's hand, and `_REST` those of the seats
# after it. A slice `[:_PILE]` takes the four places from which a card can still be played.
_HAND, _NEXT, _REST, _TAIL, _PILE, _TOP = range(6)


def _compute(xp: Any, seen: dict[str, Any]) -> tuple[Any, list[Any]]:
    """`Features.compute`. Every array has the batch as its last axis."""
    tallies = _tallies(xp, seen)
    suits, jokers = tallies[:, :4], tallies[:, 17]
    ranks = tallies[:, 4:17] * seen["match_rank"]  # Ranks are hidden where they do not match.
    sizes = (suits.sum(axis=1) + jokers)[:_PILE]
    per_card = 1 / xp.clip(sizes, 1, None)

    # For each card: whether it matches the top card, and whether playing it would leave the next
    # seat with no safe card in its hand.
    unsafe = (suits[_TOP, :, None] + ranks[_TOP]).reshape(FIRST_JOKER, -1)
    other_suits = sizes[:, None] - suits[:_PILE]
    safe_replies = (other_suits[_NEXT, :, None] - ranks[_NEXT]).reshape(FIRST_JOKER, -1)
    traps = xp.clip(1 - safe_replies, 0, 1)
    safe = seen["hand"][:FIRST_JOKER] * (1 - unsafe)

    # For each place: how many of its cards match the top card.
    same_suit = (suits[:_PILE] * suits[_TOP]).sum(axis=1)
    same_rank = (ranks[:_PILE] * ranks[_TOP]).sum(axis=1)
    matching = same_suit + same_rank

    position = [
        *_standings(xp, seen),
        *_scales(sizes - matching),
        matching * per_card,
        jokers,
        xp.clip((safe * traps).sum(axis=0, keepdims=True), 0, 1),
    ]
    by_suit = [
        suits / 4,
        suits[:_PILE] * per_card[:, None],
        1 / (1 + suits[:_PILE]),
        1 / (1 + other_suits),
    ]
    by_rank = [ranks / 2, ranks[_NEXT:_PILE] * per_card[_NEXT:, None]]
    return xp.concat(position), [xp.concat(by_suit), xp.concat(by_rank), xp.stack([unsafe, traps])]


def _tallies(xp: Any, seen: dict[str, Any]) -> Any:
    """What lies in each place, as far as the memory level tells, as `(places, 18, batch)`."""
    tally = xp.asarray(_TALLY, device=seen["hand"].device)
    hand, top = tally @ seen["hand"], tally @ seen["top"]
    if "seen" in seen:
        shown, pile = tally @ seen["seen"], tally @ seen["pile"]
    else:
        shown, pile = hand + top, top
    others = shown - hand - pile
    if "holder" in seen:
        held_by_next = xp.clip(1 - xp.abs(seen["holder"] - 2), 0, None)  # It is `holder == 2`.
        following = tally @ held_by_next
    else:
        following = others / (seen["players"] - 1)  # The next seat gets an even share.
    deck = [
        (_column(xp, seen, range(4)) < seen["suits"]) * seen["ranks"],
        (_column(xp, seen, range(13)) < seen["ranks"]) * seen["suits"],
        seen["jokers"][None],
    ]
    return xp.stack([hand, following, others - following, xp.concat(deck) - shown, pile, top])


def _standings(xp: Any, seen: dict[str, Any]) -> list[Any]:
    """The features that depend only on the table and on how many cards lie where."""
    counts, pile, tail = seen["counts"], seen["pile_size"][None], seen["tail_size"][None]
    one_to_four = _column(xp, seen, range(1, 5))
    seated = (one_to_four < seen["players"]) * 1.0
    leads = (counts[1:] - counts[0]) * seated
    # An empty seat counts as holding the whole deck, so that it is never the closest.
    closest = xp.amin(leads + CARDS * (1 - seated), axis=0, keepdims=True)
    after_taking = closest - pile - 1
    after_next_seat_takes = leads[:1] + pile + 2
    margins = xp.concat([leads, closest, after_taking, after_next_seat_takes])
    return [
        seated,
        xp.stack([seen["match_rank"], seen["again"], seen["jokers"] / 2]),
        *_scales(xp.concat([counts, pile, tail])),
        margins / 16,
        xp.clip(margins / 2, -1, 1),
        (tail == one_to_four) * 1.0,
    ]


def _scales(counts: Any) -> list[Any]:
    """Two scales, because the step from 0 to 1 matters more than that from 20 to 21."""
    return [counts / 16, 1 / (1 + counts)]


def _column(xp: Any, seen: dict[str, Any], values: range) -> Any:
    """Constants as a column, which broadcasts over the batch, on the device of `seen`."""
    return xp.asarray(np.array(values, np.float32)[:, None], device=seen["hand"].device)


FEATURES = Features(_GROUPS, _OTHERS, _compute)
