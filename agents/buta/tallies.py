"""What a network of `td` sees of a position: tallies that name no suit and no rank.

A position is seen from the seat that has just moved, called `own`. An exported file computes the
same tallies with tensors, and tests check that the two agree.
"""

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, select
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.buta.rules import matching
from pigpen.games.cards import CARDS, FIRST_JOKER, JOKERS, ONE_RANK, ONE_SUIT

# The tallies come in three parts, and a network reads only as far as its tables need.
SUIT_TALLIES, RANK_TALLIES, _FOR_EACH_OTHER_SEAT = 36, 52, 11
ALL_TALLIES = RANK_TALLIES + _FOR_EACH_OTHER_SEAT * (MAX_PLAYERS - 2)
# Where the tallies of the first part begin. The four places are the own hand, the following seat's
# hand, the tail and the pile. First come four tallies by suit for each place.
_SIZES, _JOKERS, _SUMMARY = 16, 20, 24
# The second part begins with four tallies by suit for each hand and the pile, and ends with these.
_OWN_SHARED, _FOLLOWING_SHARED, _RANKS_IN_TAIL, _MATCH_RANK = range(48, RANK_TALLIES)
# The size of the hand of a seat that the table does not have.
ABSENT = -1


@kernel
def describe(game: State, seat: int, out: np.ndarray) -> None:
    """Fill `out` with as many tallies as it has room for. Each is from -CARDS to CARDS."""
    own, following = game.hands[seat], _hand(game, seat, 1)
    tail, pile = game.tail, game.pile
    order = _suit_order(game, own, following)
    for place, cards in enumerate((own, following, tail, pile)):
        _by_suit(cards, order, out, 4 * place)
        out[_SIZES + place] = count(cards)
        out[_JOKERS + place] = count(cards & JOKERS)

    # The lead is over the smallest other hand. `fewest_beyond` leaves out the following seat's.
    fewest_beyond = 2 * CARDS
    for places in range(2, game.players):
        fewest_beyond = min(fewest_beyond, count(_hand(game, seat, places)))
    lead = min(count(following), fewest_beyond) - count(own)
    taking = matching(game.top, game.match_rank)
    summary = (
        count(own & ~taking),
        count(following & ~taking),
        count(tail & ~taking),
        count(tail & taking),
        lead,
        lead - count(pile),
        min(count(following | pile), fewest_beyond) - count(own),
        _outside_longest_suit(own),
        _outside_longest_suit(following),
        np.int64(taking != 0),
        np.int64(game.again),
        np.int64(game.mover == seat),
    )
    for index, tally in enumerate(summary):
        out[_SUMMARY + index] = tally

    # A card whose rank is still in the tail can trap a flip in any suit.
    live = _matching_by_rank(game, tail)
    if len(out) > SUIT_TALLIES:
        for place, cards in enumerate((own, following, pile)):
            _by_suit(cards & live, order, out, SUIT_TALLIES + 4 * place)
        out[_OWN_SHARED] = count(own & _matching_by_rank(game, following))
        out[_FOLLOWING_SHARED] = count(following & _matching_by_rank(game, own))
        out[_RANKS_IN_TAIL] = count(live & ONE_SUIT)
        out[_MATCH_RANK] = game.match_rank

    if len(out) > RANK_TALLIES:
        for places in range(2, MAX_PLAYERS):
            at = RANK_TALLIES + _FOR_EACH_OTHER_SEAT * (places - 2)
            seated = places < game.players
            hand = _hand(game, seat, places) if seated else 0
            before = _hand(game, seat, places - 1) if seated else 0
            _by_suit(hand, order, out, at)
            about = (
                count(hand) if seated else ABSENT,
                count(hand) - count(own) if seated else 0,
                count(hand) - count(following) if seated else 0,
                _outside_longest_suit(hand),
                count(hand & JOKERS),
                count(hand & live),
                count(hand & _matching_by_rank(game, before)),
            )
            for index, tally in enumerate(about):
                out[at + 4 + index] = tally


@kernel
def seat_after(game: State, seat: int, places: int) -> int:
    """The seat that many places to the left, found without a slow division."""
    other = seat + places
    wrapped: int = other - game.players if other >= game.players else other
    return wrapped


@kernel
def _hand(game: State, seat: int, places: int) -> int:
    hand: int = game.hands[seat_after(game, seat, places)]
    return hand


@kernel
def _in_suit(cards: int, suit: int) -> int:
    size: int = count((cards >> (13 * suit)) & ONE_SUIT)
    return size


@kernel
def _suit_order(game: State, own: int, following: int) -> tuple[int, int, int, int]:
    """The top card's suit, then the others by their cards in the tail, the hands and the pile."""
    # Five comparisons sort the four keys, whose lowest two bits are their suits.
    a, b = _suit_key(game, own, following, 0), _suit_key(game, own, following, 1)
    c, d = _suit_key(game, own, following, 2), _suit_key(game, own, following, 3)
    a, b, c, d = max(a, b), min(a, b), max(c, d), min(c, d)
    a, c, b, d = max(a, c), min(a, c), max(b, d), min(b, d)
    return a & 3, max(b, c) & 3, min(b, c) & 3, d & 3


@kernel
def _suit_key(game: State, own: int, following: int, suit: int) -> int:
    """A number that sorts as `_suit_order` says. Each count of cards has four bits of it."""
    is_on_top = 0 <= game.top - 13 * suit < 13
    key: int = select(is_on_top, 1, 0)
    for cards in game.tail, following, own, game.pile:
        key = 16 * key + _in_suit(cards, suit)
    return 4 * key + suit


@kernel
def _by_suit(cards: int, order: tuple[int, int, int, int], out: np.ndarray, at: int) -> None:
    for index, suit in enumerate(order):
        out[at + index] = _in_suit(cards, suit)


@kernel
def _outside_longest_suit(hand: int) -> int:
    """How many safe cards a hand is sure to keep, by suit, whatever is put on top."""
    longest = max(_in_suit(hand, 0), _in_suit(hand, 1), _in_suit(hand, 2), _in_suit(hand, 3))
    outside: int = count(hand) - longest
    return outside


@kernel
def _matching_by_rank(game: State, cards: int) -> int:
    """Every card that has the rank of one of these, or none if ranks do not match at the table."""
    cards &= (1 << FIRST_JOKER) - 1
    ranks = (cards | (cards >> 13) | (cards >> 26) | (cards >> 39)) & ONE_SUIT
    # Multiplying by `ONE_RANK` copies the ranks into all four suits.
    matches: int = select(game.match_rank != 0, ranks * ONE_RANK, 0)
    return matches
