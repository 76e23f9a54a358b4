"""The positions that a champion values for its move, worked out from its observations."""

from typing import NamedTuple

import numpy as np

from pigpen.agents.buta.groups import GROUPS, after, group_of
from pigpen.agents.buta.tallies import describe
from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, has
from pigpen.envs.buta.observation import state_from_observation
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.cards import CARDS
from pigpen.games.options import MAX_LIMIT

SCALES = 4
# Each value that a tally's byte can have, and its row of inputs: its size, its size up to 4, its
# sign and its parity.
_BYTES = np.arange(256).astype(np.int8)
_SCALED = np.stack(
    [_BYTES / 8, _BYTES.clip(-4, 4) / 4 - 0.5, np.sign(_BYTES) - 0.5, _BYTES % 2 - 0.5],
    axis=1,
    dtype=np.float32,
)


class Afterstates(NamedTuple):
    """A position for each group of cards that could come next, from the hand or from the tail.

    Attributes:
        tallies: What the network sees of each position.
        players: The number of players in each.
        sizes: The cards in each hand, with the own hand first, and then those in the tail.
        numbers: For each card and observation, the number of its group's position.
        group_sizes: For each card and observation, how many cards its group has.
        hand: For each card and observation, 1 if the card is in the own hand.
        tail: The same for the tail.
    """

    tallies: np.ndarray
    players: np.ndarray
    sizes: np.ndarray
    numbers: np.ndarray
    group_sizes: np.ndarray
    hand: np.ndarray
    tail: np.ndarray


def afterstates(observations: np.ndarray, tallies: int) -> Afterstates:
    """From observations with memory "perfect", for a network that reads that many tallies."""
    most, by_card = CARDS * len(observations), (CARDS, len(observations))
    found = Afterstates(
        tallies=np.empty((most, tallies), np.int8),
        players=np.empty(most, np.float32),
        sizes=np.empty((most, MAX_PLAYERS + 1), np.float32),
        numbers=np.zeros(by_card, np.int64),
        group_sizes=np.ones(by_card, np.float32),
        hand=np.zeros(by_card, np.float32),
        tail=np.zeros(by_card, np.float32),
    )
    games = np.zeros(2, BUTA.state)
    games["limit"] = MAX_LIMIT
    members = np.zeros(GROUPS, np.int64)
    listed = _list(observations, games[:1], games[1:], members, np.empty(CARDS, np.int64), found)
    return found._replace(
        tallies=found.tallies[:listed], players=found.players[:listed], sizes=found.sizes[:listed]
    )


@kernel
def _list(
    observations: np.ndarray,
    current: np.ndarray,
    scratch: np.ndarray,
    members: np.ndarray,
    groups: np.ndarray,
    found: Afterstates,
) -> int:
    """Fill `found`, and return the number of its positions.

    `groups` is room for the group of each card, and `members` for the cards of each group. The
    latter is all 0 before and afterwards.
    """
    game, listed = current[0], 0
    for row in range(len(observations)):
        state_from_observation(observations[row], game)
        possible = game.hands[0] | game.tail
        for card in each(possible):
            groups[card] = group_of(game, card)
            members[groups[card]] |= 1 << card
            found.hand[card, row] = has(game.hands[0], card)
            found.tail[card, row] = has(game.tail, card)
        for card in each(possible):
            # A group is emptied at its lowest card, so its other cards are passed over.
            cards, members[groups[card]] = members[groups[card]], 0
            if cards:
                _write(after(game, card, scratch), found, listed)
                for member in each(cards):
                    found.numbers[member, row] = listed
                    found.group_sizes[member, row] = count(cards)
                listed += 1
    return listed


@kernel
def _write(position: State, found: Afterstates, number: int) -> None:
    # An exported file passes the turn on after the last card too, which the rules do not.
    if not position.tail and not (position.again and position.last_taken):
        position.mover = 1
    describe(position, 0, found.tallies[number])
    found.players[number] = position.players
    for seat in range(MAX_PLAYERS):
        found.sizes[number, seat] = count(position.hands[seat])
    found.sizes[number, MAX_PLAYERS] = count(position.tail)


def scaled_inputs(tallies: np.ndarray) -> np.ndarray:
    """A row for each position, by scale and then by tally, as the frozen champions take it."""
    inputs = np.empty((len(tallies), SCALES, tallies.shape[1]), np.float32)
    _scale(tallies, inputs)
    return inputs.reshape(len(tallies), -1)


@kernel
def _scale(tallies: np.ndarray, inputs: np.ndarray) -> None:
    for row in range(len(tallies)):
        for index in range(tallies.shape[1]):
            tally = tallies[row, index] & 0xFF
            for scale in range(SCALES):
                inputs[row, scale, index] = _SCALED[tally, scale]
