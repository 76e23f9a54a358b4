"""Every position of a small two-player table, numbered, and the moves between them.

A position is seen from the mover's side. Positions with the same cards in the tail form a *stage*.
A flip leads to a stage with a lower number, and a card from the hand stays in the stage.

A stage begins with its positions that have an empty pile. The others follow, grouped by their top
card. Within each group, the places of the remaining cards are the digits of a position's number.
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
from pigpen.solver.buta.links import NO_MOVE

# Where a card is that has left the tail and is not on top of the pile.
_OWN_HAND, _OTHER_HAND, _PILE = 0, 1, 2


class Stage(NamedTuple):
    """The positions with one tail, and the links of their moves. `links.py` defines a link."""

    tail: int  # a set of cards
    span: slice  # the numbers of its positions
    cards: np.ndarray  # those that have left the tail
    flips: np.ndarray  # (positions, cards in the tail) links
    plays: np.ndarray  # (positions, cards) links counted from the stage's start, or NO_MOVE
    # By falling pile size, so the empty piles come last. Any cycle passes through one of those.
    order: np.ndarray


class Graph:
    """The numbering of a table's positions. A stage's moves are worked out when it is asked for."""

    def __init__(self, table: ButaRules) -> None:
        if problem := why_no_general_solution(table):
            raise InputError(problem)
        self._game = np.zeros(1, BUTA.state)
        table.write(self._game)
        deck = deck_of(table.suits, table.ranks, table.jokers)
        self._game["deck"], self._game["limit"] = deck, MAX_LIMIT
        # Every subset of the deck is a tail. In this order, each comes after its own subsets.
        self._tails = [0]
        for card in members(deck):
            self._tails += [tail | (1 << card) for tail in self._tails]
        cards_out = table.deck_size - np.bitwise_count(self._tails).astype(np.int64)
        with_empty_pile = 2**cards_out
        with_top_card = cards_out * 3 ** np.maximum(cards_out - 1, 0)
        self._starts = np.append(0, np.cumsum(with_empty_pile + with_top_card))
        self.size = int(self._starts[-1])
        self.opening = self.size - 1

    def final_scores(self) -> np.ndarray:
        """The result of each position whose tail is empty: 1 won, 0 level, -1 lost.

        Those positions have the lowest numbers.
        """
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
            pile_sizes = np.empty(stop - start, np.int8)
            _link_stage(self._game, self._starts, tail, flips, plays, pile_sizes)
            plays[plays != NO_MOVE] -= 2 * start
            order = np.argsort(-pile_sizes, kind="stable")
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
    """The number of a game's position, given the number at which each stage `starts`."""
    out = game.deck & ~game.tail
    places = 3 if game.pile else 2
    stage, position, weight = 0, 0, 1
    for card in each(game.deck):
        if has(game.tail, card):
            stage |= 1 << _index_in(game.deck, card)
        elif card != game.top:
            # This runs for every move of every position, so it multiplies rather than branches.
            in_other_hand, in_pile = has(game.hands[1 - game.mover], card), has(game.pile, card)
            position += weight * (_OTHER_HAND * in_other_hand + _PILE * in_pile)
            weight *= places
    if game.pile:
        with_empty_pile = 1 << count(out)
        position += with_empty_pile + weight * _index_in(out, game.top)
    number: int = starts[stage] + position
    return number


@kernel
def _index_in(cards: int, card: int) -> int:
    """How many of the set `cards` are below this one."""
    index: int = count(cards & ((1 << card) - 1))
    return index


@kernel
def _link_to(game: State, starts: np.ndarray) -> int:
    """The link to a game in which seat 0 has just moved. If seat 1 is to move, the turn passed."""
    link: int = 2 * _number(game, starts) + game.mover
    return link


@kernel
def _arrange(game: State, tail: int, position: int) -> None:
    """Set up a position of a stage, with seat 0 to move. This is the inverse of `_number`."""
    out = game.deck & ~tail
    with_empty_pile = 1 << count(out)
    places, top = 2, NO_CARD
    if position >= with_empty_pile:
        top_index, position = divmod(position - with_empty_pile, 3 ** (count(out) - 1))
        places, top = 3, nth(out, top_index)
    own = other = 0
    for card in each(out & ~only(top)):
        position, place = divmod(position, places)
        own |= (place == _OWN_HAND) << card
        other |= (place == _OTHER_HAND) << card
    _set_cards(game, tail, own, other, top)


@kernel
def _set_cards(game: State, tail: int, own: int, other: int, top: int) -> None:
    """Give seat 0 the hand `own` and the turn. The cards that are named nowhere are the pile."""
    game.tail = tail
    game.hands[0], game.hands[1] = own, other
    game.pile, game.top = game.deck & ~(tail | own | other), top
    game.clock, game.status = 0, RUNNING
    give_turn(game, 0)


@kernel
def _link_stage(
    scratch: np.ndarray,
    starts: np.ndarray,
    tail: int,
    flips: np.ndarray,
    plays: np.ndarray,
    pile_sizes: np.ndarray,
) -> None:
    """Fill in a stage's links and pile sizes, by playing every card in every position."""
    game = scratch[0]
    for position in range(len(pile_sizes)):
        _arrange(game, tail, position)
        pile_sizes[position] = count(game.pile)
        own, other, top = game.hands[0], game.hands[1], game.top
        playable = (tail | own) if game.play_from_hand else tail
        flip_column = play_column = 0
        for card in each(game.deck):
            link = NO_MOVE
            if has(playable, card):
                _set_cards(game, tail, own, other, top)
                put_down(game, card)
                link = _link_to(game, starts)
            if has(tail, card):
                flips[position, flip_column] = link
                flip_column += 1
            else:
                plays[position, play_column] = link
                play_column += 1


@kernel
def _link_cards(
    states: np.ndarray, scratch: np.ndarray, starts: np.ndarray, links: np.ndarray
) -> None:
    after = scratch[0]
    for row in range(len(states)):
        game = states[row]
        own, other = game.hands[game.mover], game.hands[1 - game.mover]
        playable = (game.tail | own) if game.play_from_hand else game.tail
        for card in each(playable):
            _set_cards(after, game.tail, own, other, game.top)
            put_down(after, card)
            links[row, card] = _link_to(after, starts)


@kernel
def _score(scratch: np.ndarray, scores: np.ndarray) -> None:
    for position in range(len(scores)):
        _arrange(scratch[0], 0, position)
        scores[position] = 2 * win_share(scratch[0], 0) - 1  # Shares of 1, 1/2, 0 give 1, 0, -1.


@kernel
def _arrange_all(states: np.ndarray, tail: int, positions: np.ndarray) -> None:
    for row, position in enumerate(positions):
        _arrange(states[row], tail, position)


@kernel
def _number_all(states: np.ndarray, starts: np.ndarray, numbers: np.ndarray) -> None:
    for row in range(len(states)):
        numbers[row] = _number(states[row], starts)
