"""The one ranking of moves, which the Coach advises by and the Review blames by."""

import numpy as np

from pigpen.arena.buta.review.judge import Judge, of_movers
from pigpen.arena.buta.review.outcomes import AS_GOOD
from pigpen.games.buta.rules import FLIP, matching
from pigpen.solver.buta.states import flags

# Only a flip brings the end nearer. Players who always take the highest win chance can pass the
# pile round for hundreds of turns, so the first choice pays up to this much to flip.
FLIP_SLACK = 0.01


def first_choices(states: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The action to advise in each running game, given the result of a `MoveValues`.

    It is the flip if that costs next to nothing, and otherwise the card with the highest win
    chance. Of cards that are as good as each other, one that leaves the pile alone comes first.
    """
    chances = of_movers(states, values)
    highest = np.nanmax(chances, axis=1)
    of_cards = np.nan_to_num(chances[:, :FLIP], nan=-1)
    cards = (of_cards - AS_GOOD * _takes_the_pile(states)).argmax(axis=1)
    return np.where(highest - chances[:, FLIP] < FLIP_SLACK, FLIP, cards)


def quick_first_choices(judge: Judge, states: np.ndarray) -> np.ndarray:
    """The Coach's first choices without its longer search, which suits thousands of positions."""
    return first_choices(states, judge.values(states))


def _takes_the_pile(states: np.ndarray) -> np.ndarray:
    """For each game and card, whether the card matches the top of the pile."""
    tops, match_ranks = states["top"].tolist(), states["match_rank"].tolist()
    return flags(np.array(list(map(matching, tops, match_ranks)), np.int64))
