"""The 95% intervals must cover a known value about 95% of the time."""

import numpy as np
import pytest
from scipy import stats

import pigpen
from pigpen.arena.stats.intervals import Rate, difference_interval, mean_interval
from tests.arena.policies import Dice

TRIALS = 1000


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def deals(rng, win_rate, luck, count, seats=4):
    """Scores on deals of which the share `luck` is won or lost by whoever plays it."""
    by_seat = rng.binomial(seats, win_rate, count) / seats
    return np.where(rng.random(count) < luck, rng.random(count) < win_rate, by_seat)


@pytest.mark.parametrize("luck", [0, 0.5, 1])
@pytest.mark.parametrize(("win_rate", "count"), [(0.25, 500), (0.97, 1000), (0.997, 5000)])
def test_a_win_rate_is_covered_95_times_in_100(win_rate, count, luck):
    rng = np.random.default_rng(0)
    intervals = [Rate.of(deals(rng, win_rate, luck, count)).interval() for _ in range(TRIALS)]
    assert 0.93 <= coverage(intervals, win_rate) <= 0.98


@pytest.mark.parametrize("luck", [0, 0.5, 1])
def test_an_interval_errs_on_the_wide_side_where_most_samples_hold_no_loss(luck):
    rng = np.random.default_rng(1)
    intervals = [Rate.of(deals(rng, 0.999, luck, 200)).interval() for _ in range(TRIALS)]
    assert coverage(intervals, 0.999) >= 0.95


@pytest.mark.slow
def test_real_games_cover_the_fair_share_of_equal_players():
    """`Dice` plays as `random` does, but with other random numbers, so it wins exactly half."""
    table = {"players": 2, "suits": 2, "ranks": 3}
    intervals = [
        pigpen.evaluate(Dice(seed), "buta", "random", 600, seed, **table)["win_rate_ci"]
        for seed in range(300)
    ]
    assert 0.92 <= coverage(intervals, 0.5) <= 0.985


def test_a_ratio_is_covered_when_deals_differ_in_their_trials():
    rng, intervals = np.random.default_rng(2), []
    for _ in range(TRIALS):
        trials = rng.integers(0, 20, 300)
        intervals.append(Rate.of(rng.binomial(trials, rng.beta(1, 4, 300)), trials).interval())
    assert 0.93 <= coverage(intervals, 0.2) <= 0.975


@pytest.mark.parametrize(("first", "second"), [(0.3, 0.25), (0.999, 0.995)])
def test_a_difference_is_covered(first, second):
    rng = np.random.default_rng(3)
    samples = (deals(rng, first, 0.2, 2000) - deals(rng, second, 0.2, 2000) for _ in range(TRIALS))
    assert 0.93 <= coverage(map(difference_interval, samples), first - second) <= 0.98


@pytest.mark.parametrize("wins", [0, 1, 37, 100])
def test_coin_tosses_get_clopper_and_pearsons_interval(wins):
    exact = stats.binomtest(wins, 100).proportion_ci()
    assert Rate.of(np.arange(100) < wins).interval() == pytest.approx(exact)


def test_agreement_on_every_deal_still_leaves_room_for_a_rare_difference():
    assert difference_interval(np.zeros(100)) == pytest.approx([-0.0369, 0.0369], abs=1e-4)


def test_rates_add_up():
    hits, trials = np.array([1, 0, 2, 0]), np.array([2, 0, 5, 1])
    assert Rate.of(hits[:1], trials[:1]) + Rate.of(hits[1:], trials[1:]) == Rate.of(hits, trials)


def test_a_mean_over_seeds_gets_students_interval():
    assert mean_interval([1, 2, 6]) == pytest.approx(
        stats.ttest_1samp([1, 2, 6], 0).confidence_interval()
    )
    assert mean_interval([1]) is None
