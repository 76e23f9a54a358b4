"""The kernels of a single game, which is `states[0]`. Each does a whole job in one call."""

from pigpen.core.jit.bits import each, lowest
from pigpen.core.jit.rows import clear
from pigpen.envs.batch.loops.placeholders import Array, observe, rules
from pigpen.games.state import RUNNING, all_seats

NOT_ALLOWED = -1


def observe_one(
    states: Array, seat: int, scales: Array, observation: Array, mask: Array, real_actions: Array
) -> None:
    """Fill `observation`, `mask`, and the seat's row of `real_actions`."""
    observe(states[0], seat, scales, observation, mask, real_actions[seat])


def allowed_one(states: Array, seat: int, move: int) -> bool:
    return rules.allowed(states[0], seat, move)


def move_one(
    states: Array, to_move: int, moves: bytes, reward: int, rewards: Array
) -> tuple[int, bool]:
    """Store moves for the lowest seats of the set `to_move`. Once all have moved, play the step.

    Returns the set of seats that must move next, or NOT_ALLOWED, and whether there are rewards or
    endings to report.
    """
    game = states[0]
    # This is `range(len(moves))`, in the form that `each` explains.
    for index in each((1 << len(moves)) - 1):
        seat = lowest(to_move)
        if not (to_move and rules.allowed(game, seat, moves[index])):
            return NOT_ALLOWED, False
        game.moves[seat] = moves[index]
        to_move &= to_move - 1  # This drops the lowest seat.
    if to_move:
        return to_move, False

    clear(rewards)
    were_playing = game.playing
    rules.step(game, reward, rewards)
    eventful = game.playing != were_playing or game.status != RUNNING
    for seat in each(all_seats(game)):
        eventful |= rewards[seat] != 0
    return game.acting, eventful
