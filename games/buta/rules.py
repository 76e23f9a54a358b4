"""The rules of Buta no Shippo, as kernels over one game's state."""

from collections.abc import Mapping
from typing import Any, NamedTuple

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
FLIP_AT = 55  # A person may also make the move FLIP_AT + p, which flips position p of the tail.

# The most turns from a seat's own last one on. Each other seat can move twice in between, because
# with `after_take="again"` it moves once more after it takes the pile.
MOST_RECENT = 2 * MAX_PLAYERS - 1
LOG_SIZE = 16  # A power of two, so that a mask finds a turn's slot.

DEAL_OPTIONS = ("tail", "first")

STATE_FIELDS: list[tuple[Any, ...]] = [
    # The table.
    ("match_rank", "i1"),
    ("play_from_hand", "i1"),
    ("jokers", "i1"),
    ("again", "i1"),
    ("suits", "i1"),
    ("ranks", "i1"),
    # The seat that opened the game, and the one whose turn it is.
    ("first", "i1"),
    ("mover", "i1"),
    # The pile's top card and the card under it, or NO_CARD.
    ("top", "i1"),
    ("under", "i1"),
    # The last turn, from which its events are told.
    ("last_seat", "i1"),
    ("last_card", "i1"),
    ("last_position", "i1"),  # It is -1 for a card from the hand.
    ("last_taken", "i1"),
    ("last_returned", "i1"),  # How many cards a joker sent back to the pile.
    # Sets of cards.
    ("deck", "i8"),
    ("tail", "i8"),
    ("pile", "i8"),
    ("hands", "i8", MAX_PLAYERS),
    # The set of the tail's positions that still hold a card, and the card dealt to each position.
    ("positions", "i8"),
    ("order", "i1", CARDS),
    # The latest turns, in a ring buffer that `log` writes and `logged` reads.
    ("log", "i2", LOG_SIZE),
]
STATE = state_dtype(MAX_PLAYERS, STATE_FIELDS)


class LoggedTurn(NamedTuple):
    seat: int
    card: int
    flipped: int  # 1 for a flip, and 0 for a card from the hand.
    took: int  # 1 if the card took the pile.


class Standing(NamedTuple):
    """How many of a seat's opponents are ahead of it, and how many are level with it."""

    ahead: int
    level: int


def _matching_sets() -> np.ndarray:
    """The results of `matching`, by `match_rank` and then by card, from NO_CARD on."""
    suits, ranks = np.divmod(np.arange(FIRST_JOKER), 13)
    same_suit, same_rank = ONE_SUIT << (13 * suits), ONE_RANK << ranks
    sets = np.zeros((2, 1 + CARDS), np.int64)  # Nothing matches an empty pile or a joker.
    sets[:, 1 : 1 + FIRST_JOKER] = same_suit, same_suit | same_rank
    return sets


_MATCHING = _matching_sets()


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
    game.tail = game.deck
    game.positions = (1 << size) - 1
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
    of_those_ranks = ONE_RANK * ((1 << ranks) - 1)  # The product repeats them in every suit.
    of_those_suits = (1 << (13 * suits)) - 1
    return (of_those_ranks & of_those_suits) | (JOKERS if jokers else 0)


@kernel
def give_turn(game: State, seat: int) -> None:
    """Make `seat` the one that moves next."""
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
    return (1 << FLIP) | (game.hands[seat] if game.play_from_hand else 0)


@kernel
def allowed(game: State, seat: int, move: int) -> bool:
    """Whether `move` is legal, counting the moves that only people have."""
    if move < FLIP_AT:
        return move >= 0 and has(legal(game, seat), move) == 1
    position = move - FLIP_AT
    is_acting_person = has(game.acting & game.people, seat) == 1
    return is_acting_person and position < CARDS and has(game.positions, position) == 1


@kernel
def step(game: State) -> None:
    """Play the mover's move."""
    move = game.moves[game.mover]
    # Which way a turn goes is a toss-up, so selecting is quicker here than branching.
    flips = move >= FLIP
    position = move - FLIP_AT if move > FLIP else lowest(game.positions)
    card = select(flips, game.order[position], move)
    game.positions ^= flips << position  # A flip empties its position.
    game.last_position = select(flips, position, -1)
    put_down(game, card)
    log(game, game.clock - 1, game.last_seat, card, flips, game.last_taken > 0)


@kernel
def log(game: State, turn: int, seat: int, card: int, flipped: int, took: int) -> None:
    """Pack a turn into its slot of the log."""
    game.log[turn & (LOG_SIZE - 1)] = (seat << 8) | (card << 2) | (flipped << 1) | took


@kernel
def logged(game: State, turn: int) -> LoggedTurn:
    """Unpack one of the latest LOG_SIZE turns."""
    entry = game.log[turn & (LOG_SIZE - 1)]
    return LoggedTurn(entry >> 8, (entry >> 2) & 0b111111, (entry >> 1) & 1, entry & 1)


@kernel
def last_turn_of(game: State, seat: int) -> int:
    """The number of the seat's own last turn, or 0 if it has had none."""
    turn: int = game.clock
    while turn > max(game.clock - MOST_RECENT, 0):
        turn -= 1
        if logged(game, turn).seat == seat:
            break
    return turn


@kernel
def put_down(game: State, card: int) -> None:
    """Play one whole turn, in which `card` comes from the tail or from the mover's hand."""
    seat = game.mover
    hand = game.hands[seat] & ~(1 << card)
    game.tail &= ~(1 << card)
    pile = game.pile | (1 << card)
    covered = game.top
    game.last_seat, game.last_card, game.last_returned = seat, card, 0
    if card >= FIRST_JOKER and hand:  # A joker sends the whole hand back, to lie under it.
        game.last_returned = count(hand)
        pile |= hand
        covered = lowest(hand)
        hand = 0

    takes = has(matching(game.top, game.match_rank), card)
    taken = select(takes, pile, 0)
    game.hands[seat] = hand | taken
    game.pile = pile ^ taken
    game.last_taken = count(taken)
    game.top = select(takes, NO_CARD, card)
    game.under = select(takes, NO_CARD, covered)

    game.clock += 1
    if not game.tail:
        game.status, game.acting, game.playing = TERMINATED, 0, 0
    elif game.clock >= game.limit and not game.people:
        game.status, game.acting = TRUNCATED, 0
    else:
        moves_again = takes & game.again
        following = seat + 1 - moves_again
        give_turn(game, select(following < game.players, following, 0))


@kernel
def compare(game: State, seat: int) -> Standing:
    """The seat's standing, in which fewer cards are better."""
    own = count(game.hands[seat])
    ahead, level = 0, -1  # The loop counts the seat as level with itself.
    for other in each(all_seats(game)):
        ahead += count(game.hands[other]) < own
        level += count(game.hands[other]) == own
    return Standing(ahead, level)


@kernel
def share_of_first_place(game: State, standing: Standing) -> float:
    """What a standing wins in a finished game. A truncated game is a draw."""
    if game.status == TRUNCATED:
        return 1 / game.players  # type: ignore[no-any-return]
    return 0.0 if standing.ahead else 1 / (standing.level + 1)


@kernel
def win_share(game: State, seat: int) -> float:
    """The seat's share of first place in a finished game."""
    return share_of_first_place(game, compare(game, seat))
