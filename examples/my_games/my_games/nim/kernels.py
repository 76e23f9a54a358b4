"""The rules of Nim, as kernels over one game's state."""

from my_games.nim.options import MAX_PLAYERS, MAX_STICKS
from pigpen.core.jit import kernel
from pigpen.core.jit.bits import has
from pigpen.games.chance import DEALING, below, draw
from pigpen.games.state import NOBODY, RUNNING, TERMINATED, all_seats, state_dtype

STATE = state_dtype(
    MAX_PLAYERS,
    [("most_sticks", "i1"), ("sticks", "i1"), ("mover", "i1"), ("last_mover", "i1")],
)
ACTIONS = 3  # Action 0 takes one stick, action 1 takes two, and action 2 takes three.
FALLBACK = 0  # There is always one stick to take.


@kernel
def start(game, seed):
    game.seed, game.clock, game.status = seed, 0, RUNNING
    game.sticks = game.most_sticks - below(draw(seed, DEALING), 4)
    game.mover, game.last_mover = 0, NOBODY
    game.playing = all_seats(game)
    game.acting = 1 << game.mover


@kernel
def legal(game, seat):
    if not has(game.acting, seat):
        return 0
    return (1 << min(game.sticks, ACTIONS)) - 1


@kernel
def step(game, reward, rewards):
    game.sticks -= game.moves[game.mover] + 1
    game.clock += 1
    game.last_mover = game.mover
    if game.sticks > 0:
        game.mover = (game.mover + 1) % game.players
        game.acting = 1 << game.mover
    else:
        game.status, game.playing, game.acting = TERMINATED, 0, 0
        for seat in range(game.players):
            rewards[seat] += 1 if seat == game.last_mover else -1


@kernel
def win_share(game, seat):
    return 1.0 if seat == game.last_mover else 0.0


@kernel
def observe(game, seat, out, mask):
    for index in range(MAX_STICKS):
        out[index] = game.sticks == index + 1
    out[MAX_STICKS] = game.players
    for action in range(ACTIONS):
        mask[action] = has(legal(game, seat), action)


@kernel
def acting(game):
    return game.acting


@kernel
def allowed(game, seat, move):
    return move < ACTIONS and has(legal(game, seat), move) == 1


@kernel
def fetch(states, row):
    pass  # The state is too small to be worth prefetching.
