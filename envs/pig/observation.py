"""What an agent observes in Pig."""

from typing import Any

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, has, lowest
from pigpen.core.jit.rows import copy, gather, reorder, spread
from pigpen.envs.layout import Field, Layout
from pigpen.games.cards import FIRST_JOKER, NO_CARD, RANK_OF, flags
from pigpen.games.pig.deals import still_in
from pigpen.games.pig.options import MAX_LETTERS, MAX_PLAYERS
from pigpen.games.pig.rules import legal
from pigpen.games.pig.state import ARRIVED_AGO, DRAW, HELD, MOST, TIMES_PASSED, TIMES_RECEIVED
from pigpen.games.state import all_seats

ACTIONS = DRAW + 1
RANKS = 13
IN_ORDER = np.arange(ACTIONS, dtype=np.int8)
_VECTOR, _EXTRA = 16, 3  # A field of 13 numbers is written as 16 bytes, of which 3 are extra.
_MEMORY_COUNTS = 3 * RANKS  # `times_received`, `times_passed` and `arrived_ago`
# Row `n` has a flag for each of the first `n` ranks.
_FIRST_RANKS = np.tri(1 + RANKS, _VECTOR, -1, np.int8)
# Row `card + 1` has a flag for the card's rank, and row 0, for NO_CARD, has none.
_RANK_FLAGS = np.eye(1 + RANKS, _VECTOR, -1, np.int8)[[0, *(1 + RANK_OF)]]


def _seat_orders() -> np.ndarray:
    """For each number of players and each seat: the seats from that one leftwards.

    They begin at index `_EXTRA`. All other entries are -1, which `reorder` turns into 0.
    """
    orders = np.full((1 + MAX_PLAYERS, MAX_PLAYERS, _EXTRA + _VECTOR), -1, np.int8)
    seats = np.arange(MAX_PLAYERS)[:, None]
    for players in range(1, 1 + MAX_PLAYERS):
        orders[players, :, _EXTRA : _EXTRA + players] = (seats + np.arange(players)) % players
    return orders


_SEAT_ORDERS = _seat_orders()

_RULES = [
    Field("players", 1, MAX_PLAYERS, "The number of players at the start."),
    Field("letters", 1, MAX_LETTERS, "The length of `word`."),
    Field("free_pace", 1, 1, "1 at free pace."),
]

LAYOUT = Layout(
    table=[
        Field("hand", RANKS, 4, "How many cards of each rank the seat holds."),
        Field("ranks_in_play", RANKS, 1, "1 for each rank in the deck."),
        Field("received", RANKS, 1, "1 for the rank of the last card received in this deal."),
        Field("tick", 1, MOST, "Ticks so far in this deal."),
        Field("noticed", 1, 1, "1 once the seat has noticed a touched nose."),
        Field("touched", 1, 1, "1 once the seat has touched its own nose."),
        Field("can_pass", 1, 1, "1 if the seat can pass a card now."),
        Field("can_draw", 1, 1, "1 if the seat can draw a card now."),
        Field(
            "losses",
            MAX_PLAYERS,
            MAX_LETTERS + 1,
            "Deals lost by each seat, own first and then leftwards.",
        ),
        Field("still_in", MAX_PLAYERS, 1, "1 for each seat that is still in, own first."),
        *_RULES,
        Field("notice_looking", 1, 100, "The seat's own `notice_looking`, in percent."),
        Field("notice_busy", 1, 100, "The seat's own `notice_busy`, in percent."),
        Field("speed", 1, 100, "The seat's own `speed`, in percent."),
    ],
    seen=[
        Field("times_received", RANKS, MOST, "How often each rank has arrived in this deal."),
        Field("times_passed", RANKS, MOST, "How often the seat has passed each rank in this deal."),
        Field(
            "arrived_ago",
            RANKS,
            MOST,
            "Ticks since each rank last arrived, counted from 1, or 0 if it has not arrived.",
        ),
        Field("deals", 1, MOST, "Earlier deals in this match."),
        Field("mean_deal_ticks", 1, MOST, "The mean length of those deals in ticks, rounded."),
        Field("last_deal_ticks", 1, MOST, "The length of the last deal in ticks."),
        Field(
            "first_touches",
            MAX_PLAYERS,
            MOST,
            "In how many deals each seat touched first, own first and then leftwards.",
        ),
    ],
)
AT = LAYOUT.starts

_FLAGS = {
    "playing": "1 for each seat that is still in.",
    "touched": "1 for each seat that has touched its nose.",
    "noticed": "1 for each seat that has noticed a touched nose.",
    "can_pass": "1 for each seat that can pass a card now.",
    "can_draw": "1 for each seat that can draw a card now.",
}
OVERVIEW = Layout(
    all=[
        Field("holder", FIRST_JOKER, MAX_PLAYERS, "For each card, its holder's seat plus 1, or 0."),
        Field(
            "passer",
            FIRST_JOKER,
            MAX_PLAYERS,
            "For each waiting card, the seat that passed it plus 1, or 0.",
        ),
        *(Field(name, MAX_PLAYERS, 1, meaning) for name, meaning in _FLAGS.items()),
        Field("losses", MAX_PLAYERS, MAX_LETTERS + 1, "Deals lost by each seat."),
        Field("dealer", 1, MAX_PLAYERS - 1, "The dealer's seat."),
        Field("tick", 1, MOST, "Ticks so far in this deal."),
        *_RULES,
    ]
)


