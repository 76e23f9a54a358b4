"""One deal of Pig as a partially observable decision problem for seat 0.

The ranks are numbered by seat 0's hand, with its largest set first, so all hands of one shape are
the same *situation*. A *belief* has a number for each hidden state of a situation. It is not
scaled to a sum of 1, so that it can carry the chance of getting there.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pigpen.core.errors import InputError
from pigpen.games.pig.options import PigRules
from pigpen.solver.pig.hidden import (
    CARDS,
    CpuPolicy,
    Hand,
    Opponents,
    Others,
    all_hands,
    notice_chances,
)
from pigpen.solver.pig.limits import why_no_plan

BUSY, LOOKING = ATTENTIONS = 0, 1


class Link(NamedTuple):
    """A tick in which seat 0 passes one rank and receives one, and the deal goes on.

    Attributes:
        passed: The rank that it passes.
        received: The rank that it receives.
        target: The number of the situation that follows.
        backward: The chance of this link, from each hidden state (rows) to each that follows.
        forward: The same matrix, transposed.
    """

    passed: int
    received: int
    target: int
    backward: csr_array
    forward: csr_array

    def after(self, beliefs: np.ndarray) -> np.ndarray:
        """The beliefs that follow these, with a row for each."""
        following: np.ndarray = (self.forward @ beliefs.T).T
        return following

    def before(self, values: np.ndarray) -> np.ndarray:
        """The link's part of the values of the states before it, with a row for each node."""
        earlier: np.ndarray = (self.backward @ values.T).T
        return earlier


@dataclass(frozen=True)
class Situation:
    """A shape of seat 0's hand, on the first tick or later. Each array is by hidden state.

    Attributes:
        hand: The number of cards of each rank, from the most to the fewest.
        start: The chance that the deal begins in this state. It is 0 after the first tick.
        links: What can follow, if seat 0 does not touch.
        left_last: The chance that all the other seats have touched after this tick.
        touch_loss: The chance that seat 0 loses if it touches in this tick.
        nobody_touched: Whether no nose has been touched.
        time_up_loss: The chance that seat 0 loses if time is up. Where nobody has touched, the
            real outcome depends on the whole deal, and the model counts a sure loss.
        missed: The chance that seat 0 has noticed no nose on arriving here, for each attention.
    """

    hand: Hand
    start: np.ndarray
    links: list[Link]
    left_last: np.ndarray
    touch_loss: np.ndarray
    nobody_touched: np.ndarray
    time_up_loss: np.ndarray
    missed: np.ndarray

    @property
    def size(self) -> int:
        return len(self.start)

    @property
    def has_four(self) -> bool:
        return CARDS in self.hand

    @property
    def loss_in_this_tick(self) -> np.ndarray:
        """For a seat that has noticed nothing, and touches only with four of a kind."""
        return self.touch_loss if self.has_four else self.left_last

    @cached_property
    def loss_by_noticing(self) -> np.ndarray:
        """The chance of noticing on arrival, touching and still losing, for each attention.

        Touching at once is never worse than waiting, because a seat that touches can lose only in
        a tick in which it would otherwise surely lose.
        """
        chances: np.ndarray = (1 - self.missed) * self.touch_loss
        return chances

    @cached_property
    def barred_actions(self) -> np.ndarray:
        """Infinity for each rank that is not held, and 0 for the others and for the look."""
        return np.where([*self.hand, 1], 0.0, np.inf)

    def ways_along(self, link: Link) -> list[tuple[int, int, float]]:
        """The actions that can pass the link's rank, with their attention and chance to do so."""
        look = len(self.hand)
        return [(link.passed, BUSY, 1.0), (look, LOOKING, self.hand[link.passed] / CARDS)]


# The situations of later ticks come first, in the order of `shapes`. Those of the first tick
# follow in the same order.
Model = list[Situation]


def shapes(ranks: int) -> list[Hand]:
    return sorted({tuple(sorted(hand, reverse=True)) for hand in all_hands(ranks)})


def after_exchange(hand: Hand, passed: int, received: int) -> tuple[Hand, list[int]]:
    """The next situation's hand, and for each of its ranks the number that the rank had before.

    Among sets of one size, the rank just received comes first and then the one just passed. Ticks
    that differ only by the names of the ranks then lead to the same belief.
    """
    counts = list(hand)
    counts[passed] -= 1
    counts[received] += 1
    order = sorted(
        range(len(hand)), key=lambda rank: (-counts[rank], rank != received, rank != passed)
    )
    return tuple(counts[rank] for rank in order), order


