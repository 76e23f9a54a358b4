"""The course of a match of Pig: dealing, and what the end of a deal costs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pigpen.core.errors import InputError, brief
from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each
from pigpen.core.jit.rows import spread
from pigpen.games.cards import NO_CARD, ONE_RANK, RANK_OF, whole_deck
from pigpen.games.chance import DEALING, PLAYING, below, draw, shuffle
from pigpen.games.pig.hands import prepare_hands
from pigpen.games.pig.options import MAX_PLAYERS
from pigpen.games.pig.state import HELD, MOST, TALLY_ROOM, left_of, tally
from pigpen.games.state import NOBODY, RUNNING, TERMINATED, all_seats

DEAL_OPTIONS = ("hands",)
_SIZES = MAX_PLAYERS + 1  # the length of a row of `losses_by_size`


@kernel
def start(game: State, seed: int) -> None:
    """Start a new match at the table that `game` already holds."""
    game.seed, game.clock, game.paused, game.status = seed, 0, 0, RUNNING
    game.playing = game.acting = all_seats(game)
    game.deal = game.void_deals = game.last_length = game.mean_length = 0
    game.last_touched = game.last_slid = game.last_touched_first = 0
    game.last_loser = NOBODY
    for seat in each(game.playing):
        game.losses[seat] = game.first_touches[seat] = game.out_at_size[seat] = 0
        game.first_fours[seat] = 0
        game.last_passed[seat] = game.last_drawn[seat] = NO_CARD
        spread(0, game.losses_by_size[seat], 0, _SIZES)
    game.dealer = below(draw(draw(seed, DEALING), 0), game.players)
    deal(game)


def fix_deal(game: np.ndarray, deal: Mapping[str, Any]) -> None:
    """Replace the hands of the one match just started in `game`, as `reset(options=deal)` asks."""
    if (hands := deal.get("hands")) is None:
        return
    players = int(game["players"][0])
    try:
        sizes = [len(hand) for hand in hands]
    except TypeError:
        sizes = []
    if sizes != [4] * players:
        raise InputError(f"hands must be {players} lists of four card ids, not {brief(hands)}")
    ranks = (1 << players) - 1
    deck = ONE_RANK * ranks  # The product repeats those ranks in each suit.
    cards = whole_deck("hands", [card for hand in hands for card in hand], deck)
    game["deck"][0, : len(cards)] = cards
    hand_out(game[0])


@kernel
def deal(game: State) -> None:
    """Shuffle and deal a deck with one rank for each seat that is still in."""
    size = count(game.playing)
    for rank in each((1 << size) - 1):
        for suit in range(4):
            game.deck[4 * rank + suit] = 13 * suit + rank
    shuffle(game.deck, 4 * size, draw(draw(game.seed, DEALING), 1 + game.deal))
    hand_out(game)


@kernel
def hand_out(game: State) -> None:
    """Begin a deal with the cards in the order of `deck`."""
    clear_seats(game)
    dealt = 0
    for seat in each(game.playing):
        for place in range(4):
            card = game.deck[dealt + place]
            game.hands[seat] |= 1 << card
            game.tallies[seat, HELD + RANK_OF[card]] += 1
        dealt += 4
    game.tick = game.touched = game.touched_first = game.noticed = game.had_four = 0
    game.deal_key = draw(draw(game.seed, PLAYING), game.deal)
    prepare_hands(game)


@kernel
def clear_seats(game: State) -> None:
    for seat in each(all_seats(game)):
        game.hands[seat] = game.set_totals[seat] = 0
        game.gaps[seat] = game.received[seat] = NO_CARD
        spread(0, game.tallies[seat], 0, TALLY_ROOM)


@kernel
def end_deal(game: State, loser: int) -> None:
    """Charge `loser`, who is NOBODY in a void deal, and deal again unless the game is over."""
    size = count(game.playing)
    game.last_loser, game.last_length = loser, game.tick
    game.last_touched_first = game.touched_first
    game.deal += 1
    # Adding a half rounds the mean to the nearest tick.
    game.mean_length = int(min(game.clock / game.deal + 0.5, MOST))
    for seat in each(game.touched_first):
        tally(game.first_touches, seat)
    if loser == NOBODY:
        game.void_deals += 1
    else:
        for seat in each(game.had_four):
            game.first_fours[seat] += 1 / count(game.had_four)
        game.losses[loser] += 1
        game.losses_by_size[loser, size] += 1
        if game.losses[loser] > game.letters or game.one_deal:
            game.out_at_size[loser] = size
            game.playing = game.acting = game.playing & ~(1 << loser)
    if count(game.playing) > 2 and not game.one_deal:
        game.dealer = left_of(game.playing, game.dealer)
        deal(game)
        return
    game.status = TERMINATED
    game.playing = game.acting = game.can_pass = game.can_draw = 0
    game.tick = game.touched = game.noticed = 0
    clear_seats(game)


@kernel
def still_in(game: State) -> int:
    """The set of seats that have not gone out: at a proper end, the two winners."""
    seats = 0
    for seat in each(all_seats(game)):
        seats |= (game.out_at_size[seat] == 0) << seat
    return seats


@kernel
def win_share(game: State, seat: int) -> float:
    """1 for a winner, and 0 for a seat that is out. Until the end, those in share the wins."""
    if game.out_at_size[seat]:
        return 0.0
    winners: int = game.players - 1 if game.one_deal else 2
    survivors: int = count(still_in(game))
    return winners / survivors
