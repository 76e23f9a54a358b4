"""A method's figures over its seeds, with 95% intervals that hold for as few as two of them.

The figures are those of Agarwal and others (arXiv 2108.13264). Their percentile bootstrap is not
used, because it never reaches past the seeds at hand: with three it misses one time in four.
"""

from collections.abc import Sequence
from math import hypot, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from pigpen.arena.stats.intervals import TAIL, Interval, clopper_pearson


class Score(NamedTuple):
    """A figure, and the ends of its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def interval(self) -> Interval:
        return [self.low, self.high]

    def within(self, lowest: float, highest: float) -> "Score":
        """The same figure, with an interval that stops at these limits."""
        return Score(self.value, max(self.low, lowest), min(self.high, highest))

    def minus(self, other: "Score") -> "Score":
        """The difference, with an interval by Zou and Donner's method (MOVER)."""
        gap = self.value - other.value
        below = hypot(self.value - self.low, other.high - other.value)
        above = hypot(self.high - self.value, other.value - other.low)
        return Score(gap, gap - below, gap + above)


def over_seeds(
    scores: Sequence[Score], fixed: bool = False, bounded: bool = True
) -> dict[str, Any]:
    """From each seed's score, whose interval is the luck of its deals.

    One seed gives no interval, unless it is a `fixed` agent, which is the same for every seed.
    `bounded` says whether a score can only lie from 0 to 1.
    """
    mean = iqm = None
    if len(scores) > 1:
        mean = _trimmed_mean(scores, 0, bounded)
        iqm = _trimmed_mean(scores, len(scores) // 4, bounded)
    elif scores:
        mean = iqm = scores[0]
    has_interval = fixed or len(scores) > 1
    figures: dict[str, Any] = {"seeds": len(scores)}
    for name, score in {"mean": mean, "iqm": iqm}.items():
        figures[name] = score.value if score else None
        figures[f"{name}_ci"] = score.interval if score and has_interval else None
    return figures


def improvement(ours: Sequence[Score], theirs: Sequence[Score]) -> Score:
    """The chance that one seed of ours scores more than one of theirs. A tie counts half.

    A side with one score is a fixed agent. The pairs are worth at least as many coin tosses as
    the smaller side has seeds, whatever the shape of the scores. A pair that the deals do not
    tell apart counts as lost for the interval's low end, and as won for its high end.
    """
    gaps, lows, highs = np.array([one.minus(other) for one in ours for other in theirs]).T
    # Rounding keeps two equal scores a tie, whatever the order in which they were summed.
    chance = float((1 + np.sign(gaps.round(12)).mean()) / 2)
    low, high = float((lows > 0).mean()), float((highs >= 0).mean())
    seed_counts = [len(side) for side in (ours, theirs) if len(side) > 1]
    if seed_counts:
        low, _ = clopper_pearson(low, min(seed_counts))
        _, high = clopper_pearson(high, min(seed_counts))
    return Score(chance, low, high)


def _trimmed_mean(scores: Sequence[Score], cut: int, bounded: bool) -> Score:
    """The mean without the `cut` lowest and the `cut` highest scores."""
    ranked = sorted(scores)
    kept = ranked[cut : len(ranked) - cut]
    mean, deals_low, deals_high = np.mean(kept, axis=0).tolist()
    # This is Yuen's standard error, which is the usual one when nothing is cut.
    winsorised = np.clip([score.value for score in ranked], kept[0].value, kept[-1].value)
    standard_error = sqrt(winsorised.var() * len(ranked) / len(kept) / (len(kept) - 1))
    half_width = stdtrit(len(kept) - 1, 1 - TAIL) * standard_error
    seeds_low, seeds_high = mean - half_width, mean + half_width
    if bounded and half_width > 1e-6:
        # Seeds trail away from a limit such as 100%, where Student's interval would miss too
        # often. Korn and Graubard's remedy is the interval of as many coin tosses as it is worth.
        tosses = mean * (1 - mean) * (ndtri(1 - TAIL) / half_width) ** 2
        seeds_low, seeds_high = clopper_pearson(mean, tosses)
    # The seeds play the same deals, so their spread does not show the luck of those deals.
    below = hypot(mean - seeds_low, mean - deals_low)
    above = hypot(seeds_high - mean, deals_high - mean)
    score = Score(mean, mean - below, mean + above)
    return score.within(0, 1) if bounded else score
