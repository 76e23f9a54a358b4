"""The rules that the simple CPUs of Buta no Shippo follow."""

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, lowest, select
from pigpen.core.jit.rows import gather
from pigpen.envs.buta.observation import AT
from pigpen.games.buta.rules import FLIP, deck_of, matching
from pigpen.games.cards import CARDS, JOKERS, NO_CARD

RANDOM, ALWAYS_FLIP, SAFE, TIPS = range(4)


@kernel
def choices(policy: int, game: State, seat: int, legal: int) -> int:
    return _choices(policy, legal, game.top, game.match_rank, game.tail)


@kernel
def choices_seen(policy: int, observation: np.ndarray, legal: int) -> int:
    top, tail = gather(observation, AT.top, CARDS), 0
    if policy == TIPS:
        deck = deck_of(observation[AT.suits], observation[AT.ranks], observation[AT.jokers])
        tail = deck & ~gather(observation, AT.seen, CARDS)
    card = lowest(top) if top else NO_CARD
    return _choices(policy, legal, card, observation[AT.match_rank], tail)


@kernel
def _choices(policy: int, legal: int, top: int, match_rank: int, tail: int) -> int:
    if policy == RANDOM:
        return legal
    hand = 0 if policy == ALWAYS_FLIP else legal & ~(1 << FLIP)
    safe = select(hand & JOKERS != 0, hand & JOKERS, hand & ~matching(top, match_rank))
    if policy == TIPS:
        safe = _best_traps(safe, match_rank, tail)
    return safe | (safe == 0) << FLIP


@kernel
def _best_traps(cards: int, match_rank: int, tail: int) -> int:
    """Those of `cards` that the most cards in the tail would match."""
    best = most = 0
    for card in each(cards):
        catches = count(tail & matching(card, match_rank))
        best = select(catches > most, 0, best) | (catches >= most) << card
        most = max(most, catches)
    return best
