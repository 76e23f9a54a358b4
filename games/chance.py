"""Counter-based chance: each number is a pure function of a key and a counter.

A game's seed gives one key for each purpose, so the deal is the same whoever plays it.
"""

import secrets

import numpy as np

from pigpen.core.errors import whole_number
from pigpen.core.jit import kernel

# The purposes: the deal, chance events in play, the draw of a table, the next game's seed, and the
# moves of CPUs. The last takes a further counter for each turn and seat, so it must stay highest.
DEALING, PLAYING, TABLE, NEXT_GAME, CHOOSING = range(5)
_BATCH = 2**31  # The purpose of `batch_seeds`, which no other caller of `spawn_seeds` may use.

MAX_SEED = 2**63 - 1

# SplitMix64's constants.
_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)


@kernel
def draw(key: int, counter: int) -> int:
    """Return 63 random bits, which are always the same for the same key and counter.

    Args:
        key: A game's seed, or the result of an earlier `draw`.
        counter: Which number of that key's stream is wanted.
    """
    bits = np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * _STRIDE
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_1
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_2
    bits = bits ^ (bits >> np.uint64(31))
    return np.int64(bits >> np.uint64(1))  # type: ignore[return-value]


@kernel
def below(bits: int, limit: int) -> int:
    """Turn random bits into a whole number from 0 to `limit - 1`.

    Args:
        bits: A result of `draw`.
        limit: How many outcomes there are, up to eight million.
    """
    # The top 40 bits are a fraction of 2**40. Scaling it is quicker than taking a remainder.
    return ((bits >> 23) * limit) >> 40


@kernel
def fraction(bits: int) -> float:
    """Turn random bits into a number in [0, 1)."""
    return (bits >> 10) / 2.0**53


@kernel
def shuffle(cards: np.ndarray, size: int, key: int) -> None:
    """Shuffle the first `size` cards in place (Fisher–Yates), with the stream of `key`."""
    for last in range(size - 1, 0, -1):
        other = below(draw(key, last), last + 1)
        cards[last], cards[other] = cards[other], cards[last]


def checked_seed(seed: int | None) -> int:
    """A user's seed as a key, or a fresh one for `None`."""
    if seed is None:
        return secrets.randbits(63)
    return whole_number("seed", seed, 0, 2**64 - 1) & MAX_SEED


def spawn_seeds(seed: int | None, purpose: int, count: int) -> np.ndarray:
    """Seeds for `count` games, unrelated to those of any other seed or purpose."""
    return np.random.default_rng([checked_seed(seed), purpose]).integers(MAX_SEED, size=count)


def batch_seeds(seed: int | None, count: int) -> np.ndarray:
    """A batch's seeds: `seed` itself for its first game, and unrelated ones for the others."""
    seed = checked_seed(seed)
    return np.append(seed, spawn_seeds(seed, _BATCH, count - 1))
