"""What the shared-weights network sees of Buta no Shippo.

The game is unchanged when suits or ranks are relabelled, so no feature names one. `xp` is the
array library, torch in training. Run folders hold weights for exactly these features.
"""

from typing import Any

import numpy as np

from pigpen.games.cards import CARDS, FIRST_JOKER

# The first actions each play an item, which the field "hand" lists.
ITEMS = CARDS

_SUIT = np.array([card // 13 for card in range(FIRST_JOKER)] + [17, 17])
_RANK = np.array([4 + card % 13 for card in range(FIRST_JOKER)] + [17, 17])
# Turns a set of cards into how many it has of each suit, of each rank, and of the jokers.
_TALLY = np.maximum(np.eye(18)[_SUIT], np.eye(18)[_RANK]).astype(np.float32)
_HAND, _NEXT, _REST, _TAIL, _PILE, _TOP = range(6)


def features(xp: Any, seen: dict[str, Any], rows: Any, cards: Any) -> tuple[Any, Any]:
    """Numbers for each position, and for each of `cards` in the position that `rows` names."""

    def constant(values: Any) -> Any:
        return xp.asarray(values, device=rows.device)

    tallies = _tallies(xp, seen, constant)  # (positions, places, 18)
    suits, jokers = tallies[:, :, :4], tallies[:, :, 17]
    sizes = suits.sum(axis=2) + jokers
    by_rank = seen["match_rank"][:, None]

    top = tallies[:, _TOP, None, :17]
    weights = xp.concat([top[:, :, :4], top[:, :, 4:] * by_rank[:, None]], axis=2)
    match_top = (tallies[:, :_PILE, :17] * weights).sum(axis=2)
    context = [
        *_standings(xp, seen, constant),
        *_counts(sizes[:, :_PILE] - match_top),
        match_top / xp.clip(sizes[:, :_PILE], 1, None),
        jokers,
        _sorted_suits(xp, suits).reshape(-1, 24) / 4,
    ]

    same_suit = tallies[rows, :, constant(_SUIT)[cards]]
    same_rank = tallies[rows, :, constant(_RANK)[cards]] * by_rank[rows]
    plain = (cards < FIRST_JOKER)[:, None] * 1.0
    same_suit, same_rank, of = same_suit * plain, same_rank * plain, sizes[rows][:, :_PILE]
    matched = (same_suit + same_rank)[:, :_PILE]
    items = [
        1 - plain,
        (same_suit + same_rank)[:, _TOP:],
        same_suit[:, :_TOP] / 4,
        same_rank[:, :_TOP] / 2,
        matched / xp.clip(of, 1, None),
        *_counts(xp.clip(of - matched, 0, None)[:, _NEXT:]),
        1 / (1 + same_suit[:, :_REST]),
    ]
    return xp.concat(context, axis=1), xp.concat(items, axis=1)


def _tallies(xp: Any, seen: dict[str, Any], constant: Any) -> Any:
    """What lies in each place, as far as the memory level tells."""
    sets = [seen[name] for name in ("hand", "top", "seen", "pile") if name in seen]
    if "holder" in seen:
        sets.append(xp.clip(1 - xp.abs(seen["holder"] - 2), 0, None))
    counted = xp.stack(sets, axis=1) @ constant(_TALLY)
    hand, top = counted[:, 0], counted[:, 1]
    shown, pile = (counted[:, 2], counted[:, 3]) if "seen" in seen else (hand + top, top)
    others = shown - hand - pile
    following = counted[:, 4] if "holder" in seen else others / (seen["players"][:, None] - 1)
    suits, ranks = seen["suits"][:, None], seen["ranks"][:, None]
    deck = [
        (constant(np.arange(4)) < suits) * ranks,
        (constant(np.arange(13)) < ranks) * suits,
        seen["jokers"][:, None],
    ]
    tail = xp.concat(deck, axis=1) - shown
    return xp.stack([hand, following, others - following, tail, pile, top], axis=1)


def _standings(xp: Any, seen: dict[str, Any], constant: Any) -> list[Any]:
    counts, pile, tail = seen["counts"], seen["pile_size"][:, None], seen["tail_size"][:, None]
    seated = constant(np.arange(1, 5)) < seen["players"][:, None]
    leads = (counts[:, 1:] - counts[:, :1]) * seated
    lead = xp.amin(xp.where(seated, leads, 99), axis=1, keepdims=True)
    # As things stand, after taking the pile, and after the next seat takes it.
    margins = xp.concat([leads, lead, lead - pile - 1, leads[:, :1] + pile + 2], axis=1)
    return [
        seated * 1.0,
        xp.stack([seen["match_rank"], seen["again"], seen["jokers"] / 2], axis=1),
        *_counts(xp.concat([counts, pile, tail], axis=1)),
        margins / 16,
        xp.clip(margins / 2, -1, 1),
        (tail == constant(np.arange(1, 5))) * 1.0,
    ]


def _counts(counts: Any) -> list[Any]:
    """Two scales, because the difference between 0 and 1 matters more than between 20 and 21."""
    return [counts / 16, 1 / (1 + counts)]


def _sorted_suits(xp: Any, suits: Any) -> Any:
    """The suits in an order that depends on the cards alone, the top card's first."""
    key = suits[:, _TOP]
    for place in (_HAND, _NEXT, _TAIL, _PILE):
        key = key * 14 + suits[:, place]
    order = xp.argsort(-key, axis=1)
    return suits[xp.arange(suits.shape[0], device=suits.device)[:, None], :, order]
