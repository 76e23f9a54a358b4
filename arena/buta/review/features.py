"""What the value network is told of each seat: tallies that do not depend on names of cards."""

import math

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each
from pigpen.games.buta.rules import matching
from pigpen.games.cards import CARDS, JOKERS, ONE_SUIT
from pigpen.games.state import all_seats, seats_from

_CENTRE, _STANDING, _HAND = 8, 12, 6
FEATURES = _CENTRE + _STANDING + 3 * _HAND


def seat_features(states: np.ndarray, players: int) -> np.ndarray:
    """`(games, players, FEATURES)` for running games."""
    features = np.empty((len(states), players, FEATURES), np.float32)
    _describe(states, features)
    return features


@kernel
def _describe(states: np.ndarray, features: np.ndarray) -> None:
    for row in range(len(states)):
        game = states[row]
        centre, mover = _centre(game), _hand(game, game.mover)
        for seat in each(all_seats(game)):
            hands = _hand(game, seat) + _hand(game, _rival(game, seat)) + mover
            for index, value in enumerate(centre + _standing(game, seat) + hands):
                features[row, seat, index] = value


@kernel
def _centre(game: State) -> tuple[float, ...]:
    deck, tail, pile = count(game.deck), max(count(game.tail), 1), count(game.pile)
    return (
        tail / deck,
        2 / tail,
        1.0 * (tail == 1),
        2 * pile / deck,
        1 / (1 + pile),
        2 * count(game.tail & matching(game.top, game.match_rank)) / tail,
        count(game.tail & JOKERS) / math.sqrt(tail),
        1.0 * _can_trap(game),
    )


@kernel
def _standing(game: State, seat: int) -> tuple[float, ...]:
    """The seat's lead over its closest rival, now and after a take, and its place in the turn."""
    rival, stake = _rival(game, seat), count(game.pile) + 1
    lead, tail = count(game.hands[rival]) - count(game.hands[seat]), count(game.tail)
    wait = seats_from(game, game.mover, seat)
    after_take = lead + stake * ((rival == game.mover) - (seat == game.mover))
    takes = count(game.tail & matching(game.top, game.match_rank)) / max(tail, 1)
    return (
        _squash(lead, 1),
        _squash(lead, 8),
        _squash(lead, 1 + tail),
        _squash(lead - stake, 2),
        _squash(lead + stake, 2),
        _squash(after_take, 1),
        (takes * np.sign(after_take) + (1 - takes) * np.sign(lead)) * (tail == 1),
        1.0 * (wait == 0),
        1.0 * (wait == 1),
        wait / game.players,
        1.0 * (rival == game.mover),
        ((tail - 1 - wait) % game.players == 0) / math.sqrt(max(tail, 1)),
    )


@kernel
def _hand(game: State, seat: int) -> tuple[float, ...]:
    hand = game.hands[seat] if game.play_from_hand else 0
    safe = count(hand & ~matching(game.top, game.match_rank))
    suits = longest = 0
    for suit in range(4):
        length = count(hand & ONE_SUIT << 13 * suit)
        suits, longest = suits + (length > 0), max(longest, length)
    return (
        3 * count(game.hands[seat]) / count(game.deck),
        1.0 * (safe == 0),
        _squash(safe, 3),
        suits / 2 - 1,
        _squash(count(hand) - longest, 3),
        1.0 * (hand & JOKERS != 0),
    )


@kernel
def _rival(game: State, seat: int) -> int:
    """The other seat with the fewest cards. Of several, it is the first to the left."""
    rival, fewest = seat, CARDS + 1
    for places in range(1, game.players):
        other = (seat + places) % game.players
        if count(game.hands[other]) < fewest:
            rival, fewest = other, count(game.hands[other])
    return rival


@kernel
def _can_trap(game: State) -> bool:
    """Whether the mover has a safe card to which the next seat has no safe reply."""
    replies = game.hands[(game.mover + 1) % game.players]
    safe = game.hands[game.mover] & ~matching(game.top, game.match_rank)
    traps = False
    for card in each(safe if game.play_from_hand else 0):
        traps |= replies & ~matching(card, game.match_rank) == 0
    return traps


@kernel
def _squash(number: int, scale: int) -> float:
    return number / (abs(number) + scale)
