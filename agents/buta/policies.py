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
    tail = 0
    if policy == TIPS:  # Only its memory level shows which cards have left the tail.
        deck = deck_of(observation[AT.suits], observation[AT.ranks], observation[AT.jokers])
        tail = deck & ~gather(observation, AT.seen, CARDS)
    on_top = gather(observation, AT.top, CARDS)
    top = lowest(on_top) if on_top else NO_CARD
    return _choices(policy, legal, top, observation[AT.match_rank], tail)


@kernel
def _choices(policy: int, legal: int, top: int, match_rank: int, tail: int) -> int:
    """The set of a CPU's equally likely moves."""
    if policy == RANDOM:
        return legal
    hand = 0 if policy == ALWAYS_FLIP else legal & ~(1 << FLIP)
    jokers = hand & JOKERS
    safe = select(jokers != 0, jokers, hand & ~matching(top, match_rank))
    if policy == TIPS:
        safe = _best_traps(safe, match_rank, tail)
    must_flip = safe == 0
    return safe | (must_flip << FLIP)


@kernel
def _best_traps(cards: int, match_rank: int, tail: int) -> int:
    """Those of `cards` that the most cards in the tail would match."""
    best = most = 0
    for card in each(cards):
        catches = count(tail & matching(card, match_rank))
        # A better card empties the set, and one that is at least as good joins it.
        best = select(catches > most, 0, best) | ((catches >= most) << card)
        most = max(most, catches)
    return best
