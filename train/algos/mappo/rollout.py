"""What `mappo` keeps of its games, and how that becomes returns and minibatches."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

# This is added to the spread of the advantages, so that dividing by it cannot magnify noise.
_LEAST_SPREAD = 1e-3


class Samples(NamedTuple):
    """Decisions: what the networks were given, on their device, and the move that was drawn."""

    observations: Any  # This is a tensor, or a shared network's features of it.
    critic_inputs: Tensor
    states: Tensor
    masks: np.ndarray
    actions: np.ndarray
    log_probs: np.ndarray


class Step(NamedTuple):
    """One step of all games. A *slot* is one of the learner's seats in one game."""

    samples: Samples
    # These have an entry for each sample.
    slots: np.ndarray
    seats_left: np.ndarray
    values: np.ndarray
    # These have an entry for each slot, whether or not it had a turn.
    rewards: np.ndarray
    ended: np.ndarray


class Minibatch(NamedTuple):
    samples: Samples
    advantages: np.ndarray
    returns: np.ndarray
    # For a policy with a state, the number of rows in each turn of the packed sequences.
    turn_sizes: Sequence[int] = ()


def lambda_returns(
    rollout: Sequence[Step], final_values: np.ndarray, gae_lambda: float, reward_ends_return: bool
) -> np.ndarray:
    """The return of each decision, along its own seat's trajectory.

    `final_values` has each slot's value after the rollout, or NaN if it is not the slot's turn.
    """
    ahead = final_values.copy()  # This is each slot's return from the current step on.
    returns = []
    for step in reversed(rollout):
        ahead[step.ended] = 0
        if reward_ends_return:
            ahead[step.rewards != 0] = 0
        ahead += step.rewards
        # A seat whose next turn comes after the rollout has learnt nothing since this one.
        known = ahead[step.slots]
        step_returns = np.where(np.isnan(known), step.values, known)
        ahead[step.slots] = gae_lambda * step_returns + (1 - gae_lambda) * step.values
        returns.append(step_returns)
    return np.concatenate(returns[::-1])


def scaled_advantages(rollout: Sequence[Step], returns: np.ndarray) -> np.ndarray:
    """The advantages over their root mean square among turns with as many seats still in.

    The more seats are in a game, the less is at stake in a turn. With one scale for all, such
    turns would hardly count.
    """
    advantages: np.ndarray = returns - np.concatenate([step.values for step in rollout])
    seats_left = np.concatenate([step.seats_left for step in rollout])
    turns = np.maximum(np.bincount(seats_left), 1)
    mean_squares = np.bincount(seats_left, np.square(advantages)) / turns
    advantages /= np.sqrt(mean_squares)[seats_left] + _LEAST_SPREAD
    return advantages


def minibatches_of_steps(
    rollout: Sequence[Step], returns: np.ndarray, rng: np.random.Generator
) -> Iterator[Minibatch]:
    """Each step of all games is one minibatch, so its observations are never copied."""
    advantages = scaled_advantages(rollout, returns)
    starts = np.cumsum([0, *(len(step.slots) for step in rollout)])
    for index in rng.permutation(len(rollout)):
        rows = slice(starts[index], starts[index + 1])
        yield Minibatch(rollout[index].samples, advantages[rows], returns[rows])


def minibatches_of_sequences(
    rollout: Sequence[Step], returns: np.ndarray, rng: np.random.Generator
) -> Iterator[Minibatch]:
    """Minibatches of whole sequences, each of which is a slot's turns in one game."""
    advantages = scaled_advantages(rollout, returns)
    slot_count = len(rollout[0].ended)
    keys, games_ended = [], np.zeros(slot_count, np.int64)
    for step in rollout:
        keys.append(games_ended[step.slots] * slot_count + step.slots)
        games_ended += step.ended
    samples = _joined([step.samples for step in rollout])
    for rows, turn_sizes in _packed(np.concatenate(keys), len(rollout), rng):
        yield Minibatch(_selected(samples, rows), advantages[rows], returns[rows], turn_sizes)


def _joined(parts: Sequence[Samples]) -> Samples:
    fields: list[Any] = [
        torch.cat(field) if isinstance(field[0], Tensor) else np.concatenate(field)
        for field in zip(*parts, strict=True)
    ]
    return Samples(*fields)


def _selected(samples: Samples, rows: np.ndarray) -> Samples:
    index = torch.from_numpy(rows).to(samples.states.device)
    fields: list[Any] = [
        field.index_select(0, index) if isinstance(field, Tensor) else field[rows]
        for field in samples
    ]
    return Samples(*fields)


def _packed(
    keys: np.ndarray, count: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, list[int]]]:
    """The rows and the sizes that `Recurrent.unroll` takes, for up to `count` minibatches.

    The rows are in order of time, and those with the same key are one sequence.
    """
    _, sequence_of_row, lengths = np.unique(keys, return_inverse=True, return_counts=True)
    # Number the rows of each sequence from 0.
    turn_of_row = np.empty(len(keys), np.int64)
    sequence_starts = np.repeat(lengths.cumsum() - lengths, lengths)
    turn_of_row[sequence_of_row.argsort(kind="stable")] = np.arange(len(keys)) - sequence_starts

    # Dealing the sequences out from longest to shortest makes the minibatches about equal.
    longest_first = (rng.random(len(lengths)) - lengths).argsort()
    rank_of_row = longest_first.argsort()[sequence_of_row]
    by_turn_and_rank = np.lexsort((rank_of_row, turn_of_row))
    dealt_to = rank_of_row[by_turn_and_rank] % count
    for minibatch in rng.permutation(min(count, len(lengths))):
        rows = by_turn_and_rank[dealt_to == minibatch]
        yield rows, np.bincount(turn_of_row[rows]).tolist()
