"""The rules of Buta no Shippo, as kernels over one game's state."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pigpen.core.errors import whole_number
from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, has, lowest, select
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.cards import CARDS, FIRST_JOKER, JOKERS, NO_CARD, ONE_RANK, ONE_SUIT, whole_deck
from pigpen.games.chance import DEALING, below, draw, shuffle
from pigpen.games.state import NOBODY, RUNNING, TERMINATED, TRUNCATED, all_seats, state_dtype

# Moves 0 to 53 play that card from the hand.
FLIP = 54
FLIP_AT = 55  # For people: FLIP_AT + p flips position p of the tail.

# A seat's own turn, and then two of each other seat: one that takes the pile, and one again.
MOST_RECENT = 2 * MAX_PLAYERS - 1
LOG_SIZE = 16

DEAL_OPTIONS = ("tail", "first")

STATE = state_dtype(
    MAX_PLAYERS,
    [
        ("match_rank", "i1"),
        ("play_from_hand", "i1"),
        ("jokers", "i1"),
        ("again", "i1"),
        ("suits", "i1"),
        ("ranks", "i1"),
        ("first", "i1"),
        ("mover", "i1"),
        ("top", "i1"),
        ("under", "i1"),
        # The last turn, from which its events are told.
        ("last_seat", "i1"),
        ("last_card", "i1"),
        ("last_position", "i1"),  # -1 for a card from the hand
        ("last_taken", "i1"),
        ("last_returned", "i1"),
        ("deck", "i8"),  # this and the next three are sets of cards
        ("tail", "i8"),
        ("pile", "i8"),
        ("hands", "i8", MAX_PLAYERS),
        ("positions", "i8"),  # the set of tail positions that still hold a card
        ("order", "i1", CARDS),  # the card at each position
        ("log", "i2", LOG_SIZE),  # the latest turns, in a ring; see `logged`
    ],
)

# By `match_rank`, then by top card from NO_CARD on. Nothing matches an empty pile or a joker.
_MATCHING = np.zeros((2, 1 + CARDS), np.int64)
_MATCHING[:, 1 : 1 + FIRST_JOKER] = ONE_SUIT << np.arange(FIRST_JOKER) // 13 * 13
_MATCHING[1, 1 : 1 + FIRST_JOKER] |= ONE_RANK << np.arange(FIRST_JOKER) % 13


@kernel
def start(game: State, seed: int) -> None:
    """Deal a new game at the table that `game` already holds."""
    game.deck = deck_of(game.suits, game.ranks, game.jokers)
    size = 0
    for card in each(game.deck):
        game.order[size] = card
        size += 1
    key = draw(seed, DEALING)
    shuffle(game.order, size, key)
    game.seed, game.clock, game.status = seed, 0, RUNNING
    game.playing = all_seats(game)
    game.tail, game.positions = game.deck, (1 << size) - 1
    game.pile, game.top, game.under = 0, NO_CARD, NO_CARD
    for seat in range(MAX_PLAYERS):
        game.hands[seat] = 0
    game.last_seat = NOBODY
    game.first = below(draw(key, 0), game.players)
    give_turn(game, game.first)


def fix_deal(game: np.ndarray, deal: Mapping[str, Any]) -> None:
    """Rearrange the one game just started in `game`, as `reset(options=deal)` asks."""
    if deal.get("tail") is not None:
        cards = whole_deck("tail", deal["tail"], int(game["deck"][0]))
        game["order"][0, : len(cards)] = cards
    if deal.get("first") is not None:
        first = whole_number("first", deal["first"], 0, int(game["players"][0]) - 1)
        game["first"], game["mover"], game["acting"] = first, first, 1 << first


@kernel
def deck_of(suits: int, ranks: int, jokers: int) -> int:
    """The set of cards in a deck of the first suits and ranks."""
    cards = JOKERS if jokers else 0
    return cards | ONE_RANK * ((1 << ranks) - 1) & (1 << 13 * suits) - 1


@kernel
def give_turn(game: State, seat: int) -> None:
    game.mover, game.acting = seat, 1 << seat


@kernel
def matching(card: int, match_rank: int) -> int:
    """The set of cards that would take the pile if played on `card`."""
    cards: int = _MATCHING[1 if match_rank else 0, card + 1]
    return cards


@kernel
def legal(game: State, seat: int) -> int:
    """The set of actions open to `seat`, which is empty out of turn."""
    if not has(game.acting, seat):
        return 0
    return 1 << FLIP | (game.hands[seat] if game.play_from_hand else 0)


@kernel
def allowed(game: State, seat: int, move: int) -> bool:
    """Whether `move` is legal, counting the moves that only people have."""
    if move < FLIP_AT:
        return move >= 0 and has(legal(game, seat), move) == 1
    position = move - FLIP_AT
    return (
        position < CARDS
        and has(game.acting & game.people, seat) & has(game.positions, position) == 1
    )


@kernel
def step(game: State) -> None:
    """Play the mover's move."""
    move = game.moves[game.mover]
    # Which way a turn goes is a toss-up, so selecting is quicker here than branching.
    flips = move >= FLIP
    position = move - FLIP_AT if move > FLIP else lowest(game.positions)
    card = select(flips, game.order[position], move)
    game.positions ^= flips << position
    game.last_position = select(flips, position, -1)
    put_down(game, card)
    log(game, game.clock - 1, game.last_seat, card, flips, game.last_taken > 0)


