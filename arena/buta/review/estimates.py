"""The win chances of moves at a table that is too large to solve. Each is a `MoveValues`."""

import numpy as np

from pigpen.agents.exported import ExportedAgent
from pigpen.arena.buta.review.look_ahead import look_ahead
from pigpen.arena.buta.review.outcomes import results, results_of_flipping, successors
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import FIRST_JOKER
from pigpen.solver.buta.states import flags, observe_movers

# In the last cards, long forced lines decide the game, and a model alone is least reliable.
LAST_CARDS = 3
# A game can spend hundreds of turns in its last cards, so their trees are the smaller.
_NODES_IN_LAST_CARDS, _NODES_FOR_A_CLOSE_LOOK = 64, 400


def by_shuffling(players: int, states: np.ndarray) -> np.ndarray:
    """At a table without a hand, the mean result over many shuffles of the tail."""
    values = np.full((len(states), FLIP + 1, players), np.nan)
    values[:, FLIP] = results_of_flipping(states)[:, :players]
    return values


class ModelEstimates:
    """What a model with the output `win_chances` makes of games with this many players."""

    def __init__(self, model: ExportedAgent, players: int) -> None:
        self._model, self._players = model, players

    def first_look(self, states: np.ndarray) -> np.ndarray:
        """The model's values, with a short search in the last cards. This suits a whole game."""
        values = self.without_search(states)
        late = np.bitwise_count(states["tail"]) <= LAST_CARDS
        if late.any():
            values[late] = look_ahead(self.without_search, states[late], _NODES_IN_LAST_CARDS)
        return values

    def close_look(self, states: np.ndarray) -> np.ndarray:
        """The values after a longer search, which suits a few positions."""
        return look_ahead(self.without_search, states, _NODES_FOR_A_CLOSE_LOOK)

    def without_search(self, states: np.ndarray) -> np.ndarray:
        """The model's own values, by seat. Only the flip of the last card is left to the rules."""
        observations, masks = observe_movers(states, self._model.memory)
        chances = self._model.win_chances(observations, masks)[..., : self._players]
        chances = chances.astype(float).clip(0, 1)
        _fill_in_suits(chances)
        # A user's model need not make its shares add up, and may give them all as 0.
        chances += np.finfo(float).eps
        chances /= chances.sum(axis=2, keepdims=True)
        # The model lists the mover first, and then the other seats in the order of play.
        places = (np.arange(self._players) - states["mover"][:, None, None]) % self._players
        values = np.where(masks[..., None], np.take_along_axis(chances, places, axis=2), np.nan)

        ending = np.bitwise_count(states["tail"]) == 1
        if ending.any():
            last_cards = flags(states["tail"][ending]).argmax(axis=1)
            ends = successors(states[ending], last_cards)
            values[ending, FLIP] = results(ends)[:, : self._players]
        return values


def _fill_in_suits(chances: np.ndarray) -> None:
    """A model of the suits encoding values one card of each suit. Give the others its values."""
    players = chances.shape[2]
    by_suit = chances[:, :FIRST_JOKER].reshape(-1, 4, 13, players)
    has_value = by_suit.any(axis=3, keepdims=True)
    filled = np.where(has_value, by_suit, by_suit.max(axis=2, keepdims=True))
    chances[:, :FIRST_JOKER] = filled.reshape(-1, FIRST_JOKER, players)
