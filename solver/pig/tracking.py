"""Which situation of the model a real seat is in, from the cards that it sees."""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from pigpen.solver.pig.model import after_exchange, shapes


class Places(NamedTuple):
    """Where some seats are in the model, with a row for each.

    Attributes:
        situations: The number of the seat's situation.
        ranks: The real rank that each of the model's ranks stands for.
    """

    situations: np.ndarray
    ranks: np.ndarray


class Exchanges(NamedTuple):
    """What some seats did in one tick. The ranks are the model's, from before that tick.

    Attributes:
        passed: The rank that the seat passed.
        received: The rank that it received.
        possible: Whether one such exchange explains its new hand at all.
        places: Where it is after the tick.
    """

    passed: np.ndarray
    received: np.ndarray
    possible: np.ndarray
    places: Places


def first_places(hands: np.ndarray) -> Places:
    """The places of seats that have just been dealt these hands, which are counts by rank."""
    ranks = np.argsort(-hands, axis=1, kind="stable")
    all_shapes = np.array(shapes(hands.shape[1]))
    matches = (np.take_along_axis(hands, ranks, axis=1)[:, None] == all_shapes).all(axis=2)
    return Places(len(all_shapes) + matches.argmax(axis=1), ranks)


def exchanges(before: Places, hands: np.ndarray, real_received: np.ndarray) -> Exchanges:
    """One tick of each seat, worked out from its new hand and the rank that it received."""
    size = hands.shape[1]
    old_hands, targets, orders = _moves(size)
    is_received = before.ranks == real_received[:, None]
    gone = old_hands[before.situations] + is_received - np.take_along_axis(hands, before.ranks, 1)
    passed, received = gone.argmax(axis=1), is_received.argmax(axis=1)
    exchange = before.situations, passed, received
    places = Places(targets[exchange], np.take_along_axis(before.ranks, orders[exchange], axis=1))
    was_held = old_hands[before.situations, passed] > 0
    return Exchanges(passed, received, was_held & (abs(gone).sum(axis=1) == 1), places)


@cache
def _moves(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each situation's hand, and `after_exchange` by situation, rank passed and rank received."""
    hands = 2 * shapes(size)  # Those of the first tick follow the others.
    targets = np.zeros((len(hands), size, size), np.int64)
    orders = np.zeros((len(hands), size, size, size), np.int64)
    for (situation, hand), passed, received in product(enumerate(hands), range(size), range(size)):
        if hand[passed]:
            following, order = after_exchange(hand, passed, received)
            targets[situation, passed, received] = hands.index(following)
            orders[situation, passed, received] = order
    return np.array(hands), targets, orders
