"""How cards move in Pig, at both paces."""

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, has, lowest, select
from pigpen.core.jit.rows import age
from pigpen.games.cards import NO_CARD, ONE_RANK, RANK_OF
from pigpen.games.chance import below, draw, fraction
from pigpen.games.pig.state import (
    ARRIVED_AGO,
    DRAW,
    HELD,
    LOOK,
    PASS_CARD,
    TIMES_PASSED,
    TIMES_RECEIVED,
    TOUCH,
    WAIT,
    has_four,
    ranks_held,
    right_of,
    tally,
)

# A tick's chance has one counter for each purpose and seat.
READY, BLIND, NOTICE, LOSER = 0, 16, 32, 48


@kernel
def prepare_hands(game: State) -> None:
    """Settle what each seat can do in the next tick, before anybody observes."""
    game.tick_key = draw(game.deal_key, game.tick)
    untouched = game.playing & ~game.touched
    can_pass, can_draw = roll_for_hands(game, untouched) if game.free_pace else (untouched, 0)
    game.can_pass, game.can_draw = can_pass, can_draw
    noticed, fours = game.noticed, 0
    for seat in each(game.playing):
        hand = game.hands[seat]
        fours |= has_four(hand) << seat
        passes = ranks_held(hand) if has(can_pass, seat) else 0
        game.options[seat] = passes | 1 << LOOK | has(can_draw, seat) << DRAW
    for seat in each((fours | noticed) & untouched):
        game.options[seat] |= 1 << TOUCH
    game.had_four = game.had_four or fours


@kernel
def roll_for_hands(game: State, untouched: int) -> tuple[int, int]:
    """At free pace, the sets of seats that can pass and that can draw."""
    can_pass = can_draw = 0
    for seat in each(untouched):
        ready = fraction(draw(game.tick_key, READY + seat)) < game.speed[seat]
        holds_four = count(game.hands[seat]) == 4
        can_pass |= (ready & holds_four & (game.gaps[seat] == NO_CARD)) << seat
        card_waits = game.gaps[right_of(game, seat)] != NO_CARD
        can_draw |= (ready & (not holds_four) & card_waits) << seat
    return can_pass, can_draw


@kernel
def move_cards(game: State) -> None:
    for seat in each(game.playing):
        age(game.tallies[seat], ARRIVED_AGO)
    if game.free_pace:
        move_freely(game)
    else:
        move_together(game)


@kernel
def move_together(game: State) -> None:
    untouched = game.playing & ~game.touched
    for seat in each(untouched & game.people):
        if game.moves[seat] == WAIT:
            return
    first = lowest(untouched)
    card = give_up_card(game, first)
    for seat in each(untouched ^ 1 << first):
        arriving, card = card, give_up_card(game, seat)
        pick_up(game, seat, arriving)
    pick_up(game, first, card)


@kernel
def move_freely(game: State) -> None:
    full = 0  # Everything is judged on the gaps as they were at the start of the tick.
    for seat in each(game.playing):
        full |= (game.gaps[seat] != NO_CARD) << seat
    for seat in each(game.playing):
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
    # Both cards are worked out, which is quicker than mispredicting which one is wanted.
    blind, skipped = hand, below(draw(game.tick_key, BLIND + seat), 4)
    for place in range(3):
        blind &= blind - (place < skipped)
    card: int = lowest(select(move == LOOK, blind, hand & ONE_RANK << (move & 15)))
    if move >= PASS_CARD:
        card = move - PASS_CARD
    game.hands[seat] = hand ^ 1 << card
    game.last_passed[seat] = card
    game.tallies[seat, HELD + RANK_OF[card]] -= 1
    tally(game.tallies[seat], TIMES_PASSED + RANK_OF[card])
    return card


@kernel
def pick_up(game: State, seat: int, card: int) -> None:
    game.hands[seat] |= 1 << card
    game.last_drawn[seat] = game.received[seat] = card
    game.tallies[seat, HELD + RANK_OF[card]] += 1
    tally(game.tallies[seat], TIMES_RECEIVED + RANK_OF[card])
    game.tallies[seat, ARRIVED_AGO + RANK_OF[card]] = 1
