"""The rules that the simple CPUs of Pig follow."""

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import each, has, select
from pigpen.envs.pig.observation import AT
from pigpen.games.cards import ONE_SUIT
from pigpen.games.pig.state import DRAW, LOOK, TOUCH, sets_held

RANDOM, GREEDY, WATCHER, BALANCED, DREAMER = range(5)
# Those that the solver takes as opponents.
BY_NAME = {"random": RANDOM, "greedy": GREEDY, "watcher": WATCHER, "balanced": BALANCED}


@kernel
def choices(policy: int, game: State, seat: int, legal: int) -> int:
    twice, thrice = sets_held(game.hands[seat])
    return _choices(policy, legal, twice, thrice, game.tick)


@kernel
def choices_seen(policy: int, observation: np.ndarray, legal: int) -> int:
    twice = thrice = 0
    for rank in each(ONE_SUIT):
        twice |= (observation[AT.hand + rank] >= 2) << rank
        thrice |= (observation[AT.hand + rank] >= 3) << rank
    return _choices(policy, legal, twice, thrice, observation[AT.tick])


@kernel
def _choices(policy: int, legal: int, twice: int, thrice: int, tick: int) -> int:
    """The set of a CPU's equally likely moves. It selects, because branches would mispredict.

    `twice` and `thrice` are the sets of ranks that the hand holds at least that often.
    """
    if policy == RANDOM:
        return legal
    good_hand = (thrice != 0) | ((twice != 0) & (tick == 0))
    wants_to_sort = (policy == GREEDY) | (policy == DREAMER) | ((policy == BALANCED) & good_hand)
    # To sort is to draw, or to pass a rank of which the hand holds fewest.
    sorting = legal & (ONE_SUIT | (1 << DRAW))
    sorting = select((sorting & ~thrice) != 0, sorting & ~thrice, sorting)
    sorting = select((sorting & ~twice) != 0, sorting & ~twice, sorting)
    without_touch = select(wants_to_sort & (sorting != 0), sorting, 1 << LOOK)
    with_touch = select(policy == DREAMER, (1 << TOUCH) | (1 << LOOK), 1 << TOUCH)
    return select(has(legal, TOUCH), with_touch, without_touch)
