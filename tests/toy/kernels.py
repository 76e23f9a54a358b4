"""Nim: the players take one to three sticks in turn, and whoever takes the last one wins."""

from pigpen.core.jit import kernel
from pigpen.core.jit.bits import each, has
from pigpen.games.chance import DEALING, below, draw
from pigpen.games.state import RUNNING, TERMINATED, all_seats, state_dtype

MAX_PLAYERS, MOST_STICKS = 3, 12
STATE = state_dtype(
    MAX_PLAYERS, [("most", "i1"), ("sticks", "i1"), ("mover", "i1"), ("winner", "i1")]
)
ACTIONS = 3
FALLBACK = 0  # Action `a` takes `a + 1` sticks, and there is always one to take.


@kernel
def start(game, seed):
    game.seed, game.clock, game.status = seed, 0, RUNNING
    game.sticks = game.most - below(draw(seed, DEALING), 4)
    game.playing, game.mover, game.acting = all_seats(game), 0, 1


@kernel
def acting(game):
    return game.acting


@kernel
def legal(game, seat):
    return (1 << min(game.sticks, 3)) - 1 if has(game.acting, seat) else 0


@kernel
def allowed(game, seat, move):
    return 0 <= move < 3 and has(legal(game, seat), move) == 1


@kernel
def step(game, reward, rewards):
    game.sticks -= game.moves[game.mover] + 1
    game.clock += 1
    if game.sticks:
        game.mover = (game.mover + 1) % game.players
        game.acting = 1 << game.mover
        return
    game.status, game.playing, game.acting, game.winner = TERMINATED, 0, 0, game.mover
    for seat in each(all_seats(game)):
        rewards[seat] += 1 if seat == game.winner else -1


@kernel
def observe(game, seat, out, mask):
    for sticks in range(MOST_STICKS):
        out[sticks] = game.sticks == sticks + 1
    for action in range(3):
        mask[action] = has(legal(game, seat), action)


@kernel
def win_share(game, seat):
    return 1.0 if seat == game.winner else 0.0


@kernel
def fetch(states, row):
    pass
