"""What `mappo` keeps of its games, and how that becomes returns and minibatches."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from pigpen.envs.trajectories import Estimates, Trajectories
from pigpen.train.algos.workers import Workers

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


class _SlotStep(NamedTuple):
    """A step as `Trajectories` reads it, in which each slot counts as a game with one seat."""

    games: np.ndarray
    seats: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray


def estimate(
    rollout: Sequence[Step],
    next_slots: np.ndarray,
    next_values: np.ndarray,
    gae_lambda: float,
    reward_ends_return: bool,
) -> Estimates:
    """The advantage and the return of each decision, given the turns that follow the rollout."""
    never = np.zeros((len(rollout[0].ended), 1), np.bool_)
    rewards, ended = np.zeros(never.shape, np.float32), never

    def with_outcome(slots: np.ndarray) -> _SlotStep:
        return _SlotStep(slots, np.zeros_like(slots), rewards, ended, truncated=never)

    trajectories = Trajectories(gae_lambda=gae_lambda)
    for step in rollout:
        trajectories.add(with_outcome(step.slots), step.values)
        rewards, ended = step.rewards[:, None], step.ended[:, None]
        if reward_ends_return:
            ended = ended | (rewards != 0)
    return trajectories.finish(with_outcome(next_slots), next_values)


def scaled_advantages(
    rollout: Sequence[Step], advantages: np.ndarray, players: int, workers: Workers
) -> tuple[np.ndarray, int]:
    """The advantages over their root mean square among turns with as many seats still in.

    The more seats are in a game, the less is at stake in a turn. With one scale for all, such
    turns would hardly count. The scales are those of all workers' turns, whose number is returned
    too.
    """
    seats_left = np.concatenate([step.seats_left for step in rollout])
    turns = np.bincount(seats_left, minlength=players + 1)
    squares = np.bincount(seats_left, np.square(advantages), minlength=players + 1)
    sums = np.stack([turns, squares])
    workers.sum(torch.from_numpy(sums))
    all_turns, all_squares = sums
    spreads = np.sqrt(all_squares / np.maximum(all_turns, 1)) + _LEAST_SPREAD
    return (advantages / spreads[seats_left]).astype(np.float32), int(all_turns.sum())


def minibatches_of_steps(
    rollout: Sequence[Step], estimates: Estimates, rng: np.random.Generator
) -> Iterator[Minibatch]:
    """Each step of all games is one minibatch, so its observations are never copied."""
    advantages, returns, _ = estimates
    starts = np.cumsum([0, *(len(step.slots) for step in rollout)])
    for index in rng.permutation(len(rollout)):
        rows = slice(starts[index], starts[index + 1])
        yield Minibatch(rollout[index].samples, advantages[rows], returns[rows])


def minibatches_of_sequences(
    rollout: Sequence[Step], estimates: Estimates, rng: np.random.Generator, workers: Workers
) -> Iterator[Minibatch]:
    """Minibatches of whole sequences, each of which is a slot's turns in one game."""
    advantages, returns, _ = estimates
    slot_count = len(rollout[0].ended)
    keys, games_ended = [], np.zeros(slot_count, np.int64)
    for step in rollout:
        keys.append(games_ended[step.slots] * slot_count + step.slots)
        games_ended += step.ended
    _, sequence_of_row = np.unique(np.concatenate(keys), return_inverse=True)
    # Every worker must make as many minibatches, and each of those needs a sequence.
    sequences_by_rank = torch.zeros(workers.size, dtype=torch.int64)
    sequences_by_rank[workers.rank] = int(sequence_of_row.max()) + 1
    workers.sum(sequences_by_rank)
    count = min(len(rollout), int(sequences_by_rank.min()))
    samples = _joined([step.samples for step in rollout])
    for rows, turn_sizes in _packed(sequence_of_row, count, rng):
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
    sequence_of_row: np.ndarray, count: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, list[int]]]:
    """The rows and the sizes that `Recurrent.unroll` takes, for `count` minibatches.

    The rows are in order of time, and the sequences are numbered from 0.
    """
    lengths, row_count = np.bincount(sequence_of_row), len(sequence_of_row)
    # Number the rows of each sequence from 0.
    turn_of_row = np.empty(row_count, np.int64)
    sequence_starts = np.repeat(lengths.cumsum() - lengths, lengths)
    turn_of_row[sequence_of_row.argsort(kind="stable")] = np.arange(row_count) - sequence_starts

    # Dealing the sequences out from longest to shortest makes the minibatches about equal.
    longest_first = (rng.random(len(lengths)) - lengths).argsort()
    rank_of_row = longest_first.argsort()[sequence_of_row]
    by_turn_and_rank = np.lexsort((rank_of_row, turn_of_row))
    dealt_to = rank_of_row[by_turn_and_rank] % count
    for minibatch in rng.permutation(count):
        rows = by_turn_and_rank[dealt_to == minibatch]
        yield rows, np.bincount(turn_of_row[rows]).tolist()
