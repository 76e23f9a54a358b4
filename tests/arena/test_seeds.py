import numpy as np
import pytest
from scipy import stats

from pigpen.arena.stats.seeds import Score, improvement, over_seeds

TRIALS = 1000
# Of 1,000 intervals that cover 95% of the time, fewer than this do so once in a thousand tries.
ENOUGH = 0.927


def exact(values):
    return [Score(value, value, value) for value in values]


def measured(rng, skills, luck=0.005):
    """The seeds play the same deals, so a part of their luck is shared."""
    values = skills + luck * (rng.normal() + rng.normal(size=len(skills))) / 2**0.5
    return [Score(one, max(one - 1.96 * luck, 0), min(one + 1.96 * luck, 1)) for one in values]


def covers(truth, intervals):
    return np.mean([low <= truth <= high for low, high in intervals])


SKILLS = {
    "bell": (stats.norm(0.6, 0.05), 0.005),
    "only the deals vary": (stats.norm(0.6, 1e-6), 0.005),
    "trailing away from 0": (stats.expon(0.002, 0.03), 0.0005),
}


@pytest.mark.parametrize("seeds", [3, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 5))])
@pytest.mark.parametrize("shape", SKILLS)
def test_the_intervals_cover_with_few_seeds(shape, seeds):
    (skill, luck), rng = SKILLS[shape], np.random.default_rng(0)
    samples = [measured(rng, one, luck) for one in skill.rvs((TRIALS, seeds), random_state=rng)]
    found = [over_seeds(one) for one in samples]
    middle = skill.ppf(np.linspace(0.25, 0.75, 1001)).mean() if seeds >= 4 else skill.mean()
    assert covers(skill.mean(), [one["mean_ci"] for one in found]) > ENOUGH
    assert covers(middle, [one["iqm_ci"] for one in found]) > ENOUGH
    # These samples do catch out a percentile bootstrap, and the normal interval.
    values = np.array(samples)[:, :, 0]
    means = values[:, rng.integers(seeds, size=(200, seeds))].mean(axis=2)
    assert covers(skill.mean(), np.quantile(means, [0.025, 0.975], axis=1).T) < 0.9
    reach = np.outer(stats.sem(values, axis=1), [-1.96, 1.96])
    assert covers(skill.mean(), values.mean(axis=1, keepdims=True) + reach) < 0.9


@pytest.mark.parametrize("seeds", [(2, 2), (3, 3), (5, 5), (3, 10), (10, 10)])
def test_the_chance_of_improvement_and_the_difference_cover(seeds):
    """One method is far steadier than the other, which is the hardest case."""
    rng, chances, gaps = np.random.default_rng(0), [], []
    for _ in range(300):
        ours, theirs = rng.normal(0.52, 0.05, seeds[0]), rng.normal(0.5, 0.005, seeds[1])
        sides = measured(rng, ours, 0.001), measured(rng, theirs, 0.001)
        chances.append(improvement(*sides).interval)
        first, second = (Score(one["mean"], *one["mean_ci"]) for one in map(over_seeds, sides))
        gaps.append(first.minus(second).interval)
    assert covers(stats.norm.cdf(0.02 / np.hypot(0.05, 0.005)), chances) > 0.94
    assert covers(0.02, gaps) > 0.91


def test_the_figures_are_the_usual_ones_and_no_wider_than_they_need_be():
    values = np.array([0.52, 0.5, 0.47, 0.51, 0.3, 0.49, 0.53, 0.48, 0.505])
    found = over_seeds(exact(values))
    assert (found["seeds"], found["mean"]) == (9, pytest.approx(values.mean()))
    assert found["iqm"] == pytest.approx(stats.trim_mean(values, 0.25))
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert found["mean_ci"] == pytest.approx(student, abs=0.003)
    trimmed = stats.mstats.trimmed_mean_ci(values, (0.25, 0.25))
    assert found["iqm_ci"] == pytest.approx(trimmed, abs=0.003)
    others = [0.5, 0.45, 0.52, 0.4]
    pairs = stats.mannwhitneyu(values, others).statistic / 36
    assert improvement(exact(values), exact(others)).value == pytest.approx(pairs)
    assert improvement(exact(values + 0.3), exact(values - 0.1)).low == pytest.approx(
        0.025 ** (1 / 9)
    )


def test_seeds_that_agree_give_no_false_certainty():
    tied, better = [Score(0.5, 0.4, 0.6)] * 20, [Score(0.51, 0.41, 0.61)] * 20
    assert over_seeds(tied)["mean_ci"] == pytest.approx([0.4, 0.6])
    assert improvement(better, tied) == (1, 0, 1)
    assert over_seeds([Score(1, 0.9, 1)] * 3)["iqm_ci"] == pytest.approx([0.9, 1])


def test_one_seed_has_no_interval_unless_it_is_a_fixed_agent():
    one = [Score(0.5, 0.4, 0.6)]
    assert (over_seeds(one)["mean_ci"], over_seeds([])["mean"]) == (None, None)
    assert over_seeds(one, fixed=True)["mean_ci"] == [0.4, 0.6]
