"""What seat 0 cannot see in a deal of Pig, and how one tick changes it.

This follows the rules of `games/pig/rules.py` again, for many states at once and with every
outcome of chance. Suits do not matter, so a hand is the number of cards that it has of each rank.
"""

from collections.abc import Callable
from itertools import product
from math import factorial, prod
from typing import NamedTuple, Self

import numpy as np

from pigpen.games.pig.options import PigRules
from pigpen.games.pig.state import LOOK, TOUCH

CARDS = 4  # A hand has this many cards, and so has a rank.
_COUNTS = CARDS + 1  # A hand holds from 0 to 4 cards of a rank.

Hand = tuple[int, ...]
# Takes a CPU's hand, whether it may touch, and whether this is the deal's first tick. Returns the
# chance of each of the game's actions.
CpuPolicy = Callable[[Hand, bool, bool], np.ndarray]


class Others(NamedTuple):
    """Hidden states. Each array has a row for each state and a column for each other seat.

    Attributes:
        touched: Whether the seat has touched its nose.
        noticed: Whether it has noticed a touched nose.
        eyesight: The row of `Opponents.notice_chances` that applies to it.
        hands: Its hand, along a third axis.
    """

    touched: np.ndarray
    noticed: np.ndarray
    eyesight: np.ndarray
    hands: np.ndarray

    def rows(self, chosen: np.ndarray) -> Self:
        return type(self)(*(part[chosen] for part in self))

    def keys(self) -> np.ndarray:
        """A number for each state, which is the same for states in which play goes on alike.

        A seat that has touched takes no more part, so it does not matter where it sits or what it
        holds. That leaves about a third of the states with four players.
        """
        seats, ranks = self.hands.shape[1:]
        sizes = (2, seats, _COUNTS**ranks)
        parts = (self.noticed.astype(np.int64), self.eyesight, hand_numbers(self.hands))
        by_seat = 1 + np.ravel_multi_index(parts, sizes)
        keys = np.zeros(len(by_seat), np.int64)
        for seat in range(seats):
            with_seat = keys * (1 + prod(sizes)) + by_seat[:, seat]
            keys = np.where(self.touched[:, seat], keys, with_seat)
        return keys


class Ticks(NamedTuple):
    """Every way in which the other seats can spend a tick, with a row for each.

    Attributes:
        sources: The number of the state in which the tick began.
        chances: The chance of this row, given that state.
        others: The seats after touching and noticing. No card has moved yet.
        passes: The rank that each seat passes, unless it has touched.
    """

    sources: np.ndarray
    chances: np.ndarray
    others: Others
    passes: np.ndarray

    def rows(self, chosen: np.ndarray) -> Self:
        return type(self)(
            self.sources[chosen],
            self.chances[chosen],
            self.others.rows(chosen),
            self.passes[chosen],
        )

    def move_cards(self, passed: int) -> tuple[Others, np.ndarray]:
        """The other seats after seat 0 has passed that rank, and the rank that it receives."""
        hands = self.others.hands.copy()
        travelling = np.full(len(hands), passed)
        for seat in range(hands.shape[1]):
            rows = np.flatnonzero(~self.others.touched[:, seat])
            hands[rows, seat, travelling[rows]] += 1
            travelling[rows] = self.passes[rows, seat]
            hands[rows, seat, travelling[rows]] -= 1
        return self.others._replace(hands=hands), travelling


