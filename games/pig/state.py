"""The state of a match of Pig, its moves, and what can be read straight off them."""

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import lowest
from pigpen.games.cards import ONE_SUIT
from pigpen.games.pig.options import MAX_PLAYERS
from pigpen.games.state import state_dtype

# Moves 0 to 12 pass a card of that rank.
LOOK, TOUCH, DRAW = 13, 14, 15
WAIT = 16  # For people: let the tick pass.
PASS_CARD = 17  # For people: PASS_CARD + id passes that very card.

TICKS_IN_A_DEAL = 200
MOST = 127  # where remembered counts stop

# A seat's row of `tallies` has four counts for each rank, which begin at these indices: the cards
# that it holds, and three things that it remembers. TALLY_ROOM is the row's length.
HELD, TIMES_RECEIVED, TIMES_PASSED, ARRIVED_AGO, TALLY_ROOM = 0, 13, 26, 39, 55

# What every tick reads comes first and lies close together, so that large batches stay quick.
STATE = state_dtype(
    MAX_PLAYERS,
    [
        ("letters", "i1"),  # the length of the word
        ("free_pace", "i1"),
        ("scores_sets", "i1"),  # whether `time_up` is "smallest_sets"
        ("one_deal", "i1"),
        ("people_win_ties", "i1"),
        ("dealer", "i1"),
        ("touched", "i2"),  # this and the next five are sets of seats
        ("touched_first", "i2"),
        ("noticed", "i2"),
        ("can_pass", "i2"),
        ("can_draw", "i2"),
        ("had_four", "i2"),  # the first to hold four of a kind in this deal
        ("deal", "i4"),  # the number of earlier deals
        ("tick", "i4"),  # in this deal
        ("deal_key", "i8"),  # the key of all chance in this deal
        ("tick_key", "i8"),  # the key of all chance in the next tick
        ("paused", "i8"),  # ticks that do not count towards the limit, because a person was in
        # The last tick, from which its events are told.
        ("last_touched", "i2"),
        ("last_slid", "i2"),  # the seats that had touched, and let a card slide by
        ("last_passed", "i1", MAX_PLAYERS),
        ("last_drawn", "i1", MAX_PLAYERS),
        # The earlier deals of the match.
        ("last_length", "i4"),  # in ticks
        ("mean_length", "i1"),  # rounded
        ("last_loser", "i1"),
        ("last_touched_first", "i2"),
        ("losses", "i1", MAX_PLAYERS),
        ("first_touches", "i1", MAX_PLAYERS),
        ("received", "i1", MAX_PLAYERS),  # the last card that each seat picked up in this deal
        ("percents", "i1", (MAX_PLAYERS, 3)),  # the seat's three chances below, rounded
        ("set_totals", "i2", MAX_PLAYERS),  # each seat's largest set, summed over the deal's ticks
        ("options", "i4", MAX_PLAYERS),  # each seat's set of legal actions
        ("gaps", "i1", MAX_PLAYERS),  # the card that waits on each seat's left
        ("notice_looking", "f4", MAX_PLAYERS),
        ("notice_busy", "f4", MAX_PLAYERS),
        ("hands", "i8", MAX_PLAYERS),
        ("tallies", "i1", (MAX_PLAYERS, TALLY_ROOM)),  # padded, as `age` takes 16 bytes
        ("speed", "f4", MAX_PLAYERS),
        # For statistics.
        ("void_deals", "i4"),
        ("first_fours", "f4", MAX_PLAYERS),  # shared evenly in a tie
        ("losses_by_size", "i1", (MAX_PLAYERS, MAX_PLAYERS + 1)),  # by seat, and by seats still in
        ("out_at_size", "i1", MAX_PLAYERS),  # how many were in when the seat went out, or 0
        ("deck", "i1", 4 * MAX_PLAYERS),  # room to shuffle in
    ],
)


# A hand has 13 bits for each suit. So a shift by 26 lays two of its suits over the other two, and a
# shift by 13 then lays one of those over the other. This compares all 13 ranks at once.


@kernel
def ranks_held(hand: int) -> int:
    """The set of ranks of which `hand` holds a card."""
    halves = hand | (hand >> 26)
    return (halves | (halves >> 13)) & ONE_SUIT


@kernel
def sets_held(hand: int) -> tuple[int, int]:
    """The ranks of which `hand` holds at least two cards, and at least three."""
    either, both = hand | (hand >> 26), hand & (hand >> 26)
    twice = both | (both >> 13) | (either & (either >> 13))
    thrice = (both & (either >> 13)) | (either & (both >> 13))
    return twice & ONE_SUIT, thrice & ONE_SUIT


@kernel
def has_four(hand: int) -> bool:
    """Whether `hand` is four of a kind."""
    pairs = hand & (hand >> 26)
    return (pairs & (pairs >> 13)) != 0


@kernel
def left_of(seats: int, seat: int) -> int:
    """The nearest of `seats` on the left of `seat`."""
    later = (seats >> (seat + 1)) << (seat + 1)  # This drops `seat` and all before it.
    neighbour: int = lowest(later if later else seats)
    return neighbour


@kernel
def right_of(game: State, seat: int) -> int:
    """The nearest seat on the right of `seat` that is still in."""
    while True:
        seat = seat - 1 if seat else game.players - 1
        if (game.playing >> seat) & 1:
            return seat


@kernel
def tally(counts: np.ndarray, index: int) -> None:
    """Add 1 to a count, unless it has reached MOST."""
    counts[index] += counts[index] < MOST
