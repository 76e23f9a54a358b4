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

# A tick's chance has one counter for each purpose and seat: the purpose's number plus the seat's.
READY, BLIND, NOTICE, LOSER = 0, 16, 32, 48


@kernel
def prepare_hands(game: State) -> None:
    """Settle what each seat can do in the next tick, before anybody observes."""
    game.tick_key = draw(game.deal_key, game.tick)
    untouched = game.playing & ~game.touched
    if game.free_pace:
        can_pass, can_draw = roll_for_hands(game, untouched)
    else:
        can_pass, can_draw = untouched, 0
    game.can_pass, game.can_draw = can_pass, can_draw
    noticed = game.noticed
    fours = 0  # the set of seats that hold four of a kind
    for seat in each(game.playing):
        hand = game.hands[seat]
        fours |= has_four(hand) << seat
        passes = ranks_held(hand) if has(can_pass, seat) else 0
        game.options[seat] = passes | (1 << LOOK) | (has(can_draw, seat) << DRAW)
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
    """The second stage of a tick. What the seats remember of arrivals grows one tick older."""
    for seat in each(game.playing):
        age(game.tallies[seat], ARRIVED_AGO)
    if game.free_pace:
        move_freely(game)
    else:
        move_together(game)


@kernel
def move_together(game: State) -> None:
    """Every untouched seat passes to the next one, unless a person makes the cards wait."""
    untouched = game.playing & ~game.touched
    for seat in each(untouched & game.people):
        if game.moves[seat] == WAIT:
            return
    first = lowest(untouched)
    card = give_up_card(game, first)
    for seat in each(untouched & ~(1 << first)):
        arriving, card = card, give_up_card(game, seat)
        pick_up(game, seat, arriving)
    pick_up(game, first, card)


@kernel
def move_freely(game: State) -> None:
    """A seat may pass into the gap on its left, or draw from the one on its right."""
    # All moves are judged on the set of gaps that held a card at the start of the tick.
    full = 0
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
    """Take the card that the seat's move passes out of its hand. A look passes a random one."""
    move, hand = game.moves[seat], game.hands[seat]
    # Both cards are worked out, which is quicker than mispredicting which one is wanted. The random
    # one is the lowest after up to three are dropped, and `cards & (cards - 1)` drops the lowest.
    dropped = below(draw(game.tick_key, BLIND + seat), 4)
    after_dropping = hand
    for place in range(3):
        after_dropping &= after_dropping - (place < dropped)
    # The mask keeps the shift small when the move is not a rank, and this set is then unused.
    of_chosen_rank = hand & (ONE_RANK << (move & 15))
    card: int = lowest(select(move == LOOK, after_dropping, of_chosen_rank))
    if move >= PASS_CARD:
        card = move - PASS_CARD
    game.hands[seat] = hand ^ (1 << card)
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
