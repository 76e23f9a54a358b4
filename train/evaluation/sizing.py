"""How often a run is evaluated, and with how many games, unless its recipe says so.

Both follow from `steps` alone, so that every seed and every machine gets the same.
"""

from typing import NamedTuple

from pigpen.train.algos.evaluation_settings import EvaluationSettings

_STEPS_PER_POINT, _MOST_POINTS = 500_000, 20
_STEPS_PER_HUNDRED_GAMES, _FEWEST_GAMES, _MOST_GAMES = 100_000, 100, 10_000


class Sizes(NamedTuple):
    points: int  # This does not count the one at step 0.
    games: int  # This many are played against each opponent at each point.


def sizes(settings: EvaluationSettings, steps: int) -> Sizes:
    default_points = min(max(steps // _STEPS_PER_POINT, 1), _MOST_POINTS)
    points = settings.points or default_points
    hundreds = steps // points // _STEPS_PER_HUNDRED_GAMES
    default_games = min(max(100 * hundreds, _FEWEST_GAMES), _MOST_GAMES)
    return Sizes(points, settings.games or default_games)
