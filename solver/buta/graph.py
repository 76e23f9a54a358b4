"""Every position of a small table, numbered, and the moves between them.

A position is seen from the mover's side. Positions with the same cards in the tail form a *stage*.
A flip leads to a stage with a lower number, and a card from the hand stays in the stage.

A stage begins with its positions that have an empty pile. The others follow, grouped by their top
card. Within each group, the *places* of the remaining cards are the digits of a position's number.
A card's place is its holder's seat as counted from the mover's, and the place after those is the
pile.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pigpen.core.errors import InputError
from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, has, nth, only
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import MAX_PLAYERS, ButaRules
from pigpen.games.buta.rules import deck_of, give_turn, put_down, win_share
from pigpen.games.cards import CARDS, NO_CARD, members
from pigpen.games.options import MAX_LIMIT
from pigpen.games.state import RUNNING
from pigpen.solver.buta.limits import MAX_CARDS, why_too_many_positions
from pigpen.solver.buta.links import NO_MOVE

# Powers by base and exponent, which kernels look up faster than they work them out.
_POWERS = np.arange(MAX_PLAYERS + 2)[:, None] ** np.arange(MAX_CARDS + 1)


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
        if problem := why_too_many_positions(table):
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
        with_empty_pile = table.players**cards_out
        with_top_card = cards_out * (table.players + 1) ** np.maximum(cards_out - 1, 0)
        self._starts = np.append(0, np.cumsum(with_empty_pile + with_top_card))
        self.size = int(self._starts[-1])
        self.opening = self.size - 1

    def final_shares(self) -> np.ndarray:
        """Each seat's share of the win, the mover's first, in the positions whose tail is empty.

        Those positions have the lowest numbers.
        """
        shares = np.empty((self._starts[1], self._game["players"][0]))
        _share_out(self._game, shares)
        return shares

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
    places = game.players + 1 if game.pile else game.players
    in_digits = out & ~only(game.top)
    # The mover's own cards have the place 0, so they add nothing.
    position = game.players * _ones_at(game.pile & in_digits, in_digits, places)
    for place in range(1, game.players):
        position += place * _ones_at(_hand_at(game, place), in_digits, places)
    if game.pile:
        with_empty_pile = _POWERS[game.players, count(out)]
        position += with_empty_pile + _POWERS[places, count(in_digits)] * _index_in(out, game.top)
    number: int = starts[_stage_of(game.tail, game.deck)] + position
    return number


@kernel
def _stage_of(tail: int, deck: int) -> int:
    """The number of a tail's stage, which has a bit for each card of the deck."""
    stage = 0
    for card in each(tail):
        stage |= 1 << _index_in(deck, card)
    return stage


@kernel
def _ones_at(cards: int, among: int, base: int) -> int:
    """The number with a digit for each card of `among`, which is 1 for these cards and else 0."""
    number = 0
    for card in each(cards):
        number += _POWERS[base, _index_in(among, card)]
    return number


@kernel
def _hand_at(game: State, place: int) -> int:
    """The hand of the seat that comes this many after the mover."""
    seat = game.mover + place
    hand: int = game.hands[seat if seat < game.players else seat - game.players]
    return hand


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
    with_empty_pile = _POWERS[game.players, count(out)]
    places, top = game.players, NO_CARD
    if position >= with_empty_pile:
        places = game.players + 1
        top_index, position = divmod(position - with_empty_pile, _POWERS[places, count(out) - 1])
        top = nth(out, top_index)
    for seat in range(game.players):
        game.hands[seat] = 0
    pile = only(top)
    for card in each(out & ~only(top)):
        position, place = divmod(position, places)
        if place == game.players:
            pile |= 1 << card
        else:
            game.hands[place] |= 1 << card
    _set_turn(game, tail, game.hands[0], pile, top)


@kernel
def _set_turn(game: State, tail: int, own: int, pile: int, top: int) -> None:
    """Give seat 0 the hand `own` and the turn. This sets all the cards that its move can change."""
    game.tail, game.pile, game.top = tail, pile, top
    game.hands[0] = own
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
    link_to_start = 2 * starts[_stage_of(tail, game.deck)]
    for position in range(len(pile_sizes)):
        _arrange(game, tail, position)
        pile_sizes[position] = count(game.pile)
        own, pile, top = game.hands[0], game.pile, game.top
        playable = (tail | own) if game.play_from_hand else tail
        flip_column = play_column = 0
        for card in each(game.deck):
            link = NO_MOVE
            if has(playable, card):
                _set_turn(game, tail, own, pile, top)
                put_down(game, card)
                link = _link_to(game, starts)
            if has(tail, card):
                flips[position, flip_column] = link
                flip_column += 1
            else:
                plays[position, play_column] = NO_MOVE if link == NO_MOVE else link - link_to_start
                play_column += 1


@kernel
def _link_cards(
    states: np.ndarray, scratch: np.ndarray, starts: np.ndarray, links: np.ndarray
) -> None:
    after = scratch[0]
    for row in range(len(states)):
        game = states[row]
        for place in range(game.players):
            after.hands[place] = _hand_at(game, place)
        own = after.hands[0]
        playable = (game.tail | own) if game.play_from_hand else game.tail
        for card in each(playable):
            _set_turn(after, game.tail, own, game.pile, game.top)
            put_down(after, card)
            links[row, card] = _link_to(after, starts)


@kernel
def _share_out(scratch: np.ndarray, shares: np.ndarray) -> None:
    game = scratch[0]
    for position in range(len(shares)):
        _arrange(game, 0, position)
        for seat in range(game.players):
            shares[position, seat] = win_share(game, seat)


@kernel
def _arrange_all(states: np.ndarray, tail: int, positions: np.ndarray) -> None:
    for row, position in enumerate(positions):
        _arrange(states[row], tail, position)


@kernel
def _number_all(states: np.ndarray, starts: np.ndarray, numbers: np.ndarray) -> None:
    for row in range(len(states)):
        numbers[row] = _number(states[row], starts)
