"""What an agent observes in Buta no Shippo."""

from typing import Any

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, lowest
from pigpen.core.jit.rows import copy, gather, put, spread
from pigpen.envs.layout import Field, Layout
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.buta.rules import FLIP, MOST_RECENT, deck_of, last_turn_of, legal, log, logged
from pigpen.games.cards import CARDS, NO_CARD, flags
from pigpen.games.state import all_seats, seats_from

ACTIONS = FLIP + 1
_RECENT_NUMBERS = 4 * MOST_RECENT  # The four fields from `recent_seats` to `recent_took`.
_ONE_HOT = np.eye(1 + CARDS, 64, -1, np.int8)  # Row `card + 1` flags the card. Row 0 is NO_CARD's.

_RULES = [
    Field("players", 1, MAX_PLAYERS, "The number of players."),
    Field("match_rank", 1, 1, "1 if ranks match as well as suits."),
    Field("play_from_hand", 1, 1, "1 if the `hand` option is on."),
    Field("jokers", 1, 2, "The number of jokers."),
    Field("again", 1, 1, "1 if the taker of a pile moves again."),
    Field("suits", 1, 4, "The number of suits in the deck."),
    Field("ranks", 1, 13, "The number of ranks in the deck."),
]

_RECENT_SEATS = (
    "Who made each move from the seat's own last one on, oldest first: 1 self, 2 next, ...; "
    "0 after the last."
)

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
    recent=[
        Field("recent_seats", MOST_RECENT, MAX_PLAYERS, _RECENT_SEATS),
        Field("recent_cards", MOST_RECENT, CARDS - 1, "The card of each of those moves."),
        Field("recent_flipped", MOST_RECENT, 1, "1 for each of them that was a flip."),
        Field("recent_took", MOST_RECENT, 1, "1 for each of them that took the pile."),
        Field("newly_seen", CARDS, 1, "1 for each card that they flipped."),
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
# A kernel tells the memory level from the length of the observation.
_RECENT_SIZE = LAYOUT.sizes["recent"]
_SEEN_SIZE = LAYOUT.sizes["seen"]
_PERFECT_SIZE = LAYOUT.sizes["perfect"]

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
    spread(own_hand(game, seat), out, AT.hand, CARDS)
    copy(_ONE_HOT[game.top + 1], 0, out, AT.top, CARDS)
    observe_numbers(game, seat, out)
    if len(out) >= _SEEN_SIZE:
        spread(game.deck & ~game.tail, out, AT.seen, CARDS)
        spread(game.pile, out, AT.pile, CARDS)
        if len(out) == _PERFECT_SIZE:
            observe_holders(game, seat, out, AT.holder)


@kernel
def own_hand(game: State, seat: int) -> int:
    """The cards that `seat` can see and play: none, at a table without hands."""
    hand: int = game.hands[seat] if game.play_from_hand else 0
    return hand


@kernel
def counts_from(game: State, seat: int) -> int:
    """Each seat's count in a byte of its own. The lowest byte is that of `seat`."""
    counts = 0
    for other in range(MAX_PLAYERS):
        counts |= count(game.hands[other]) << (8 * other)
    rotated: int = (counts >> (8 * seat)) | (counts << (8 * (game.players - seat)))
    seated: int = (1 << (8 * game.players)) - 1
    return rotated & seated


@kernel
def sizes_from(game: State, seat: int) -> int:
    """The seven numbers of `pile_size`, `tail_size` and `counts`, packed a byte each."""
    sizes: int = count(game.pile) | (count(game.tail) << 8) | (counts_from(game, seat) << 16)
    return sizes


@kernel
def observe_numbers(game: State, seat: int, out: np.ndarray) -> None:
    """Fill the fields from `pile_size` to `ranks`, which name no card."""
    put(sizes_from(game, seat) | (game.players << 56), out, AT.pile_size)
    # Reading them all before writing any lets LLVM copy them together.
    rules = game.match_rank, game.play_from_hand, game.jokers, game.again, game.suits, game.ranks
    for index in range(len(rules)):
        out[AT.match_rank + index] = rules[index]


@kernel
def observe_holders(game: State, seat: int, out: np.ndarray, start: int) -> None:
    """Write the field `holder`, from `out[start]` on."""
    spread(0, out, start, CARDS)
    for other in each(all_seats(game)):
        holder = 1 + seats_from(game, seat, other)
        for card in each(game.hands[other]):
            out[start + card] = holder


@kernel
def observe_recent(game: State, seat: int, out: np.ndarray) -> None:
    """Fill the fields of the memory level "recent"."""
    spread(0, out, AT.recent_seats, _RECENT_NUMBERS)
    first = last_turn_of(game, seat)
    newly_seen = 0
    for move in each((1 << (game.clock - first)) - 1):  # This compiles quicker than `range`.
        turn = logged(game, first + move)
        out[AT.recent_seats + move] = 1 + seats_from(game, seat, turn.seat)
        out[AT.recent_cards + move] = turn.card
        out[AT.recent_flipped + move] = turn.flipped
        out[AT.recent_took + move] = turn.took
        newly_seen |= turn.flipped << turn.card
    spread(newly_seen, out, AT.newly_seen, CARDS)


@kernel
def state_from_observation(seen: np.ndarray, game: State) -> None:
    """Make `game` one in which seat 0 observes `seen`. What that does not show is made up.

    A user may pass any bytes, so each number is masked or clipped before it indexes or shifts.
    """
    game.players = min(max(seen[AT.players], 0), MAX_PLAYERS)
    game.match_rank, game.play_from_hand = seen[AT.match_rank], seen[AT.play_from_hand]
    game.jokers, game.again = seen[AT.jokers], seen[AT.again]
    game.suits, game.ranks = seen[AT.suits], seen[AT.ranks]
    game.deck = deck_of(min(game.suits & 7, 4), min(game.ranks & 15, 13), game.jokers)
    top = gather(seen, AT.top, CARDS)
    game.top = lowest(top) if top else NO_CARD

    if len(seen) >= _SEEN_SIZE:
        game.tail = game.deck & ~gather(seen, AT.seen, CARDS)
        game.pile = gather(seen, AT.pile, CARDS)
    else:
        game.tail = _any_cards(seen[AT.tail_size])
        game.pile = _any_cards(seen[AT.pile_size])

    knows_hands = len(seen) == _PERFECT_SIZE
    for seat in range(MAX_PLAYERS):
        game.hands[seat] = 0 if knows_hands else _any_cards(seen[AT.counts + seat])
    if knows_hands:
        for card in each(gather(seen, AT.holder, CARDS)):
            holder = min((seen[AT.holder + card] - 1) & 7, MAX_PLAYERS - 1)
            game.hands[holder] |= 1 << card
    if game.play_from_hand:
        game.hands[0] = gather(seen, AT.hand, CARDS)

    game.clock = 0
    if len(seen) == _RECENT_SIZE:
        for move in each(gather(seen, AT.recent_seats, MOST_RECENT)):
            mover, card = seen[AT.recent_seats + move] - 1, seen[AT.recent_cards + move] & 63
            flipped, took = seen[AT.recent_flipped + move], seen[AT.recent_took + move]
            log(game, move, mover, card, flipped, took)
            game.clock += 1


@kernel
def _any_cards(size: int) -> int:
    """Some set of that many cards."""
    return (1 << min(size & 63, CARDS)) - 1


def overview(states: np.ndarray) -> dict[str, Any]:
    """The fields of OVERVIEW for each of many games."""
    return {
        "tail": flags(states["tail"], CARDS),
        "pile": flags(states["pile"], CARDS),
        "top": np.arange(CARDS) == states["top"][:, None],
        "holder": np.arange(1, 1 + MAX_PLAYERS) @ flags(states["hands"], CARDS),
        "mover": flags(states["acting"], MAX_PLAYERS),
        **{field.name: states[field.name] for field in _RULES},
    }
