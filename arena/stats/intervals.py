"""95% intervals whose unit is the deal, because games on one deal are not independent."""

from dataclasses import astuple, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtri, stdtrit

TAIL = 0.025  # A 95% interval misses on each side this often.
# The largest variance that one deal's score can have. It is added to every sample as a prior, so
# that a sample whose scores happen to agree still gets an interval of some width.
_PRIOR_VARIANCE = 0.25

Interval = list[float]  # [low, high], as in JSON


@dataclass(frozen=True)
class Rate:
    """Hits over trials. It keeps only sums over deals, so rates add up in constant memory."""

    deals: int = 0
    hits: float = 0
    trials: float = 0
    hits_squared: float = 0
    trials_squared: float = 0
    product: float = 0

    @classmethod
    def of(cls, hits: ArrayLike, trials: ArrayLike = 1) -> Self:
        """From each deal's hits and trials. With one trial, a hit is a score from 0 to 1."""
        hits, trials = np.broadcast_arrays(np.asarray(hits, float), np.asarray(trials, float))
        return cls(
            deals=int(np.count_nonzero(trials)),
            hits=float(hits.sum()),
            trials=float(trials.sum()),
            hits_squared=float((hits * hits).sum()),
            trials_squared=float((trials * trials).sum()),
            product=float((hits * trials).sum()),
        )

    def __add__(self, other: Self) -> Self:
        return type(self)(*(a + b for a, b in zip(self.sums, other.sums, strict=True)))

    @property
    def sums(self) -> tuple[Any, ...]:
        """The fields as JSON-ready data, for `Rate(*sums)`."""
        return astuple(self)

    @property
    def value(self) -> float:
        return min(self.hits / self.trials, 1.0)

    def interval(self, tail: float = TAIL) -> Interval:
        """Clopper and Pearson's interval, for as many coin tosses as the deals are worth.

        Unlike a normal or bootstrap interval, it keeps its width when hardly a game is lost.
        """
        return clopper_pearson(self.value, self._effective_size(), tail)

    def margin(self) -> float:
        return margin(self.value, self.interval())

    def _effective_size(self) -> float:
        """The number of independent coin tosses that would measure the rate as precisely."""
        rate = self.value
        # This is the sum over the deals of (hits - rate * trials) ** 2.
        spread = self.hits_squared - 2 * rate * self.product + rate**2 * self.trials_squared
        # This is what that sum would be if each deal's trials were all hits or all misses.
        widest_spread = rate * (1 - rate) * self.trials_squared
        prior = _PRIOR_VARIANCE * self.trials_squared / self.deals
        dispersion = (max(spread, 0) + prior) / (widest_spread + prior)
        # Kish's formula allows for deals with more trials weighing more.
        equal_deals = self.trials**2 / self.trials_squared
        return equal_deals / dispersion


def clopper_pearson(rate: float, tosses: float, tail: float = TAIL) -> Interval:
    """The exact binomial interval. Neither the tosses nor the wins need be whole numbers."""
    won, lost = rate * tosses, (1 - rate) * tosses
    low = betaincinv(won, lost + 1, tail) if won > 0 else 0
    high = betaincinv(won + 1, lost, 1 - tail) if lost > 0 else 1
    return [float(low), float(high)]


def difference_interval(differences: np.ndarray) -> Interval:
    """For the mean difference between two scores from 0 to 1, taken on the same deals.

    It is the normal interval, with a least width. Two agents that agreed on all of `n` deals may
    still differ on about 3.7 in `n`, which is the "rule of three" for a tail of 2.5%.
    """
    mean, deals = differences.mean(), len(differences)
    error_of_sum = np.sqrt(deals * differences.var() + 2 * _PRIOR_VARIANCE)
    half_width = max(ndtri(1 - TAIL) * error_of_sum, -np.log(TAIL)) / deals
    return [float(max(mean - half_width, -1)), float(min(mean + half_width, 1))]


def mean_interval(values: ArrayLike) -> Interval | None:
    """Student's interval for the mean of independent values, or `None` with fewer than two."""
    sample = np.asarray(values, float)
    if len(sample) < 2:
        return None
    standard_error = sample.std(ddof=1) / np.sqrt(len(sample))
    half_width = stdtrit(len(sample) - 1, 1 - TAIL) * standard_error
    return [float(sample.mean() - half_width), float(sample.mean() + half_width)]


def clustered_interval(values: np.ndarray, clusters: np.ndarray) -> Interval | None:
    """The interval for a mean by the delta method, or `None` with fewer than two clusters.

    `clusters` numbers the deal or the game of each value. Only those are taken as independent.
    """
    mean = values.mean()
    has_values = np.bincount(clusters) > 0
    excess_by_cluster = np.bincount(clusters, values - mean)[has_values]
    values_per_cluster = len(values) / len(excess_by_cluster)
    return mean_interval(mean + excess_by_cluster / values_per_cluster)


def margin(value: float, interval: Interval) -> float:
    """The distance from a value to the farther end of its interval."""
    return max(value - interval[0], interval[1] - value)
