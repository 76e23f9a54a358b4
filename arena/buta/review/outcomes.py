"""What positions lead to by the rules alone. Nothing here reads the order of a tail."""

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import each, has
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.buta.rules import legal, put_down, win_share
from pigpen.games.cards import CARDS
from pigpen.games.options import MAX_LIMIT
from pigpen.games.state import all_seats

# With this many, a share's standard error is at most 0.8 points.
SHUFFLES = 4000
# A move whose win chance is within this of the best is just as good.
AS_GOOD = 0.001


def without_turn_limit(states: np.ndarray) -> np.ndarray:
    """A copy of the games that `max_turns` will not truncate."""
    states = states.copy()
    states["limit"] = MAX_LIMIT
    return states


def successors(states: np.ndarray, cards: np.ndarray) -> np.ndarray:
    """Each game after its card has come down from the hand or the tail, with no turn limit."""
    states = without_turn_limit(states)
    _put_down(states, cards.astype(np.int64))
    return states


def results(states: np.ndarray) -> np.ndarray:
    """Each seat's share of the win in finished games, as `(games, MAX_PLAYERS)`."""
    shares = np.zeros((len(states), MAX_PLAYERS))
    _win_shares(states, shares)
    return shares


def results_of_flipping(states: np.ndarray) -> np.ndarray:
    """The mean of `results` if every turn from here on is a flip.

    All the games meet the same shuffles, so that neighbouring turns have much the same error.
    """
    decks = np.random.default_rng(0).permuted(np.tile(np.arange(CARDS), (SHUFFLES, 1)), axis=1)
    shares = np.zeros((len(states), MAX_PLAYERS))
    _flip_to_the_end(without_turn_limit(states), np.zeros(1, BUTA.state), decks, shares)
    return shares / SHUFFLES


def chances_with_best_moves(states: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each seat's win chance in running games, given the chances after each action."""
    chances = np.zeros((len(states), values.shape[2]))
    _share_all(states, np.ascontiguousarray(values), chances)
    return chances


@kernel
def share_after_best_move(game: State, values: np.ndarray, chances: np.ndarray) -> None:
    """Give the mover its best chance, and share the rest as its equally good moves do on average.

    A seat with no hope left can still pick the winner. Without the average, an estimate's last
    digit would say whom it picks. `values` are by action and seat, and `chances` by seat.
    """
    actions, opponents = legal(game, game.mover), all_seats(game) & ~(1 << game.mover)
    best = 0.0
    for action in each(actions):
        best = max(best, values[action, game.mover])
    total = 0.0
    for seat in each(opponents):
        chances[seat] = 0
        for action in each(actions):
            if values[action, game.mover] >= best - AS_GOOD:
                chances[seat] += values[action, seat]
        total += chances[seat]
    if total > 0:
        for seat in each(opponents):
            chances[seat] *= (1 - best) / total
    chances[game.mover] = best


@kernel
def _share_all(states: np.ndarray, values: np.ndarray, chances: np.ndarray) -> None:
    for row in range(len(states)):
        share_after_best_move(states[row], values[row], chances[row])


@kernel
def _put_down(states: np.ndarray, cards: np.ndarray) -> None:
    for row in range(len(states)):
        put_down(states[row], cards[row])


@kernel
def _win_shares(states: np.ndarray, shares: np.ndarray) -> None:
    for row in range(len(states)):
        for seat in each(all_seats(states[row])):
            shares[row, seat] = win_share(states[row], seat)


@kernel
def _flip_to_the_end(
    states: np.ndarray, scratch: np.ndarray, decks: np.ndarray, shares: np.ndarray
) -> None:
    for row in range(len(states)):
        for deck in range(len(decks)):
            scratch[0] = states[row]
            game = scratch[0]
            for place in range(CARDS):
                if has(game.tail, decks[deck, place]):
                    put_down(game, decks[deck, place])
            for seat in range(game.players):
                shares[row, seat] += win_share(game, seat)