@kernel
def observe(game: State, seat: int, out: np.ndarray, mask: np.ndarray) -> None:
    """Fill `out`, whose length says which memory level is wanted, and `mask`."""
    remembers = len(out) > AT.times_received
    observe_in_order(game, seat, IN_ORDER, remembers, out, mask)


@kernel
def observe_in_order(
    game: State, seat: int, ranks: np.ndarray, remembers: bool, out: np.ndarray, mask: np.ndarray
) -> None:
    """Observe with the ranks in the order `ranks`, and with the memory's fields if `remembers`.

    Writing 16 bytes is quicker than writing 13. The fields are written from first to last, so
    each overwrites the three extra bytes of the one before.
    """
    spread(legal(game, seat), mask, 0, ACTIONS)
    reorder(mask, 0, ranks, mask, 0)
    reorder(game.tallies[seat], HELD, ranks, out, AT.hand)
    seats = game.playing if game.playing else still_in(game)
    copy(_FIRST_RANKS[count(seats)], 0, out, AT.ranks_in_play, _VECTOR)
    reorder(_RANK_FLAGS[game.received[seat] + 1], 0, ranks, out, AT.received)
    out[AT.tick] = min(game.tick, MOST)
    out[AT.noticed] = has(game.noticed, seat)
    out[AT.touched] = has(game.touched, seat)
    out[AT.can_pass] = has(game.can_pass, seat)
    out[AT.can_draw] = has(game.can_draw, seat)
    own_first = _SEAT_ORDERS[game.players, seat]
    reorder(game.losses, 0, own_first[_EXTRA:], out, AT.losses)
    twice_round = seats | (seats << game.players)
    spread((twice_round >> seat) & all_seats(game), out, AT.still_in, _VECTOR)
    out[AT.players] = game.players
    out[AT.letters] = game.letters
    out[AT.free_pace] = game.free_pace
    copy(game.percents[seat], 0, out, AT.notice_looking, 3)
    if remembers:
        reorder(game.tallies[seat], TIMES_RECEIVED, ranks, out, AT.times_received)
        reorder(game.tallies[seat], TIMES_PASSED, ranks, out, AT.times_passed)
        reorder(game.tallies[seat], ARRIVED_AGO, ranks, out, AT.arrived_ago)
        # The last field has nothing after it, so its three extra bytes go in front.
        reorder(game.first_touches, 0, own_first, out, AT.first_touches - _EXTRA)
        out[AT.deals] = min(game.deal, MOST)
        out[AT.mean_deal_ticks] = game.mean_length
        out[AT.last_deal_ticks] = min(game.last_length, MOST)


@kernel
def state_from_observation(seen: np.ndarray, game: State) -> None:
    """Make `game` one in which seat 0 observes `seen`. What that does not show is made up."""
    game.players = min(max(seen[AT.players], 0), MAX_PLAYERS)
    game.letters, game.free_pace = seen[AT.letters], seen[AT.free_pace]
    game.playing, game.tick = gather(seen, AT.still_in, MAX_PLAYERS), seen[AT.tick] & MOST
    received = gather(seen, AT.received, RANKS)
    game.received[0] = lowest(received) if received else NO_CARD
    game.noticed, game.touched = seen[AT.noticed], seen[AT.touched]
    game.can_pass, game.can_draw = seen[AT.can_pass], seen[AT.can_draw]
    copy(seen, AT.hand, game.tallies[0], HELD, RANKS)
    copy(seen, AT.losses, game.losses, 0, MAX_PLAYERS)
    copy(seen, AT.notice_looking, game.percents[0], 0, 3)
    if len(seen) > AT.times_received:
        copy(seen, AT.times_received, game.tallies[0], TIMES_RECEIVED, _MEMORY_COUNTS)
        game.deal, game.mean_length = seen[AT.deals], seen[AT.mean_deal_ticks]
        game.last_length = seen[AT.last_deal_ticks]
        copy(seen, AT.first_touches, game.first_touches, 0, MAX_PLAYERS)


def overview(states: np.ndarray) -> dict[str, Any]:
    """The fields of OVERVIEW, with a row for each state."""
    # The seats are numbered from 1. A product with flags by seat gives the flagged seat's number.
    seats = np.arange(1, 1 + states["players"].max())
    seated = seats <= states["players"][:, None]
    waiting = states["gaps"][:, : len(seats), None] == np.arange(FIRST_JOKER)
    return {
        "holder": seats @ flags(states["hands"][:, : len(seats)], FIRST_JOKER),
        "passer": seats @ (waiting & seated[:, :, None]),
        **{name: flags(states[name], MAX_PLAYERS) for name in _FLAGS},
        "losses": states["losses"],
        "dealer": states["dealer"],
        "tick": np.minimum(states["tick"], MOST),
        **{field.name: states[field.name] for field in _RULES},
    }
