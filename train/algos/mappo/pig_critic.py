"""What the central critic sees of a turn in Pig: all hands and noses, summed up."""

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, has
from pigpen.envs.layout import Field, Layout
from pigpen.games.cards import ONE_RANK
from pigpen.games.pig.state import TICKS_IN_A_DEAL, TOUCH, ranks_held, right_of, sets_held

_FIELDS = Layout(
    all=[
        Field("opponent", 5, 1, "A flag for the learner itself, or for the rule of a simple CPU."),
        Field("size", 5, 1, "Flags for 3 to 6 seats still in, and 4 over their number."),
        Field("time", 3, 1, "Whether the pace is free, and the tick at two scales."),
        Field("noses", 2, 1, "Whether any nose is touched, and the odds of seeing one if busy."),
        Field("ready", 2, 1, "Whether another seat may touch now, and whether several may."),
        Field("unaware", 5, 1, "Flags for 0 to 3 other seats that may not, and 1 over 1 more."),
        Field("may_touch", 1, 1, "Whether this seat may."),
        Field("shape", 5, 1, "Flags for a pair, two pairs, three, a card short and a card due."),
        Field("chase", 4, 1, "For its best rank: blocked, how far off at two scales, and next."),
        Field("rivals", 3, 1, "Other seats with a pair, with three, and with the fourth in sight."),
        Field("lead", 1, 1, "Its lead in sets over the seat that would lose if time ran out."),
    ]
)
_AT = _FIELDS.starts


SIZE = _FIELDS.sizes["all"]


def describe(
    states: np.ndarray, games: np.ndarray, seats: np.ndarray, opponents: np.ndarray
) -> np.ndarray:
    """`opponents` has each game's flag: 0 in self-play, 1 more than a CPU's rule, or else -1."""
    out = np.zeros((len(games), SIZE), np.float32)
    _describe_all(states, games, seats, opponents, out)
    return out


@kernel
def _describe_all(
    states: np.ndarray, games: np.ndarray, seats: np.ndarray, opponents: np.ndarray, out: np.ndarray
) -> None:
    last = -1
    ready = pairs = threes = close = 0  # sets of seats, which all turns of a game share
    for turn, row in enumerate(games):
        game, seat, seen = states[row], seats[turn], out[turn]
        untouched = game.playing & ~game.touched
        if row != last:
            last, ready, pairs, threes, close = row, 0, 0, 0, 0
            for other in each(untouched):
                twice, thrice = sets_held(game.hands[other])
                ready |= has(game.options[other], TOUCH) << other
                pairs |= (twice != 0) << other
                threes |= (thrice != 0) << other
                close |= (thrice & ranks_held(game.hands[right_of(game, other)]) != 0) << other
        size, others = count(game.playing), untouched ^ 1 << seat
        seen[_AT.size + min(size - 3, 4)] = 1
        seen[_AT.size + 4] = 4 / size
        if has(game.touched, seat):  # The seat is safe, so only the size decides its reward.
            continue
        if opponents[row] >= 0:
            seen[_AT.opponent + opponents[row]] = 1
        seen[_AT.time] = game.free_pace
        seen[_AT.time + 1] = game.tick / (game.tick + 4)
        seen[_AT.time + 2] = game.tick / TICKS_IN_A_DEAL
        seen[_AT.noses] = game.touched != 0
        seen[_AT.noses + 1] = count(game.touched) / (count(game.touched) + 3)
        seen[_AT.ready], seen[_AT.ready + 1] = others & ready != 0, count(others & ready) > 1
        unaware = count(others & ~ready)
        seen[_AT.unaware + min(unaware, 4)] = 1
        seen[_AT.unaware + 4] = 1 / (1 + unaware)
        seen[_AT.may_touch] = has(ready, seat)
        for index, rivals in enumerate((pairs, threes, close)):
            seen[_AT.rivals + index] = 2 * count(others & rivals) / (count(others & rivals) + 2)
        _describe_hand(game, seat, seen)


@kernel
def _describe_hand(game: State, seat: int, seen: np.ndarray) -> None:
    hand = game.hands[seat]
    twice, thrice = sets_held(hand)
    seen[_AT.shape], seen[_AT.shape + 1] = twice != 0, count(twice) == 2
    seen[_AT.shape + 2], seen[_AT.shape + 3] = thrice != 0, count(hand) == 3
    seen[_AT.shape + 4] = game.gaps[right_of(game, seat)] >= 0

    # A rank is blocked if a seat that has touched holds a card of it, or another seat two.
    blocked, farthest, next_to, least = True, 0, False, 4 * TICKS_IN_A_DEAL
    for rank in each(twice):
        stuck, far, steps, other = False, 0, 0, right_of(game, seat)
        next_to |= game.hands[other] & ONE_RANK << rank != 0
        while other != seat:
            held = count(game.hands[other] & ONE_RANK << rank)
            steps += 1 - has(game.touched, other)
            stuck |= held + has(game.touched, other) * held > 1
            far = steps if held else far
            other = right_of(game, other)
        if not stuck and (blocked or far < farthest):
            blocked, farthest = False, far
    seen[_AT.chase], seen[_AT.chase + 3] = blocked, next_to
    seen[_AT.chase + 1], seen[_AT.chase + 2] = farthest / 6, (not blocked) * 2 / (1 + farthest)

    for other in each(game.playing ^ 1 << seat):
        least = min(least, game.set_totals[other])
    lead = game.set_totals[seat] - least
    seen[_AT.lead] = lead / (abs(lead) + 10) * game.tick / TICKS_IN_A_DEAL
