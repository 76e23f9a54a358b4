"""What an agent observes in Buta no Shippo."""

from typing import Any

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each
from pigpen.core.jit.rows import copy, put, spread
from pigpen.envs.layout import Field, Layout
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.buta.rules import FLIP, legal
from pigpen.games.cards import CARDS, flags
from pigpen.games.state import all_seats, seats_from

ACTIONS = FLIP + 1
_ONLY = np.eye(1 + CARDS, 64, -1, np.int8)  # a flag for one card, from NO_CARD on

_RULES = [
    Field("players", 1, MAX_PLAYERS, "The number of players."),
    Field("match_rank", 1, 1, "1 if ranks match as well as suits."),
    Field("play_from_hand", 1, 1, "1 if the `hand` option is on."),
    Field("jokers", 1, 2, "The number of jokers."),
    Field("again", 1, 1, "1 if the taker of a pile moves again."),
    Field("suits", 1, 4, "The number of suits in the deck."),
    Field("ranks", 1, 13, "The number of ranks in the deck."),
]

LAYOUT = Layout(
    table=[
        Field(
            "hand", CARDS, 1, "1 for each card in the own hand; all 0 without the `hand` option."
        ),
        Field("top", CARDS, 1, "1 for the top card; all 0 for an empty pile."),
        Field("pile_size", 1, CARDS, "Cards in the pile."),
        Field("tail_size", 1, CARDS, "Cards in the tail."),
        Field("counts", MAX_PLAYERS, CARDS, "Each seat's count: own first, then to the left."),
        *_RULES,
    ],
    seen=[
        Field("seen", CARDS, 1, "1 for each card that has left the tail."),
        Field("pile", CARDS, 1, "1 for each card in the pile."),
    ],
    perfect=[
        Field("holder", CARDS, MAX_PLAYERS, "Who holds each card: 0 nobody, 1 self, 2 next, ..."),
    ],
)
AT = LAYOUT.starts

OVERVIEW = Layout(
    all=[
        Field("tail", CARDS, 1, "1 for each card in the tail."),
        Field("pile", CARDS, 1, "1 for each card in the pile."),
        Field("top", CARDS, 1, "1 for the top card."),
        Field("holder", CARDS, MAX_PLAYERS, "The holder's seat plus 1, or 0."),
        Field("mover", MAX_PLAYERS, 1, "1 for the seat whose turn it is."),
        *_RULES,
    ]
)


@kernel
def observe(game: State, seat: int, out: np.ndarray, mask: np.ndarray) -> None:
    """Fill `out`, whose length says which memory level is wanted, and `mask`."""
    spread(legal(game, seat), mask, 0, ACTIONS)
    spread(game.hands[seat] if game.play_from_hand else 0, out, AT.hand, CARDS)
    copy(_ONLY[game.top + 1], 0, out, AT.top, CARDS)
    out[AT.pile_size] = count(game.pile)
    out[AT.tail_size] = count(game.tail)
    counts = 0  # a byte for each seat
    for other in range(MAX_PLAYERS):
        counts |= count(game.hands[other]) << 8 * other
    own_first = counts >> 8 * seat | counts << 8 * (game.players - seat)
    put(own_first & (1 << 8 * game.players) - 1, out, AT.counts)  # The rules overwrite the excess.
    out[AT.players] = game.players
    out[AT.match_rank] = game.match_rank
    out[AT.play_from_hand] = game.play_from_hand
    out[AT.jokers] = game.jokers
    out[AT.again] = game.again
    out[AT.suits] = game.suits
    out[AT.ranks] = game.ranks
    if len(out) > AT.seen:
        spread(game.deck & ~game.tail, out, AT.seen, CARDS)
        spread(game.pile, out, AT.pile, CARDS)
    if len(out) > AT.holder:
        spread(0, out, AT.holder, CARDS)
        for other in each(all_seats(game)):
            holder = 1 + seats_from(game, seat, other)
            for card in each(game.hands[other]):
                out[AT.holder + card] = holder


def overview(states: np.ndarray) -> dict[str, Any]:
    return {
        "tail": flags(states["tail"], CARDS),
        "pile": flags(states["pile"], CARDS),
        "top": np.arange(CARDS) == states["top"][:, None],
        "holder": np.arange(1, 1 + MAX_PLAYERS) @ flags(states["hands"], CARDS),
        "mover": flags(states["acting"], MAX_PLAYERS),
        **{field.name: states[field.name] for field in _RULES},
    }
