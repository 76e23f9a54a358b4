import numpy as np
import pytest

from pigpen.arena.rounds import deal_seeds
from pigpen.arena.stats import ratings
from pigpen.arena.tournament.match_jobs import mixed_lineups

STRENGTHS = np.array([1.0, 2.0, 0.25, 4.0])
TRUE_RATINGS = 400 * np.log10(STRENGTHS)


def mixed_games(rng, deals):
    """Three of the agents at a time, each winning in proportion to its strength."""
    lineups = rng.random((deals, 4)).argsort(axis=1)[:, :3]
    race = rng.exponential(size=(deals, 3, 3)) / STRENGTHS[lineups][:, None, :]
    shares = (race == race.min(axis=2, keepdims=True)).astype(float)
    return ratings.pairwise_wins(shares, lineups, range(deals), 4)


def test_ratings_find_known_strengths_and_cover_them_95_times_in_100(monkeypatch):
    monkeypatch.setattr(ratings, "RESAMPLES", 400)
    rng = np.random.default_rng(0)
    fits = [ratings.rate(mixed_games(rng, 600), 0, seed) for seed in range(150)]
    assert np.mean([found for found, _ in fits], axis=0) == pytest.approx(TRUE_RATINGS, abs=8)
    low, high = np.array([intervals[1:] for _, intervals in fits]).T
    assert 0.91 <= np.mean((TRUE_RATINGS[1:] >= low.T) & (TRUE_RATINGS[1:] <= high.T)) <= 0.985


def test_an_agent_that_never_loses_has_a_finite_rating_and_a_wide_interval():
    found, intervals = ratings.rate(np.tile([[0.0, 0.0], [5.0, 0.0]], (200, 1, 1)), 0, 0)
    assert found.tolist() == pytest.approx([0, 400 * np.log10(1000.5 / 0.5)])
    assert intervals[1, 0] < found[1] - 200 < found[1] + 200 < intervals[1, 1] < 10_000


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ([(0, 1), (1, 2), (0, 2)], []),
        ([(1, 2), (2, 3), (3, 1), (0, 1)], [[1, 2, 3]]),
        ([(0, 1), (1, 0), (1, 2), (2, 0)], [[0, 1], [0, 1, 2]]),
    ],
)
def test_cycles(edges, expected):
    beats = np.zeros((4, 4), bool)
    beats[tuple(np.transpose(edges))] = True
    assert ratings.cycles(beats) == expected


@pytest.mark.parametrize(("agents", "players"), [(2, 5), (3, 3), (6, 4)])
def test_mixed_tables_are_even_and_favour_nobody(agents, players):
    lineups = mixed_lineups(deal_seeds(0, range(3000)), agents, players)
    seated = np.eye(agents)[lineups]
    assert np.ptp(seated.sum(axis=1), axis=1).max() <= 1
    assert seated.mean(axis=0) == pytest.approx(1 / agents, abs=0.03)
