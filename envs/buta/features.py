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

# Turns a set of cards into how many it has of each suit, of each rank, and of the jokers.
_TALLY = np.array(
    [np.isin(range(CARDS), list(cards)) for cards in (*_SUITS.actions, *_RANKS.actions, _JOKERS)],
    np.float32,
)
# Where a card can be: in the own hand, with the next seat, with the other seats, and so on.
_HAND, _NEXT, _REST, _TAIL, _PILE, _TOP = range(6)


def _compute(xp: Any, seen: dict[str, Any]) -> tuple[Any, list[Any]]:
    tallies = _tallies(xp, seen)
    suits, ranks, jokers = tallies[:, :4], tallies[:, 4:17] * seen["match_rank"], tallies[:, 17]
    sizes = (suits.sum(axis=1) + jokers)[:_PILE]
    each = 1 / xp.clip(sizes, 1, None)

    unsafe = (suits[_TOP, :, None] + ranks[_TOP]).reshape(FIRST_JOKER, -1)
    outside = sizes[:, None] - suits[:_PILE]
    replies = (outside[_NEXT, :, None] - ranks[_NEXT]).reshape(FIRST_JOKER, -1)
    traps = xp.clip(1 - replies, 0, 1)  # The next seat would have no safe card to play.
    safe = seen["hand"][:FIRST_JOKER] * (1 - unsafe)
    match_top = (suits[:_PILE] * suits[_TOP]).sum(axis=1) + (ranks[:_PILE] * ranks[_TOP]).sum(
        axis=1
    )

    position = [
        *_standings(xp, seen),
        *_scales(sizes - match_top),
        match_top * each,
        jokers,
        xp.clip((safe * traps).sum(axis=0, keepdims=True), 0, 1),
    ]
    by_suit = [suits / 4, suits[:_PILE] * each[:, None], 1 / (1 + suits[:_PILE]), 1 / (1 + outside)]
    by_rank = [ranks / 2, ranks[_NEXT:_PILE] * each[_NEXT:, None]]
    return xp.concat(position), [xp.concat(by_suit), xp.concat(by_rank), xp.stack([unsafe, traps])]


def _tallies(xp: Any, seen: dict[str, Any]) -> Any:
    """What lies in each place, as far as the memory level tells, as `(places, 18, batch)`."""
    tally = xp.asarray(_TALLY, device=seen["hand"].device)
    hand, top = tally @ seen["hand"], tally @ seen["top"]
    shown, pile = (
        (tally @ seen["seen"], tally @ seen["pile"]) if "seen" in seen else (hand + top, top)
    )
    others = shown - hand - pile
    if "holder" in seen:
        following = tally @ xp.clip(1 - xp.abs(seen["holder"] - 2), 0, None)
    else:
        following = others / (seen["players"] - 1)
    deck = [
        (_column(xp, seen, range(4)) < seen["suits"]) * seen["ranks"],
        (_column(xp, seen, range(13)) < seen["ranks"]) * seen["suits"],
        seen["jokers"][None],
    ]
    return xp.stack([hand, following, others - following, xp.concat(deck) - shown, pile, top])


def _standings(xp: Any, seen: dict[str, Any]) -> list[Any]:
    counts, pile, tail = seen["counts"], seen["pile_size"][None], seen["tail_size"][None]
    one_to_four = _column(xp, seen, range(1, 5))
    seated = (one_to_four < seen["players"]) * 1.0
    leads = (counts[1:] - counts[0]) * seated
    lead = xp.amin(leads + CARDS * (1 - seated), axis=0, keepdims=True)
    # As things stand, after taking the pile, and after the next seat takes it.
    margins = xp.concat([leads, lead, lead - pile - 1, leads[:1] + pile + 2])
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
    return xp.asarray(np.array(values, np.float32)[:, None], device=seen["hand"].device)


FEATURES = Features(_GROUPS, _OTHERS, _compute)
