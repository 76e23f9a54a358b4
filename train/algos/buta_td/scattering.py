"""The setting `td.scattered_starts`: short games from positions that are made up.

Play seldom leads to lopsided hands, such as one that lacks two suits. But those decide endgames by
long forced lines, and a network that has not met them takes them for draws.
"""

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count
from pigpen.games.chance import draw, fraction

# A card goes to the place that pulls it hardest: a hand or the pile. A pull is the card's own luck,
# from 0 to 1, plus a leaning that its whole suit shares, from 0 to the position's skew.
_MOST_SKEW = 2.0
# The pile's pull is weaker by a handicap from this range, which gives piles of every size.
_LEAST_HANDICAP, _MOST_HANDICAP = -0.9, 0.6
# What a position draws from its key.
_TAIL, _HANDICAP, _SKEW, _LEANINGS, _LUCK = range(5)
# A scattered game makes way for the next after this many turns. It also does so with this chance
# in each turn in which a seat's share of the win is above `_DECIDED`.
_MOST_TURNS, _GIVE_UP_CHANCE, _DECIDED = 24, 0.5, 0.98


@kernel
def scatter_cards(game: State, key: int) -> None:
    """Move most cards of a game that was just dealt from its tail to the hands and the pile."""
    size = count(game.deck)
    # Squaring makes short tails the commonest.
    left_in_tail = 1 + int(size // 2 * fraction(draw(key, _TAIL)) ** 2)
    for position in range(size - left_in_tail):
        card = game.order[position]
        game.positions ^= 1 << position
        game.tail ^= 1 << card
        place = _place_of(card, game.players, key)
        if place < game.players:
            game.hands[place] |= 1 << card
        else:
            game.pile |= 1 << card
            game.top, game.under = card, game.top


@kernel
def is_spent(game: State, shares: np.ndarray, bits: int) -> bool:
    """Whether a scattered game, with these shares of the win, teaches less than a new one would."""
    largest_share = 0.0
    for seat in range(game.players):
        largest_share = max(largest_share, shares[seat])
    gives_up = largest_share > _DECIDED and fraction(bits) < _GIVE_UP_CHANCE
    return gives_up or game.clock >= _MOST_TURNS


@kernel
def _place_of(card: int, players: int, key: int) -> int:
    """The seat that gets the card, or `players` for the pile."""
    skew = _MOST_SKEW * fraction(draw(key, _SKEW))
    handicap = _LEAST_HANDICAP + (_MOST_HANDICAP - _LEAST_HANDICAP) * fraction(draw(key, _HANDICAP))
    suit_key, card_key = draw(draw(key, _LEANINGS), card // 13), draw(draw(key, _LUCK), card)
    chosen, hardest_pull = 0, 0.0
    for place in range(players + 1):
        pull = fraction(draw(card_key, place)) + skew * fraction(draw(suit_key, place))
        if place == players:
            pull -= handicap
        if pull > hardest_pull:
            chosen, hardest_pull = place, pull
    return chosen
