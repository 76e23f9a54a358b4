"""Minibatches of whole sequences, for a network with a state."""

from collections.abc import Iterator

import numpy as np


def packed_minibatches(
    keys: np.ndarray, count: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, list[int]]]:
    """The rows and sizes that `Recurrent.unroll` takes, for up to `count` minibatches.

    The rows are in order of time, and those with the same key are one sequence.
    """
    _, sequences, lengths = np.unique(keys, return_inverse=True, return_counts=True)
    turns = np.empty(len(keys), np.int64)
    starts = np.repeat(lengths.cumsum() - lengths, lengths)
    turns[sequences.argsort(kind="stable")] = np.arange(len(keys)) - starts
    # Dealing the sequences out from longest to shortest makes the minibatches about equal.
    ranks = (-lengths + rng.random(len(lengths))).argsort().argsort()[sequences]
    order = np.lexsort((ranks, turns))
    minibatches = ranks[order] % count
    for minibatch in rng.permutation(min(count, len(lengths))):
        rows = order[minibatches == minibatch]
        yield rows, np.bincount(turns[rows]).tolist()
