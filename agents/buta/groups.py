"""The positions one card ahead. Cards that would do much the same form a group.

A network of `td` values each group once, by its lowest card.
"""

import numpy as np

from pigpen.agents.buta.tallies import seat_after
from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count, has
from pigpen.core.jit.rows import overwrite
from pigpen.games.buta.rules import matching, put_down
from pigpen.games.cards import CARDS

# From this size of the tail down, where ranks match, each of its cards is a group of its own.
ENDGAME = 6
# A seat with this many safe replies has plenty, and more are not told apart.
PLENTY = 3

# A suit has `KINDS` groups, and the jokers count as a fifth suit. First come the safe cards from
# the hand, by the flips that they trap (0 to 3) and the replies that they leave. These follow.
SAFE_FLIP = 4 * (PLENTY + 1)
TAKING_FLIP = SAFE_FLIP + PLENTY + 1
ENDGAME_FLIP = TAKING_FLIP + 1
KINDS = ENDGAME_FLIP + 13
# Whichever card from the hand takes the pile, the position afterwards is the same.
TAKE = 5 * KINDS
GROUPS = TAKE + 1

_SUIT_OF, _RANK_OF = np.divmod(np.arange(CARDS), 13)


@kernel
def group_of(game: State, card: int) -> int:
    """The number of the group of a card that could come next, from the hand or from the tail."""
    taking = matching(card, game.match_rank)
    next_hand = game.hands[seat_after(game, game.mover, 1)]
    replies = min(count(next_hand & ~taking), PLENTY)
    takes = has(matching(game.top, game.match_rank), card)
    if not has(game.tail, card):
        if takes:
            return TAKE
        traps = count(game.tail & taking & ~matching(card, 0))  # These match it only by rank.
        kind = (PLENTY + 1) * traps + replies
    elif game.match_rank and count(game.tail) <= ENDGAME:
        kind = ENDGAME_FLIP + _RANK_OF[card]
    else:
        kind = TAKING_FLIP if takes else SAFE_FLIP + replies
    group: int = KINDS * _SUIT_OF[card] + kind
    return group


@kernel
def after(game: State, card: int, scratch: np.ndarray) -> State:
    """The game after `card`, as if it had no limit on turns, which a player cannot see."""
    overwrite(scratch[0], game)
    scratch[0].clock = -1
    put_down(scratch[0], card)
    return scratch[0]
