"""Every position of a small two-player table, numbered, and the moves between them.

A position is seen from the mover's side. Positions with the same cards in the tail form a *stage*.
A flip leads to a stage with a lower number, and a card from the hand stays in the stage.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pigpen.core.errors import InputError
from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, has, nth, only
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import deck_of, give_turn, put_down, win_share
from pigpen.games.cards import CARDS, NO_CARD, members
from pigpen.games.options import MAX_LIMIT
from pigpen.games.state import RUNNING
from pigpen.solver.buta.limits import why_no_general_solution

NO_MOVE = -1


class Stage(NamedTuple):
    """A *link* is twice the number of the position reached, plus 1 if the turn passes."""

    tail: int
    span: slice  # the numbers of its positions
    cards: np.ndarray  # those that have left the tail
    flips: np.ndarray  # (positions, cards in the tail) links
    plays: np.ndarray  # (positions, cards) links counted from the stage's start, or NO_MOVE
    # By falling pile size, so the empty piles come last. Any cycle passes through one of those.
    order: np.ndarray


class Graph:
    def __init__(self, table: ButaRules) -> None:
        if problem := why_no_general_solution(table):
            raise InputError(problem)
        self._game = np.zeros(1, BUTA.state)
        table.write(self._game)
        self._game["deck"] = deck = deck_of(table.suits, table.ranks, table.jokers)
        self._game["limit"] = MAX_LIMIT
        self._tails = [0]
        for card in members(deck):
            self._tails += [tail | 1 << card for tail in self._tails]
        out = table.deck_size - np.bitwise_count(self._tails).astype(np.int64)
        self._starts = np.append(0, np.cumsum(out * 3**out // 3 + 2**out))
        self.size = int(self._starts[-1])
        self.opening = self.size - 1

    def final_scores(self) -> np.ndarray:
        """For the first positions, in which the tail is empty: 1 won, 0 level, -1 lost."""
        scores = np.empty(self._starts[1], np.int8)
        _score(self._game, scores)
        return scores

    def stages(self) -> Iterator[Stage]:
        """The stages of a running game, each after all those that it can lead to."""
        deck = self._tails[-1]
        for index, tail in enumerate(self._tails[1:], 1):
            start, stop = self._starts[index : index + 2]
            cards = np.array(members(deck & ~tail), np.int8)
            flips = np.empty((stop - start, tail.bit_count()), np.int32)
            plays = np.empty((stop - start, len(cards)), np.int32)
            piles = np.empty(stop - start, np.int8)
            _link(self._game, self._starts, tail, flips, plays, piles)
            plays[plays != NO_MOVE] -= 2 * start
            order = np.argsort(-piles, kind="stable")
            yield Stage(tail, slice(start, stop), cards, flips, plays, order)

    def states(self, stage: Stage, positions: np.ndarray) -> np.ndarray:
        """Games at these positions, counted from the stage's start."""
        states = self._game.repeat(len(positions))
        _arrange_all(states, stage.tail, positions)
        return states

    def numbers(self, states: np.ndarray) -> np.ndarray:
        """The positions of games that are known to be at this table."""
        numbers = np.empty(len(states), np.int64)
        _number_all(states, self._starts, numbers)
        return numbers

    def links(self, states: np.ndarray) -> np.ndarray:
        """Where each card leads, from the tail or from the mover's hand, and otherwise NO_MOVE."""
        links = np.full((len(states), CARDS), NO_MOVE, np.int64)
        _link_cards(states, self._game.copy(), self._starts, links)
        return links


@kernel
def _number(game: State, starts: np.ndarray) -> int:
    """Within a stage, the top card leads, and then each other card's place is a digit."""
    out = game.deck & ~game.tail
    base, size = 3 if game.pile else 2, 1
    stage = digits = 0
    for card in each(game.deck):
        if has(game.tail, card):
            stage |= 1 << count(game.deck & (1 << card) - 1)
        elif card != game.top:
            digits += size * (has(game.hands[1 - game.mover], card) + 2 * has(game.pile, card))
            size *= base
    if game.pile:
        digits += (1 << count(out)) + size * count(out & (1 << game.top) - 1)
    number: int = starts[stage] + digits
    return number


@kernel
def _arrange(game: State, tail: int, position: int) -> None:
    """The inverse of `_number`, with seat 0 to move."""
    out, base, top = game.deck & ~tail, 2, NO_CARD
    if position >= 1 << count(out):
        leading, position = divmod(position - (1 << count(out)), 3 ** (count(out) - 1))
        base, top = 3, nth(out, leading)
    own = other = 0
    for card in each(out & ~only(top)):
        position, place = divmod(position, base)
        own |= (place == 0) << card
        other |= (place == 1) << card
    _set_cards(game, tail, own, other, top)


@kernel
def _set_cards(game: State, tail: int, own: int, other: int, top: int) -> None:
    game.tail, game.pile, game.top = tail, game.deck & ~(tail | own | other), top
    game.hands[0], game.hands[1], game.clock, game.status = own, other, 0, RUNNING
    give_turn(game, 0)


@kernel
def _link(
    scratch: np.ndarray,
    starts: np.ndarray,
    tail: int,
    flips: np.ndarray,
    plays: np.ndarray,
    piles: np.ndarray,
) -> None:
    game = scratch[0]
    for position in range(len(piles)):
        _arrange(game, tail, position)
        piles[position] = count(game.pile)
        own, other, top = game.hands[0], game.hands[1], game.top
        flipped = played = 0
        for card in each(game.deck):
            link = NO_MOVE
            if has(tail | (own if game.play_from_hand else 0), card):
                _set_cards(game, tail, own, other, top)
                put_down(game, card)
                link = 2 * _number(game, starts) + game.mover
            if has(tail, card):
                flips[position, flipped] = link
                flipped += 1
            else:
                plays[position, played] = link
                played += 1


@kernel
def _link_cards(
    states: np.ndarray, scratch: np.ndarray, starts: np.ndarray, links: np.ndarray
) -> None:
    after = scratch[0]
    for row in range(len(states)):
        game = states[row]
        own, other = game.hands[game.mover], game.hands[1 - game.mover]
        for card in each(game.tail | (own if game.play_from_hand else 0)):
            _set_cards(after, game.tail, own, other, game.top)
            put_down(after, card)
            links[row, card] = 2 * _number(after, starts) + after.mover


@kernel
def _score(scratch: np.ndarray, scores: np.ndarray) -> None:
    for position in range(len(scores)):
        _arrange(scratch[0], 0, position)
        scores[position] = 2 * win_share(scratch[0], 0) - 1


@kernel
def _arrange_all(states: np.ndarray, tail: int, positions: np.ndarray) -> None:
    for row, position in enumerate(positions):
        _arrange(states[row], tail, position)


@kernel
def _number_all(states: np.ndarray, starts: np.ndarray, numbers: np.ndarray) -> None:
    for row in range(len(states)):
        numbers[row] = _number(states[row], starts)
