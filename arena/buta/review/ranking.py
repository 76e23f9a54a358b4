"""The one ranking of moves, which the Coach advises by and the Review blames by.

A mistake is a move that is clearly worse than the first choice. The Coach takes a close look at
every position, and the Review only where the quick look finds a mistake. So the first choice is
never blamed: either it is the quick look's too, or the Review takes the same close look.
"""

from typing import NamedTuple

import numpy as np

from pigpen.arena.buta.review.judge import Judge, of_movers
from pigpen.arena.buta.review.outcomes import AS_GOOD
from pigpen.games.buta.rules import FLIP, matching
from pigpen.solver.buta.states import flags

# Only a flip brings the end nearer. Players who always take the highest win chance can pass the
# pile round for hundreds of turns, so the first choice pays up to this much to flip.
FLIP_SLACK = 0.01


class Ranking(NamedTuple):
    """The moves of some running games."""

    values: np.ndarray  # (games, actions, seats): the win chances after each action
    first: np.ndarray  # (games,): the action to advise
    mistakes: np.ndarray  # (games, actions): whether the action is clearly worse than that one


def quick_ranking(judge: Judge, states: np.ndarray) -> Ranking:
    """Rank by the values that are quick enough for every turn of a game."""
    values = judge.values(states)
    return _with_mistakes(judge, states, values, _first_choices(states, values))


def close_ranking(judge: Judge, states: np.ndarray) -> Ranking:
    """Rank by the judge's best values, as the Coach does.

    The quick first choice stands, unless the close look finds it a mistake or would rather flip.
    """
    quick = quick_ranking(judge, states)
    if judge.close_look is None:
        return quick
    values = judge.close_look(states)
    close = _with_mistakes(judge, states, values, _first_choices(states, values))
    overruled = close.mistakes[np.arange(len(states)), quick.first] | (close.first == FLIP)
    return _with_mistakes(judge, states, values, np.where(overruled, close.first, quick.first))


def quick_first_choices(judge: Judge, states: np.ndarray) -> np.ndarray:
    """The Coach's first choices without its close look, which suits thousands of positions."""
    return quick_ranking(judge, states).first


def _first_choices(states: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The flip if that costs next to nothing, and otherwise the card with the highest win chance.

    Of cards that are as good as each other, one that leaves the pile alone comes first.
    """
    chances = of_movers(states, values)
    highest = np.nanmax(chances, axis=1)
    of_cards = np.nan_to_num(chances[:, :FLIP], nan=-1) - AS_GOOD * _takes_the_pile(states)
    # Of equal cards this takes the last, which is the one that stored reviews name.
    cards = np.argsort(of_cards, axis=1, kind="stable")[:, -1]
    return np.where(highest - chances[:, FLIP] < FLIP_SLACK, FLIP, cards)


def _with_mistakes(
    judge: Judge, states: np.ndarray, values: np.ndarray, first: np.ndarray
) -> Ranking:
    chances = of_movers(states, values)
    shortfalls = np.take_along_axis(chances, first[:, None], axis=1) - chances
    return Ranking(values, first, mistakes=shortfalls > judge.error)


def _takes_the_pile(states: np.ndarray) -> np.ndarray:
    """For each game and card, whether the card matches the top of the pile."""
    tops, match_ranks = states["top"].tolist(), states["match_rank"].tolist()
    return flags(np.array(list(map(matching, tops, match_ranks)), np.int64))
