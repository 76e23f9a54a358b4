"""A loss rate that no agent can get below, by Lovejoy's grid method.

After each tick, the seat's belief is split into a mixture of the beliefs of a finite grid, and the
seat is told which one holds. Being told more can only help it. The game on the grid is an ordinary
decision problem, which is solved exactly, back from the time limit. Each pass then adds the
beliefs at which being told helped most.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pigpen.games.pig.state import TICKS_IN_A_DEAL
from pigpen.solver.pig.interpolation import best_mixtures
from pigpen.solver.pig.model import Model, Situation
from pigpen.solver.pig.plan import Values, value_at_start

# With more, there are so many hidden states that a grid of any workable size proves little.
PLAYERS = 3
PASSES = 24
_NEW_POINTS = 60  # in each pass
_CLOSE_ENOUGH = 5e-5  # to the plan's loss rate, for no further pass to be worth its time

Grid = list[np.ndarray]  # by situation: beliefs with a sum of 1, of which the sure ones are first


class _Step(NamedTuple):
    """Where one action leads along one link. The arrays have a row for each belief of the grid.

    Attributes:
        beliefs: The beliefs that really follow, if the seat notices nothing.
        weights: Each of those as a mixture of the target's grid.
        gain: How much less the plan would lose there by being told.
    """

    action: int
    target: int
    beliefs: np.ndarray
    weights: csr_array
    gain: np.ndarray


class _Tick(NamedTuple):
    """One tick from the grid of a situation."""

    settled: np.ndarray  # the chance of a loss that this tick settles, by belief and action
    steps: list[_Step]


def least_loss_rate(
    model: Model, values: Values, advance: Callable[[], None] = lambda: None
) -> float:
    """The best bound of up to `PASSES` passes, after each of which `advance` is called.

    Any grid and any mixtures give a true bound. A plan's `values` only help to choose them.
    """
    grid = [np.eye(situation.size) for situation in model]
    starts = [np.zeros(situation.size) for situation in model]
    for index, situation in enumerate(model):
        if chance := situation.start.sum():
            grid[index] = np.vstack([grid[index], situation.start / chance])
            starts[index] = np.append(starts[index], chance)
    bound = 0.0
    for _ in range(PASSES):
        planned = [_planned_loss(points, own) for points, own in zip(grid, values, strict=True)]
        ticks = [
            _tick(model, values, grid, planned, situation, points)
            for situation, points in zip(model, grid, strict=True)
        ]
        losses, choices = _solve(model, grid, ticks)
        bound = max(bound, sum(map(np.dot, starts, losses)))
        grid = _refined(grid, ticks, _visits(starts, ticks, choices))
        starts = [
            np.pad(one, (0, len(new) - len(one))) for one, new in zip(starts, grid, strict=True)
        ]
        advance()
        if value_at_start(model, values) - bound < _CLOSE_ENOUGH:
            break
    return float(bound)


def _planned_loss(beliefs: np.ndarray, values: np.ndarray) -> np.ndarray:
    losses: np.ndarray = (beliefs @ values.T).min(axis=1)
    return losses


def _tick(
    model: Model,
    values: Values,
    grid: Grid,
    planned: list[np.ndarray],
    situation: Situation,
    points: np.ndarray,
) -> _Tick:
    settled = (points @ situation.loss_in_this_tick)[:, None] + situation.barred_actions
    if situation.has_four:
        return _Tick(settled, [])
    steps = []
    for link in situation.links:
        target, arrived = model[link.target], link.after(points)
        for action, attention, chance in situation.ways_along(link):
            settled[:, action] += chance * arrived @ target.loss_by_noticing[attention]
            unaware = chance * arrived * target.missed[attention]
            weights = best_mixtures(grid[link.target], planned[link.target], unaware)
            # The bound stays true if any chance that rounding has added is taken off as a loss.
            surplus = np.maximum(weights @ grid[link.target] - unaware, 0)
            settled[:, action] -= surplus.sum(axis=1)
            gain = _planned_loss(unaware, values[link.target]) - weights @ planned[link.target]
            steps.append(_Step(action, link.target, unaware, weights, gain))
    return _Tick(settled, steps)


def _solve(
    model: Model, grid: Grid, ticks: list[_Tick]
) -> tuple[list[np.ndarray], list[list[np.ndarray]]]:
    """The least chance of losing from each belief of the grid, and the best actions by tick."""
    losses = [points @ one.time_up_loss for one, points in zip(model, grid, strict=True)]
    choices = []
    for _ in range(TICKS_IN_A_DEAL):
        by_action = [tick.settled.copy() for tick in ticks]
        for tick, own in zip(ticks, by_action, strict=True):
            for step in tick.steps:
                own[:, step.action] += step.weights @ losses[step.target]
        losses = [own.min(axis=1) for own in by_action]
        choices.append([own.argmin(axis=1) for own in by_action])
    return losses, choices[::-1]


def _visits(
    starts: list[np.ndarray], ticks: list[_Tick], choices: list[list[np.ndarray]]
) -> list[np.ndarray]:
    """How often a deal on the grid takes each action at each belief, by situation."""
    visits = [np.zeros(tick.settled.shape) for tick in ticks]
    onward = [[step.weights.T for step in tick.steps] for tick in ticks]
    chances = starts
    for actions in choices:
        following = [np.zeros(len(one)) for one in starts]
        for index, tick in enumerate(ticks):
            taken = np.eye(tick.settled.shape[1])[actions[index]] * chances[index][:, None]
            visits[index] += taken
            for step, weights in zip(tick.steps, onward[index], strict=True):
                following[step.target] += weights @ taken[:, step.action]
        chances = following
    return visits


def _refined(grid: Grid, ticks: list[_Tick], visits: list[np.ndarray]) -> Grid:
    """The grid with the beliefs added at which being told helps a deal most."""
    steps = [step for tick in ticks for step in tick.steps]
    gains = [
        own[:, step.action] * step.gain
        for tick, own in zip(ticks, visits, strict=True)
        for step in tick.steps
    ]
    least = max(np.sort(np.concatenate(gains))[-_NEW_POINTS:][0], 1e-12)
    refined = list(grid)
    for step, gain in zip(steps, gains, strict=True):
        added = step.beliefs[gain >= least]
        scaled = added / added.sum(axis=1, keepdims=True)
        refined[step.target] = np.concatenate([refined[step.target], scaled])
    return refined