def build_model(table: PigRules, policy: CpuPolicy) -> Model:
    """The deal at `table`, where every seat but seat 0 follows `policy`."""
    if problem := why_no_plan(table):
        raise InputError(problem)
    opponents, hands = Opponents(table, policy), shapes(table.players)
    later = [_Explored(hand, is_first=False) for hand in hands]
    first = [_Explored(hand, is_first=True) for hand in hands]
    for explored in first:
        states, chances = opponents.dealt(explored.hand)
        namings = sum(sorted(one) == sorted(explored.hand) for one in all_hands(table.players))
        numbers = explored.numbers_of(states)
        explored.start = np.bincount(numbers, chances) * namings
    while unfinished := [one for one in first + later if one.unexplored]:
        for explored in unfinished:
            explored.explore(opponents, later)
    own_chances = notice_chances(table)[0]
    return [explored.situation(later, own_chances) for explored in later + first]


class _Explored:
    """The hidden states of one situation that have been found so far, and their ticks."""

    def __init__(self, hand: Hand, is_first: bool) -> None:
        self.hand, self._is_first = hand, is_first
        self.start: np.ndarray | None = None
        self.unexplored: list[Others] = []
        self._numbers: dict[int, int] = {}  # by the state's key
        self._noses: list[int] = []  # how many seats have touched in each state
        self._left_last: list[float] = []
        # For each pass and card received, arrays of chances, of states and of the next states.
        self._entries: dict[tuple[int, int], list[tuple[np.ndarray, ...]]] = defaultdict(list)

    def numbers_of(self, states: Others) -> np.ndarray:
        """The number of each state. Those that are new get the next ones, and await exploring."""
        keys, examples, inverse = np.unique(states.keys(), return_index=True, return_inverse=True)
        is_new = np.array([key not in self._numbers for key in keys.tolist()], np.bool_)
        numbers = [self._numbers.setdefault(key, len(self._numbers)) for key in keys.tolist()]
        if is_new.any():
            self.unexplored.append(states.rows(examples[is_new]))
        by_state: np.ndarray = np.array(numbers, np.int64)[inverse]
        return by_state

    def explore(self, opponents: Opponents, later: list["_Explored"]) -> None:
        """Play one tick from each state that awaits it."""
        states = Others(*map(np.concatenate, zip(*self.unexplored, strict=True)))
        self.unexplored, first_number = [], len(self._noses)
        ticks = opponents.ticks(states, self._is_first)
        ends = np.asarray(ticks.others.touched.all(axis=1))
        self._noses += states.touched.sum(axis=1).tolist()
        left_last = np.bincount(ticks.sources, np.where(ends, ticks.chances, 0))
        self._left_last += left_last.tolist()
        ticks = ticks.rows(~ends)
        by_hand = {one.hand: one for one in later}
        for passed in np.flatnonzero(self.hand).tolist():
            moved, arriving = ticks.move_cards(passed)
            for received in np.unique(arriving).tolist():
                rows = arriving == received
                hand, order = after_exchange(self.hand, passed, received)
                reached = moved.rows(rows)
                renamed = reached._replace(hands=reached.hands[:, :, order])
                sources = first_number + ticks.sources[rows]
                entry = ticks.chances[rows], sources, by_hand[hand].numbers_of(renamed)
                self._entries[passed, received].append(entry)

    def situation(self, later: list["_Explored"], own_chances: np.ndarray) -> Situation:
        ranks, size = len(self.hand), len(self._numbers)
        links = []
        for passed, received in product(range(ranks), repeat=2):
            if entries := self._entries.get((passed, received)):
                target = shapes(ranks).index(after_exchange(self.hand, passed, received)[0])
                chances, sources, reached = map(np.concatenate, zip(*entries, strict=True))
                shape = size, len(later[target]._numbers)
                matrix = csr_array((chances, (sources, reached)), shape)
                links.append(Link(passed, received, target, matrix, csr_array(matrix.T)))
        noses, left_last = np.array(self._noses), np.array(self._left_last)
        untouched = ranks - noses  # Seat 0 is among them.
        return Situation(
            hand=self.hand,
            start=np.zeros(size) if self.start is None else self.start,
            links=links,
            left_last=left_last,
            touch_loss=left_last / untouched,
            nobody_touched=noses == 0,
            time_up_loss=np.where(noses == 0, 1, 1 / untouched),
            missed=(1 - own_chances[:, None]) ** noses,
        )