@kernel
def log(game: State, turn: int, seat: int, card: int, flipped: int, took: int) -> None:
    game.log[turn & LOG_SIZE - 1] = seat << 8 | card << 2 | flipped << 1 | took


@kernel
def logged(game: State, turn: int) -> tuple[int, int, int, int]:
    """Who played one of the latest turns, the card, and whether it was flipped and took."""
    entry = game.log[turn & LOG_SIZE - 1]
    return entry >> 8, entry >> 2 & 63, entry >> 1 & 1, entry & 1


@kernel
def last_turn_of(game: State, seat: int) -> int:
    """The number of the seat's own last turn, or 0 if it has had none."""
    turn: int = game.clock
    while turn > max(game.clock - MOST_RECENT, 0):
        turn -= 1
        if logged(game, turn)[0] == seat:
            break
    return turn


@kernel
def put_down(game: State, card: int) -> None:
    """One whole turn, in which `card` comes from the tail or from the mover's hand."""
    seat = game.mover
    hand = game.hands[seat] & ~(1 << card)
    game.tail &= ~(1 << card)
    pile, top = game.pile | 1 << card, game.top
    game.last_seat, game.last_card, game.last_returned = seat, card, 0
    if card >= FIRST_JOKER and hand:
        game.last_returned = count(hand)
        pile, top, hand = pile | hand, lowest(hand), 0
    takes = has(matching(game.top, game.match_rank), card)
    taken = select(takes, pile, 0)
    game.hands[seat], game.pile, game.last_taken = hand | taken, pile ^ taken, count(taken)
    game.top, game.under = select(takes, NO_CARD, card), select(takes, NO_CARD, top)

    game.clock += 1
    if not game.tail:
        game.status, game.acting, game.playing = TERMINATED, 0, 0
    elif game.clock >= game.limit and not game.people:
        game.status, game.acting = TRUNCATED, 0
    else:
        following = seat + 1 - (takes & game.again)
        give_turn(game, select(following < game.players, following, 0))


@kernel
def compare(game: State, seat: int) -> tuple[int, int]:
    """How many opponents hold fewer cards than `seat`, and how many hold as many."""
    own, fewer, level = count(game.hands[seat]), 0, -1
    for other in each(all_seats(game)):
        fewer += count(game.hands[other]) < own
        level += count(game.hands[other]) == own
    return fewer, level


@kernel
def win_share(game: State, seat: int) -> float:
    """The seat's share of first place in a finished game. Truncation is a draw."""
    if game.status == TRUNCATED:
        return 1 / game.players  # type: ignore[no-any-return]
    fewer, level = compare(game, seat)
    return 0.0 if fewer else 1 / (level + 1)
