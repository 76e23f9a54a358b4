"""What an agent observes in Pig."""

from typing import Any

import numpy as np

from pigpen.envs.layout import Field, Layout
from pigpen.games.bits import count, has, lowest, spread
from pigpen.games.cards import FIRST_JOKER, NO_CARD, members
from pigpen.games.pig.deals import still_in
from pigpen.games.pig.rules import legal
from pigpen.games.pig.state import DRAW, MOST
from pigpen.games.pig.table import MAX_LETTERS, MAX_PLAYERS
from pigpen.jit import State, kernel

ACTIONS = DRAW + 1
RANKS = 13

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
        Field("touched", 1, 1, "1 once the seat has touched its own."),
        Field("can_pass", 1, 1, "1 if the hands can pass now."),
        Field("can_draw", 1, 1, "1 if the hands can draw now."),
        Field("losses", MAX_PLAYERS, MAX_LETTERS + 1, "Deals lost: own first, then to the left."),
        Field("still_in", MAX_PLAYERS, 1, "1 for each seat that is still in, own first."),
        *_RULES,
        Field("notice_looking", 1, 100, "The seat's own setting, in percent."),
        Field("notice_busy", 1, 100, "The seat's own setting, in percent."),
        Field("speed", 1, 100, "The seat's own setting, in percent."),
    ],
    seen=[
        Field("times_received", RANKS, MOST, "How often each rank has arrived in this deal."),
        Field("times_passed", RANKS, MOST, "How often the seat has passed each rank in this deal."),
        Field("arrived_ago", RANKS, MOST, "Ticks since each rank last arrived, from 1; 0 never."),
        Field("deals", 1, MOST, "Earlier deals in this match."),
        Field("mean_deal_ticks", 1, MOST, "Their mean length, rounded."),
        Field("last_deal_ticks", 1, MOST, "The length of the last one."),
        Field(
            "first_touches", MAX_PLAYERS, MOST, "In how many each seat touched first, own first."
        ),
    ],
)
AT = LAYOUT.starts

_FLAGS = ("playing", "touched", "noticed", "can_pass", "can_draw")
OVERVIEW = Layout(
    all=[
        Field("holder", FIRST_JOKER, MAX_PLAYERS, "For each card, its holder's seat plus 1, or 0."),
        Field("passer", FIRST_JOKER, MAX_PLAYERS, "For a waiting card, the seat on its right + 1."),
        *(Field(name, MAX_PLAYERS, 1, "A flag for each seat.") for name in _FLAGS),
        Field("losses", MAX_PLAYERS, MAX_LETTERS + 1, "Deals lost by each seat."),
        Field("dealer", 1, MAX_PLAYERS - 1, "The dealer's seat."),
        Field("tick", 1, MOST, "Ticks so far in this deal."),
        *_RULES,
    ]
)


@kernel
def observe(game: State, seat: int, out: np.ndarray, mask: np.ndarray) -> None:
    """Fill `out`, whose length says which memory level is wanted, and `mask`."""
    spread(legal(game, seat), mask, 0, ACTIONS)
    spread(0, out, AT.hand, RANKS)
    hand = game.hands[seat]
    while hand:
        out[AT.hand + lowest(hand) % 13] += 1
        hand &= hand - 1
    seats = game.playing if game.playing else still_in(game)
    spread((1 << count(seats)) - 1, out, AT.ranks_in_play, RANKS)
    received = game.received[seat]
    spread(0 if received == NO_CARD else 1 << received % 13, out, AT.received, RANKS)
    out[AT.tick] = min(game.tick, MOST)
    out[AT.noticed] = has(game.noticed, seat)
    out[AT.touched] = has(game.touched, seat)
    out[AT.can_pass] = has(game.can_pass, seat)
    out[AT.can_draw] = has(game.can_draw, seat)
    _own_first(game.losses, game.players, seat, out, AT.losses)
    turned = (seats | seats << game.players) >> seat & (1 << game.players) - 1
    spread(turned, out, AT.still_in, MAX_PLAYERS)
    out[AT.players] = game.players
    out[AT.letters] = game.letters
    out[AT.free_pace] = game.free_pace
    out[AT.notice_looking] = _percent(game.notice_looking[seat])
    out[AT.notice_busy] = _percent(game.notice_busy[seat])
    out[AT.speed] = _percent(game.speed[seat])
    if len(out) > AT.times_received:
        _remember(game, seat, out)


@kernel
def _remember(game: State, seat: int, out: np.ndarray) -> None:
    for rank in range(RANKS):
        out[AT.times_received + rank] = game.times_received[seat, rank]
        out[AT.times_passed + rank] = game.times_passed[seat, rank]
        out[AT.arrived_ago + rank] = game.arrived_ago[seat, rank]
    out[AT.deals] = min(game.deal, MOST)
    mean = (game.clock - game.tick) / max(game.deal, 1)
    out[AT.mean_deal_ticks] = int(min(mean + 0.5, MOST))
    out[AT.last_deal_ticks] = min(game.last_length, MOST)
    _own_first(game.first_touches, game.players, seat, out, AT.first_touches)


@kernel
def _own_first(values: np.ndarray, players: int, seat: int, out: np.ndarray, start: int) -> None:
    spread(0, out, start, MAX_PLAYERS)
    for offset in range(players):
        other = seat + offset
        out[start + offset] = values[other if other < players else other - players]


@kernel
def _percent(chance: float) -> int:
    return int(100 * chance + 0.5)


def overview(game: State) -> dict[str, Any]:
    holder, passer = np.zeros((2, FIRST_JOKER), np.int8)
    for seat in range(game["players"]):
        holder[members(game["hands"][seat])] = seat + 1
        if game["gaps"][seat] != NO_CARD:
            passer[game["gaps"][seat]] = seat + 1
    return {
        "holder": holder,
        "passer": passer,
        **{name: np.isin(np.arange(MAX_PLAYERS), members(game[name])) for name in _FLAGS},
        "losses": game["losses"],
        "dealer": game["dealer"],
        "tick": min(game["tick"], MOST),
        **{field.name: game[field.name] for field in _RULES},
    }
