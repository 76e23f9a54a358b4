"""Letting an agent play on from given positions, with the tail shuffled anew."""

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, nth
from pigpen.envs.batch.lineup import Lineup
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import MAX_PLAYERS, ButaRules
from pigpen.games.buta.rules import legal, matching, put_down, start
from pigpen.games.cards import CARDS
from pigpen.games.chance import DEALING, PLAYING, below, draw, fraction, shuffle
from pigpen.games.options import MAX_LIMIT

_ALL_CARDS = (1 << CARDS) - 1
_CARELESS = 0.05  # how often a scattered game's player picks among all its cards, safe or not


class Playouts:
    """Copies of some games, with `agent` in every seat and no turn limit.

    Copies of one position with the same seed meet the same order of the tail.
    """

    def __init__(self, agent: Agent, states: np.ndarray, seeds: np.ndarray) -> None:
        self.states = states.copy()
        _redeal(self.states, seeds)
        self._lineup = Lineup(BUTA, [agent], np.zeros((len(states), states["players"][0])))
        self._rewards = np.zeros((len(states), MAX_PLAYERS))

    def step(self, actions: np.ndarray | None = None) -> None:
        """Play a turn in each running game: one of `actions`, or else the agent's choice."""
        rows = np.flatnonzero(self.states["tail"])
        if actions is None:
            self._lineup.choose(self.states, rows)
        else:
            self.states["moves"] = actions[:, None]
        BUTA.loops.advance(self.states, rows, 0, self._rewards)


def scattered(rules: ButaRules, seeds: np.ndarray) -> np.ndarray:
    """Running games from all stages, most of them late, as good and bad players reach them."""
    states = np.zeros(len(seeds), BUTA.state)
    rules.write(states)
    states["limit"] = MAX_LIMIT
    _scatter(states, seeds)
    return states


def successors(states: np.ndarray, cards: np.ndarray) -> np.ndarray:
    """Each game after its card has come down, from the hand or the tail."""
    states = states.copy()
    states["limit"] = MAX_LIMIT
    _put_down(states, cards)
    return states


@kernel
def _put_down(states: np.ndarray, cards: np.ndarray) -> None:
    for row in range(len(states)):
        put_down(states[row], cards[row])


@kernel
def _redeal(states: np.ndarray, seeds: np.ndarray) -> None:
    for row in range(len(states)):
        game, size = states[row], 0
        for card in each(game.tail):
            game.order[size] = card
            size += 1
        shuffle(game.order, size, draw(seeds[row], DEALING))
        game.positions, game.seed, game.limit = (1 << size) - 1, seeds[row], MAX_LIMIT


@kernel
def _scatter(states: np.ndarray, seeds: np.ndarray) -> None:
    for row in range(len(states)):
        game, key = states[row], draw(seeds[row], PLAYING)
        start(game, seeds[row])
        tail_size = 1 + int(count(game.deck) * fraction(draw(key, 0)) ** 2)
        while count(game.tail) > tail_size:
            put_down(game, _some_card(game, key))
        game.clock = 0


@kernel
def _some_card(game: State, key: int) -> int:
    """Each seat flips at a rate of its own, and otherwise nearly always plays a safe card."""
    turn = draw(key, 1 + MAX_PLAYERS + game.clock)
    cards = legal(game, game.mover) & _ALL_CARDS
    if fraction(draw(turn, 0)) > _CARELESS:
        cards &= ~matching(game.top, game.match_rank)
    if not cards or fraction(draw(turn, 1)) < 0.05 + fraction(draw(key, 1 + game.mover)) ** 2:
        cards = game.tail
    return nth(cards, below(draw(turn, 2), count(cards)))
