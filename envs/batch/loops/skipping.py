"""The kernels with which the all-seats batch skips forced turns."""

from pigpen.core.jit import State
from pigpen.core.jit.bits import count, each
from pigpen.envs.batch.loops.placeholders import Array, asked, rules
from pigpen.games.state import RUNNING


def seats_with_a_choice(game: State) -> int:
    """The set of the seats of a running game that have several legal actions."""
    seats = 0
    for seat in each(rules.acting(game)):
        seats |= (count(rules.legal(game, seat)) > 1) << seat
    return seats


def seats_to_ask(game: State) -> int:
    """The seats with a choice. A new game may have none, and then all that act are asked."""
    return seats_with_a_choice(game) or rules.acting(game)


def play_to_a_choice(game: State, reward: int, rewards: Array) -> None:
    """Play the stored moves, and then forced turns until a seat has a choice or the game ends."""
    while True:
        for seat in each(rules.acting(game)):
            if count(rules.legal(game, seat)) == 1:
                game.moves[seat] = rules.FALLBACK
        rules.step(game, reward, rewards)
        if game.status != RUNNING or seats_with_a_choice(game):
            return


def list_asked(states: Array, seats: Array) -> None:
    """Write the set of the seats that are asked in each game."""
    for row in range(len(states)):
        seats[row] = asked(states[row])