class Opponents:
    """Copies of one CPU in all seats but seat 0.

    Attributes:
        notice_chances: A row for each distinct pair of chances among them, busy and looking.
    """

    def __init__(self, table: PigRules, policy: CpuPolicy) -> None:
        self._ranks = ranks = table.players
        self.notice_chances, eyesight = np.unique(
            notice_chances(table)[1:], axis=0, return_inverse=True
        )
        self._eyesight = eyesight.ravel()
        # A choice is to pass a rank on purpose, to pass it blindly while looking, or to touch.
        self._touch = 2 * ranks
        self._choices = np.zeros((2, 2, _COUNTS**ranks, self._touch + 1))
        for is_first, noticed, hand in product((False, True), (False, True), all_hands(ranks)):
            actions = policy(hand, noticed or CARDS in hand, is_first)
            blind_passes = actions[LOOK] * np.array(hand) / CARDS
            place = int(is_first), int(noticed), hand_numbers(np.array(hand))
            self._choices[place] = [*actions[:ranks], *blind_passes, actions[TOUCH]]

    def dealt(self, own: Hand) -> tuple[Others, np.ndarray]:
        """Every deal of the other cards, and the chance of it together with this own hand."""
        seats = self._ranks - 1
        every_hand = np.array(all_hands(self._ranks), np.int8)
        deals = every_hand[np.array(list(product(range(len(every_hand)), repeat=seats)))]
        deals = deals[(deals.sum(axis=1) + own == CARDS).all(axis=1)]
        factorials = np.array([factorial(count) for count in range(_COUNTS)], float)
        # This is the multivariate hypergeometric distribution.
        orders = factorials[CARDS] ** (2 * self._ranks) / factorial(CARDS * self._ranks)
        chances = orders / factorials[deals].prod(axis=(1, 2)) / factorials[list(own)].prod()
        nobody = np.zeros((len(deals), seats), np.bool_)
        eyesight = np.tile(self._eyesight, (len(deals), 1))
        return Others(nobody, nobody.copy(), eyesight, deals), chances

    def ticks(self, before: Others, is_first: bool) -> Ticks:
        """What the seats can choose in each of these states, and who can then notice."""
        count, seats = before.touched.shape
        ticks = Ticks(np.arange(count), np.ones(count), before, np.zeros((count, seats), np.int64))
        looks = np.zeros((count, seats), np.int64)
        for seat in range(seats):
            noticed = ticks.others.noticed[:, seat].astype(np.int64)
            hands = hand_numbers(ticks.others.hands[:, seat])
            chances = self._choices[int(is_first), noticed, hands]
            chances[ticks.others.touched[:, seat]] = np.eye(self._touch + 1)[self._touch]
            ticks, rows, choices = _branch(ticks, chances)
            looks = looks[rows]
            looks[:, seat] = choices // self._ranks == 1
            ticks.passes[:, seat] = choices % self._ranks
            ticks.others.touched[:, seat] = choices == self._touch
        for seat in range(seats):
            touched, noticed, eyesight, _ = ticks.others
            one_nose = self.notice_chances[eyesight[:, seat], looks[:, seat]]
            missed = (1 - one_nose) ** touched.sum(axis=1)
            missed[noticed[:, seat] | touched[:, seat]] = 0
            ticks, rows, notices = _branch(ticks, np.stack([missed, 1 - missed], axis=1))
            looks = looks[rows]
            ticks.others.noticed[:, seat] = notices
        return ticks


def notice_chances(table: PigRules) -> np.ndarray:
    """Each seat's chance of noticing one nose: first while it is busy, then while it looks."""
    chances = np.empty((table.players, 2))
    chances[:, 0], chances[:, 1] = table.notice_busy, table.notice_looking
    return chances


def all_hands(ranks: int) -> list[Hand]:
    return [hand for hand in product(range(_COUNTS), repeat=ranks) if sum(hand) == CARDS]


def hand_numbers(hands: np.ndarray) -> np.ndarray:
    """A number for each hand along the last axis."""
    numbers: np.ndarray = hands @ _COUNTS ** np.arange(hands.shape[-1])
    return numbers


def _branch(ticks: Ticks, chances: np.ndarray) -> tuple[Ticks, np.ndarray, np.ndarray]:
    """Split each row by its possible outcomes. Also returns each new row's origin and outcome."""
    rows, outcomes = chances.nonzero()
    split = ticks.rows(rows)
    return split._replace(chances=split.chances * chances[rows, outcomes]), rows, outcomes
