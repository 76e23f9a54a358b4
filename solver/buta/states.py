"""From an observation back to a game. With memory "perfect", only the tail's order is missing."""

from typing import Protocol

import numpy as np

from pigpen.core.errors import InputError
from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import each, lowest
from pigpen.core.jit.rows import gather
from pigpen.envs.buta.observation import AT
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.encodings import get_encoding
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.buta.rules import deck_of, give_turn
from pigpen.games.cards import CARDS, NO_CARD
from pigpen.games.options import MAX_LIMIT

_SIZE = BUTA.layout.sizes["perfect"]


class AskedAgent(Protocol):
    """What the solvers need to know of an agent."""

    name: str
    memory: str
    stateful: bool

    def probabilities(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray: ...


def why_needs_history(agent: AskedAgent, purpose: str) -> str | None:
    """Say why the agent cannot be asked about a position without the turns that led to it."""
    if not agent.stateful and agent.memory != "recent":
        return None
    how = "remembers earlier turns" if agent.stateful else "observes the recent moves"
    return f"{agent.name} {how}, and {purpose} needs an agent that plays by the position alone"


def require_no_history(agent: AskedAgent, purpose: str) -> None:
    """Raise the message of `why_needs_history`, if it has one."""
    if problem := why_needs_history(agent, purpose):
        raise InputError(problem)


def rebuild(observations: np.ndarray) -> np.ndarray:
    """The games in which seat 0 is to move and has these observations.

    Their tails have no order, so play them with `put_down` and not with `step`.
    """
    if np.ndim(observations) != 2 or np.shape(observations)[1] != _SIZE:
        raise InputError(
            f"observations must have shape (batch, {_SIZE}), from memory='perfect' and the cards "
            f"encoding, not {np.shape(observations)}"
        )
    states = np.zeros(len(observations), BUTA.state)
    _rebuild(np.ascontiguousarray(observations, np.int8), states)
    # Any impossible observation gives a game that is observed differently.
    if not (states["tail"].all() and np.array_equal(observe_movers(states)[0], observations)):
        raise InputError(
            f"an observation is not one of a running game of {BUTA.title} with memory='perfect'"
        )
    return states


def observe_movers(states: np.ndarray, memory: str = "perfect") -> tuple[np.ndarray, np.ndarray]:
    """What the mover of each position observes, and its mask."""
    return observe(states, states["mover"].astype(np.int64), memory)


def observe(states: np.ndarray, seats: np.ndarray, memory: str) -> tuple[np.ndarray, np.ndarray]:
    """What one seat of each position observes, and its mask."""
    if memory == "recent":
        raise InputError("a position has no earlier moves to show with memory='recent'")
    cards = get_encoding(BUTA, "cards", memory)
    observations, masks, _ = cards.observe(states, np.arange(len(states)), seats)
    return observations, masks


def flags(cards: np.ndarray) -> np.ndarray:
    """Turn sets of cards, which are bit masks, into rows with a boolean for each card."""
    as_bytes = np.ascontiguousarray(cards, "<i8")[:, None].view(np.uint8)
    return np.unpackbits(as_bytes, axis=1, count=CARDS, bitorder="little").view(bool)


@kernel
def _rebuild(observations: np.ndarray, states: np.ndarray) -> None:
    for row in range(len(states)):
        _read_rules(observations[row], states[row])
        _read_cards(observations[row], states[row])


@kernel
def _read_rules(observation: np.ndarray, game: State) -> None:
    """Numbers out of range are brought into it, so they fail the comparison afterwards."""
    game.players = min(max(observation[AT.players], 2), MAX_PLAYERS)
    game.suits = min(max(observation[AT.suits], 2), 4)
    game.ranks = min(max(observation[AT.ranks], 2), 13)
    game.jokers = 2 if observation[AT.jokers] else 0
    game.match_rank = observation[AT.match_rank] != 0
    game.again = observation[AT.again] != 0
    game.play_from_hand = observation[AT.play_from_hand] != 0
    game.deck, game.limit = deck_of(game.suits, game.ranks, game.jokers), MAX_LIMIT
    give_turn(game, 0)


@kernel
def _read_cards(observation: np.ndarray, game: State) -> None:
    game.tail = game.deck & ~gather(observation, AT.seen, CARDS)
    for card in each(game.deck & ~game.tail):
        holder = observation[AT.holder + card] - 1
        if 0 <= holder < game.players:
            game.hands[holder] |= 1 << card
        else:
            game.pile |= 1 << card
    top = gather(observation, AT.top, CARDS) & game.pile
    # If the observation names no top card of the pile, any will do: the comparison then fails.
    game.top = lowest(top or game.pile) if game.pile else NO_CARD
