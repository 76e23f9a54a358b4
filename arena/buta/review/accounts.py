"""Each change in the seats' win chances, put down to a choice or to the luck of a flip."""

from typing import NamedTuple

import numpy as np

from pigpen.arena.buta.review.judge import CLEARLY_WORSE, Judge, best_actions, of_movers
from pigpen.arena.buta.review.outcomes import chances_with_best_moves, results, successors
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.games.state import TRUNCATED
from pigpen.solver.buta.states import flags


class Accounts(NamedTuple):
    """What `choices` and `luck` leave of a turn's change in `chances` is an estimate's drift."""

    chances: np.ndarray  # (turns + 1, seats): at the start and after each turn
    best: np.ndarray  # (turns,): the best action
    choices: np.ndarray  # (turns, seats): what the move gave each seat, against the best move
    luck: np.ndarray  # (turns, seats): what the flipped card gave, against the mean of the tail


class _Evaluation(NamedTuple):
    chances: np.ndarray  # (games, seats)
    values: np.ndarray  # (games, actions, seats): the chances after each action


def account(judge: Judge, rules: ButaRules, states: np.ndarray, played: np.ndarray) -> Accounts:
    """Go through a game. `states` are the game at its start and after each action of `played`."""
    before, turns = states[:-1], np.arange(len(played))
    truncated = states["status"][-1] == TRUNCATED
    if truncated:  # The last turn is judged as if the game had gone on.
        states = np.concatenate([before, successors(before[-1:], states["last_card"][-1:])])
    chances, values = _evaluate(judge, rules, states)
    luck = _luck(judge, rules, before, played, chances[1:], values[turns, played])

    # A large mistake may be the model's own, so it gets a close look before anybody is blamed.
    costs = of_movers(before, chances[:-1] - values[turns, played])
    suspect = np.flatnonzero(costs > CLEARLY_WORSE)
    if judge.close_look and len(suspect):
        values[suspect] = judge.close_look(before[suspect])
        chances[suspect] = chances_with_best_moves(before[suspect], values[suspect])

    best = best_actions(of_movers(before, values[turns]))
    choices = values[turns, played] - chances[:-1]
    if truncated:
        chances[-1] = rules.fair_share
    if rules.why_no_decisions():  # Without a choice to make, every change is luck.
        luck = np.diff(chances, axis=0)
    return Accounts(chances, best, choices, luck)


def _evaluate(judge: Judge, rules: ButaRules, states: np.ndarray) -> _Evaluation:
    """Value any games. A finished one has its result as its chances, and NaN as its values."""
    running = np.flatnonzero(states["tail"])
    chances = results(states)[:, : rules.players]
    values = np.full((len(states), FLIP + 1, rules.players), np.nan)
    values[running] = judge.values(states[running])
    chances[running] = chances_with_best_moves(states[running], values[running])
    return _Evaluation(chances, values)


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
    np.add.at(totals, rows, _evaluate(judge, rules, successors(states[rows], cards)).chances)
    means: np.ndarray = totals / in_tail.sum(axis=1, keepdims=True)
    return means
