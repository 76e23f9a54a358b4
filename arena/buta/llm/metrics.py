"""What the scores of many samples add up to.

Every sample's metadata has its `deal`, which is the unit of the intervals, and `baselines`, which
holds the scores of some CPUs on that sample, by score and then by CPU. So the CPUs are always
averaged over the samples that the model finished, whatever the limit and the errors.

The metrics take each epoch's score as it is, since the epochs of a sample share its deal.
"""

import math

import numpy as np
from inspect_ai.scorer import Metric, SampleScore, Value, metric

from pigpen.arena.stats.intervals import Interval, Rate, clustered_interval

POINTS = 100  # Inspect shows three decimals, which is too few for a regret from 0 to 1.


@metric(scores="unreduced")
def mean_cost() -> Metric:
    """The mean of scores that are never negative, and Student's 95% interval."""

    def compute(scores: list[SampleScore]) -> Value:
        if not scores:
            return {}
        values = _values(scores)
        interval = clustered_interval(values, _deals(scores))
        # The values of a small sample may all agree, which does not make their mean certain.
        if interval is None or math.isclose(*interval, abs_tol=1e-9):
            return {"mean": float(values.mean())}
        return _with_interval(float(values.mean()), [max(end, 0.0) for end in interval])

    return compute


@metric(scores="unreduced")
def mean_share() -> Metric:
    """The mean of scores from 0 to 1, and a 95% interval that keeps its width at either end.

    A score that is the share of several trials gives their number in its metadata, as `trials`.
    """

    def compute(scores: list[SampleScore]) -> Value:
        trials = np.array([(one.score.metadata or {}).get("trials", 1) for one in scores])
        if not trials.any():
            return {}
        deals = _deals(scores)
        rate = Rate.of(np.bincount(deals, _values(scores) * trials), np.bincount(deals, trials))
        return _with_interval(rate.value, rate.interval())

    return compute


@metric(scores="unreduced")
def baselines(score: str) -> Metric:
    """Each CPU's mean of that score on the same samples."""

    def compute(scores: list[SampleScore]) -> Value:
        if not scores:
            return {}
        by_sample = [(one.sample_metadata or {})["baselines"][score] for one in scores]
        return {cpu: float(np.mean([one[cpu] for one in by_sample])) for cpu in by_sample[0]}

    return compute


def _values(scores: list[SampleScore]) -> np.ndarray:
    return np.array([one.score.as_float() for one in scores])


def _deals(scores: list[SampleScore]) -> np.ndarray:
    return np.array([(one.sample_metadata or {})["deal"] for one in scores])


def _with_interval(mean: float, interval: Interval) -> dict[str, float]:
    low, high = interval
    return {"mean": mean, "ci_low": low, "ci_high": high}
