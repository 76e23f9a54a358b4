"""Each change in the seats' win chances, put down to a choice or to the luck of a flip."""

from typing import NamedTuple

import numpy as np

from pigpen.arena.buta.review.judge import Judge
from pigpen.arena.buta.review.outcomes import chances_with_best_moves, results, successors
from pigpen.arena.buta.review.ranking import close_ranking, quick_ranking
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.games.state import TRUNCATED
from pigpen.solver.buta.states import flags


class Accounts(NamedTuple):
    """What `choices` and `luck` leave of a turn's change in `chances` is not explained."""

    chances: np.ndarray  # (turns + 1, seats): at the start and after each turn
    first: np.ndarray  # (turns,): the Coach's first choice, wherever the move was a mistake
    mistaken: np.ndarray  # (turns,): whether the move was clearly worse than the first choice
    choices: np.ndarray  # (turns, seats): what a mistake gave each seat, against the best move
    luck: np.ndarray  # (turns, seats): what the flipped card gave, against the mean of the tail


def account(judge: Judge, rules: ButaRules, states: np.ndarray, played: np.ndarray) -> Accounts:
    """Go through a game. `states` are the game at its start and after each action of `played`."""
    before, turns = states[:-1], np.arange(len(played))
    truncated = states["status"][-1] == TRUNCATED
    if truncated:  # The last turn is judged as if the game had gone on.
        states = np.concatenate([before, successors(before[-1:], states["last_card"][-1:])])
    running = np.flatnonzero(states["tail"])
    values, first, mistakes = quick_ranking(judge, states[running])
    chances = results(states)[:, : rules.players]
    chances[running] = chances_with_best_moves(states[running], values)
    luck = _luck(judge, rules, before, played, chances[1:], values[turns, played])

    # A mistake may be the model's own, so it gets a close look before anybody is blamed.
    suspect = np.flatnonzero(mistakes[turns, played])
    if judge.close_look and len(suspect):
        values[suspect], first[suspect], mistakes[suspect] = close_ranking(judge, before[suspect])
        chances[suspect] = chances_with_best_moves(before[suspect], values[suspect])

    # The small gaps of a long game would add up to a large figure that means nothing.
    mistaken = mistakes[turns, played]
    choices = np.where(mistaken[:, None], values[turns, played] - chances[:-1], 0)
    if truncated:
        chances[-1] = rules.fair_share
    if rules.why_no_decisions():  # Without a choice to make, every change is luck.
        luck = np.diff(chances, axis=0)
    return Accounts(chances, first[turns], mistaken, choices, luck)


def _chances(judge: Judge, rules: ButaRules, states: np.ndarray) -> np.ndarray:
    """Each seat's win chance in any games. In a finished one that is its result."""
    running = np.flatnonzero(states["tail"])
    chances = results(states)[:, : rules.players]
    chances[running] = chances_with_best_moves(states[running], judge.values(states[running]))
    return chances


def _luck(
    judge: Judge,
    rules: ButaRules,
    before: np.ndarray,
    played: np.ndarray,
    reached: np.ndarray,
    expected: np.ndarray,
) -> np.ndarray:
    """For each flip, the chances that it `reached` less those that were `expected` of it."""
    flips = played == FLIP
    luck = np.zeros_like(reached)
    if judge.exact or rules.why_no_decisions():
        luck[flips] = reached[flips] - expected[flips]
    else:
        # An estimate drifts as it looks one card further. Valuing the cards that did not come just
        # as the one that did keeps that out of luck, whose mean is then 0 however wrong it is.
        luck[flips] = reached[flips] - _mean_after_a_flip(judge, rules, before[flips])
    return luck


def _mean_after_a_flip(judge: Judge, rules: ButaRules, states: np.ndarray) -> np.ndarray:
    """Each seat's win chance after a flip, as the mean over the cards of the tail."""
    in_tail = flags(states["tail"])
    rows, cards = np.nonzero(in_tail)
    totals = np.zeros((len(states), rules.players))
    np.add.at(totals, rows, _chances(judge, rules, successors(states[rows], cards)))
    means: np.ndarray = totals / in_tail.sum(axis=1, keepdims=True)
    return means
