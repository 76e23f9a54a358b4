"""What the central critic sees of a turn in Pig: all hands and noses, summed up.

This module is a `CriticPart`. Checkpoints hold weights for exactly these fields.
"""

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
_OPPONENT_FLAGS = 5

SIZE = _FIELDS.sizes["all"]
# Each deal is dealt afresh, so a return ends with the reward for its deal.
REWARDS_THAT_END_A_RETURN = ("deal",)


def describe(
    states: np.ndarray, games: np.ndarray, seats: np.ndarray, opponents: np.ndarray
) -> np.ndarray:
    out = np.zeros((len(games), SIZE), np.float32)
    _describe_all(states, games, seats, opponents, out)
    return out


@kernel
def _describe_all(
    states: np.ndarray, games: np.ndarray, seats: np.ndarray, opponents: np.ndarray, out: np.ndarray
) -> None:
    # These are sets of seats, which are worked out once for all the turns of a game.
    ready = with_pair = with_three = fourth_in_sight = 0
    described_game = -1
    for turn, row in enumerate(games):
        game, seat, seen = states[row], seats[turn], out[turn]
        untouched = game.playing & ~game.touched
        if row != described_game:
            described_game = row
            ready = with_pair = with_three = fourth_in_sight = 0
            for other in each(untouched):
                twice, thrice = sets_held(game.hands[other])
                ranks_on_right = ranks_held(game.hands[right_of(game, other)])
                # Shifting the flags into place saves four branches that are hard to predict.
                ready |= has(game.options[other], TOUCH) << other
                with_pair |= (twice != 0) << other
                with_three |= (thrice != 0) << other
                fourth_in_sight |= ((thrice & ranks_on_right) != 0) << other

        # The last column of `size` and of `unaware` holds a ratio, in place of a flag for "more".
        size = count(game.playing)
        if size <= 6:
            seen[_AT.size + size - 3] = 1
        seen[_AT.size + 4] = 4 / size
        if has(game.touched, seat):  # The seat is safe, so only the size decides its reward.
            continue
        if 0 <= opponents[row] < _OPPONENT_FLAGS:
            seen[_AT.opponent + opponents[row]] = 1
        seen[_AT.time] = game.free_pace
        seen[_AT.time + 1] = game.tick / (game.tick + 4)
        seen[_AT.time + 2] = game.tick / TICKS_IN_A_DEAL
        touched = count(game.touched)
        seen[_AT.noses] = touched > 0
        seen[_AT.noses + 1] = touched / (touched + 3)

        others = untouched & ~(1 << seat)
        others_ready, unaware = count(others & ready), count(others & ~ready)
        seen[_AT.ready] = others_ready > 0
        seen[_AT.ready + 1] = others_ready > 1
        if unaware <= 3:
            seen[_AT.unaware + unaware] = 1
        seen[_AT.unaware + 4] = 1 / (1 + unaware)
        seen[_AT.may_touch] = has(ready, seat)
        for index, holders in enumerate((with_pair, with_three, fourth_in_sight)):
            rivals = count(others & holders)
            seen[_AT.rivals + index] = 2 * rivals / (rivals + 2)
        _describe_hand(game, seat, seen)


@kernel
def _describe_hand(game: State, seat: int, seen: np.ndarray) -> None:
    """Fill in the fields `shape`, `chase` and `lead`."""
    hand, right = game.hands[seat], right_of(game, seat)
    twice, thrice = sets_held(hand)
    seen[_AT.shape] = twice != 0
    seen[_AT.shape + 1] = count(twice) == 2
    seen[_AT.shape + 2] = thrice != 0
    seen[_AT.shape + 3] = count(hand) == 3
    seen[_AT.shape + 4] = game.gaps[right] >= 0

    # A rank's distance is the number of passes that its farthest card needs to get here. It is
    # blocked if a seat that has touched holds a card of it, or another seat holds two.
    all_blocked, best_distance, is_on_right = True, 0, False
    for rank in each(twice):
        cards = ONE_RANK << rank
        is_on_right |= (game.hands[right] & cards) != 0
        blocked, distance, passes, other = False, 0, 0, right
        while other != seat:
            held = count(game.hands[other] & cards)
            if has(game.touched, other):
                blocked |= held >= 1
            else:
                blocked |= held >= 2
                passes += 1
            distance = passes if held else distance
            other = right_of(game, other)
        if not blocked and (all_blocked or distance < best_distance):
            all_blocked, best_distance = False, distance
    seen[_AT.chase] = all_blocked
    seen[_AT.chase + 1] = best_distance / 6
    seen[_AT.chase + 2] = 0 if all_blocked else 2 / (1 + best_distance)
    seen[_AT.chase + 3] = is_on_right

    smallest_total = 4 * TICKS_IN_A_DEAL
    for other in each(game.playing & ~(1 << seat)):
        smallest_total = min(smallest_total, game.set_totals[other])
    lead = game.set_totals[seat] - smallest_total
    seen[_AT.lead] = lead / (abs(lead) + 10) * game.tick / TICKS_IN_A_DEAL
