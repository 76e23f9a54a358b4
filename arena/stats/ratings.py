"""Ratings on the Elo scale, and the cycles that no ratings can express."""

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.special import expit

from pigpen.arena.stats.intervals import TAIL

# Deals are summed in this many bundles, and the bootstrap resamples bundles, to bound memory.
BUNDLES = 200
RESAMPLES = 1000
_POINTS = 400 / np.log(10)  # Elo points for one unit of log odds.
_MOST_STEPS = 200


def pairwise_wins(shares: np.ndarray, lineups: np.ndarray, deals: range, agents: int) -> np.ndarray:
    """`wins[bundle, a, b]`: how often `a` won a game that `b` did not, from a round's shares.

    If an agent wins in proportion to a strength, the ratio of `wins[a, b]` to `wins[b, a]` is
    that of the two strengths, whoever else is at the table.
    """
    players = shares.shape[2]
    # seated[deal, chair, agent] is 1 where that agent has that chair.
    seated = np.eye(agents)[np.broadcast_to(lineups, (len(deals), players))]
    chairs_of = seated.transpose(0, 2, 1)
    # by_chair[deal, a, b] sums, over the deal's games, that chair a won and chair b did not.
    by_chair = np.einsum("dra,drb->dab", shares, 1 - shares)
    # Each deal weighs about one game, however many pairs of different agents it holds.
    have_other_agents = (seated @ chairs_of) == 0
    by_chair /= np.maximum(have_other_agents.sum(axis=(1, 2)), 1)[:, None, None]
    wins = np.zeros((BUNDLES, agents, agents))
    np.add.at(wins, np.array(deals) % BUNDLES, chairs_of @ by_chair @ seated)
    wins[:, range(agents), range(agents)] = 0
    return wins


def rate(wins: np.ndarray, anchor: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each agent's rating and its interval, from the bundles that hold deals."""
    rng, bundles = np.random.default_rng(seed), len(wins)
    drawn = rng.multinomial(bundles, np.full(bundles, 1 / bundles), RESAMPLES)
    # The first sample has each bundle once, and gives the ratings themselves.
    samples = np.tensordot(np.vstack([np.ones(bundles), drawn]), wins, 1)
    # A prior of one game between each two keeps a rating finite when an agent never wins or loses.
    # Resampling draws its result too, so that such a rating is not taken for a certain one.
    prior = np.full(samples.shape, 0.5)
    prior[1:] = rng.gamma(0.5, size=prior[1:].shape)
    off_diagonal = 1 - np.eye(wins.shape[1])
    ratings = _fit(samples + prior * off_diagonal, anchor)
    return ratings[0], np.quantile(ratings[1:], [TAIL, 1 - TAIL], axis=0).T


def _fit(wins: np.ndarray, anchor: int) -> np.ndarray:
    """Bradley and Terry's model, by Newton's method, for a stack of matrices of wins."""
    games, identity = wins + wins.transpose(0, 2, 1), np.eye(wins.shape[1])
    strengths = np.zeros(wins.shape[:2])
    for _ in range(_MOST_STEPS):
        probs = expit(strengths[:, :, None] - strengths[:, None, :])
        slope = (wins - games * probs).sum(axis=2)
        weights = games * probs * (1 - probs)
        curvature = identity * weights.sum(axis=2, keepdims=True) - weights
        # Only differences matter; adding 1 everywhere keeps the mean strength where it is.
        step = np.linalg.solve(curvature + 1, slope[..., None])[..., 0]
        # No strength moves by more than 1 at once, which keeps the method from overshooting.
        strengths += step / np.maximum(np.abs(step).max(axis=1, keepdims=True), 1)
        if np.abs(step).max() < 1e-9:
            break
    ratings: np.ndarray = _POINTS * (strengths - strengths[:, anchor, None])
    return ratings


def cycles(beats: np.ndarray) -> list[list[int]]:
    """The shortest cycle through each `beats[a, b]` that lies on one. Longer cycles come last."""
    _, previous = shortest_path(beats, unweighted=True, return_predecessors=True)
    found = set()
    for first, second in np.argwhere(beats).tolist():
        path = [first]  # It grows backwards to `second`, if a way leads from there to `first`.
        while (step := int(previous[second, path[0]])) >= 0:
            path.insert(0, step)
        if path[0] == second:
            start = path.index(min(path))  # One cycle is then always spelt the same way.
            found.add((*path[start:], *path[:start]))
    return [list(cycle) for cycle in sorted(found, key=lambda cycle: (len(cycle), cycle))]
