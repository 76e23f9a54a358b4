"""One tick of Pig: touches, then cards, then noticing."""

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, each, has, nth
from pigpen.core.jit.rows import copy
from pigpen.games.cards import FIRST_JOKER, NO_CARD
from pigpen.games.chance import below, draw, fraction
from pigpen.games.pig.deals import end_deal
from pigpen.games.pig.hands import LOSER, NOTICE, move_cards, prepare_hands
from pigpen.games.pig.options import MAX_PLAYERS
from pigpen.games.pig.state import (
    LOOK,
    PASS_CARD,
    TICKS_IN_A_DEAL,
    TOUCH,
    WAIT,
    has_four,
    sets_held,
)
from pigpen.games.state import NOBODY, RUNNING, TRUNCATED

_NO_CARDS = np.full(MAX_PLAYERS, NO_CARD, np.int8)


@kernel
def legal(game: State, seat: int) -> int:
    """The set of actions open to `seat`, which is empty once it is out."""
    actions: int = game.options[seat] if has(game.acting, seat) else 0
    return actions


@kernel
def allowed(game: State, seat: int, move: int) -> bool:
    """Whether `move` is legal, counting the moves that only people have."""
    if move < WAIT:
        return move >= 0 and has(legal(game, seat), move) == 1
    if not has(game.acting & game.people, seat):
        return False
    if move == WAIT:
        return True
    card = move - PASS_CARD
    return card < FIRST_JOKER and (has(game.can_pass, seat) & has(game.hands[seat], card)) == 1


@kernel
def step(game: State) -> None:
    """Resolve one tick, in which every seat that is still in has a move."""
    person_in = (game.people & game.playing) != 0
    game.clock += 1
    game.paused += person_in  # Neither time limit hurries a person.
    game.tick += 1
    touching = touch_noses(game)
    untouched = game.playing & ~game.touched
    decided = count(untouched) <= 1
    if not decided:
        move_cards(game)
        score_sets(game)
        notice(game, untouched)
    if decided or (game.tick >= TICKS_IN_A_DEAL and not person_in):
        end_deal(game, draw_loser(game, untouched, touching))
    else:
        prepare_hands(game)
    if game.status == RUNNING and game.clock - game.paused >= game.limit:
        game.status, game.acting = TRUNCATED, 0


@kernel
def touch_noses(game: State) -> int:
    """Begin the record of a new tick with its touches, and return the set of seats that touch."""
    touching: int = 0
    for seat in each(game.playing):
        touching |= (game.moves[seat] == TOUCH) << seat
    copy(_NO_CARDS, 0, game.last_passed, 0, MAX_PLAYERS)
    copy(_NO_CARDS, 0, game.last_drawn, 0, MAX_PLAYERS)
    if not game.touched:
        game.touched_first = touching
    game.touched |= touching
    game.last_touched, game.last_slid = touching, 0
    return touching


@kernel
def notice(game: State, untouched: int) -> None:
    """Each touched nose gives each seat one chance to notice. A person always notices."""
    if not game.touched:
        return
    game.noticed |= untouched & game.people
    for seat in each(untouched & ~game.noticed):
        chance = game.notice_looking[seat] if game.moves[seat] == LOOK else game.notice_busy[seat]
        missed = 1.0
        for _ in each(game.touched):
            missed *= 1.0 - chance
        game.noticed |= (fraction(draw(game.tick_key, NOTICE + seat)) >= missed) << seat


@kernel
def score_sets(game: State) -> None:
    """Add the size of each seat's largest set to its total, if the table scores them."""
    for seat in each(game.playing if game.scores_sets else 0):
        twice, thrice = sets_held(game.hands[seat])
        game.set_totals[seat] += 1 + (twice != 0) + (thrice != 0) + has_four(game.hands[seat])


@kernel
def draw_loser(game: State, untouched: int, touching: int) -> int:
    """Who loses the deal that has just ended, or NOBODY if it is void."""
    if not untouched:  # The last seats have touched in the same tick.
        spared = game.people if game.people_win_ties else 0
        seats = (touching & ~spared) or touching
    elif game.touched:
        seats = untouched
    elif game.scores_sets:
        seats = smallest_totals(game)
    else:
        return NOBODY
    return nth(seats, below(draw(game.tick_key, LOSER), count(seats)))


@kernel
def smallest_totals(game: State) -> int:
    """The set of seats whose sets add up to the least."""
    seats, least = 0, 4 * TICKS_IN_A_DEAL
    for seat in each(game.playing):
        if game.set_totals[seat] < least:
            seats, least = 0, game.set_totals[seat]
        seats |= (game.set_totals[seat] == least) << seat
    return seats
