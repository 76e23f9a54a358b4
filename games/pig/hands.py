"""How cards move in Pig, at both paces."""

from pigpen.games.bits import count, has, lowest, nth
from pigpen.games.cards import NO_CARD, ONE_RANK
from pigpen.games.chance import PLAYING, below, draw, fraction
from pigpen.games.pig.state import (
    DRAW,
    LOOK,
    MOST,
    PASS_CARD,
    WAIT,
    has_four,
    left_of,
    right_of,
)
from pigpen.jit import State, kernel

# A tick's chance has one counter for each purpose and seat.
READY, BLIND, NOTICE, LOSER = 0, 16, 32, 48


@kernel
def prepare_hands(game: State) -> None:
    """Settle who can pass and who can draw in the next tick, before anybody observes."""
    game.tick_key = draw(draw(draw(game.seed, PLAYING), game.deal), game.tick)
    untouched = game.playing & ~game.touched
    if not game.had_four:
        for seat in range(game.players):
            game.had_four |= has_four(game.hands[seat]) << seat
    if not game.free_pace:
        game.can_pass, game.can_draw = untouched, 0
        return
    game.can_pass = game.can_draw = 0
    for seat in range(game.players):
        if has(untouched, seat) and fraction(draw(game.tick_key, READY + seat)) < game.speed[seat]:
            if count(game.hands[seat]) == 4:
                game.can_pass |= (game.gaps[seat] == NO_CARD) << seat
            else:
                game.can_draw |= (game.gaps[right_of(game, seat)] != NO_CARD) << seat


@kernel
def move_cards(game: State) -> None:
    for seat in range(game.players):
        for rank in range(16):
            ago = game.arrived_ago[seat, rank]
            game.arrived_ago[seat, rank] = ago + ((ago > 0) & (ago < MOST))
    if game.free_pace:
        move_freely(game)
    else:
        move_together(game)


@kernel
def move_together(game: State) -> None:
    untouched = game.playing & ~game.touched
    for seat in range(game.players):
        if has(untouched, seat) and game.moves[seat] == WAIT:
            return
    for seat in range(game.players):
        if has(untouched, seat):
            give_up_card(game, seat)
    for seat in range(game.players):
        if has(untouched, seat):
            pick_up(game, left_of(untouched, seat), game.last_passed[seat])


@kernel
def move_freely(game: State) -> None:
    full = 0  # Everything is judged on the gaps as they were at the start of the tick.
    for seat in range(game.players):
        full |= (game.gaps[seat] != NO_CARD) << seat
    for seat in range(game.players):
        if not has(game.playing, seat):
            continue
        move, right = game.moves[seat], right_of(game, seat)
        if has(game.touched, seat):
            if has(full, right) and not has(full, seat):
                game.gaps[seat], game.gaps[right] = game.gaps[right], NO_CARD
                game.last_slid |= 1 << seat
        elif has(game.can_pass, seat) and move != WAIT:
            game.gaps[seat] = give_up_card(game, seat)
        elif has(game.can_draw, seat) and move in (LOOK, DRAW):
            pick_up(game, seat, game.gaps[right])
            game.gaps[right] = NO_CARD


@kernel
def give_up_card(game: State, seat: int) -> int:
    move, hand = game.moves[seat], game.hands[seat]
    if move == LOOK:
        card = nth(hand, below(draw(game.tick_key, BLIND + seat), 4))
    elif move >= PASS_CARD:
        card = move - PASS_CARD
    else:
        card = lowest(hand & ONE_RANK << move)
    game.hands[seat] = hand ^ 1 << card
    game.last_passed[seat] = card
    game.times_passed[seat, card % 13] += game.times_passed[seat, card % 13] < MOST
    return card


@kernel
def pick_up(game: State, seat: int, card: int) -> None:
    game.hands[seat] |= 1 << card
    game.last_drawn[seat] = game.received[seat] = card
    game.times_received[seat, card % 13] += game.times_received[seat, card % 13] < MOST
    game.arrived_ago[seat, card % 13] = 1
