"""Turns of real games, on which a model is tried and its file is checked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pigpen.core.errors import InputError
from pigpen.envs.batch.all_seats import Batch
from pigpen.envs.config import Config
from pigpen.envs.encodings import Encoding
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules

_MOST_TABLES, _MOST_STEPS = 4, 150


class Sequences(NamedTuple):
    """Turns in the cards encoding: all of one seat's in one game, then those of the next."""

    observations: np.ndarray
    masks: np.ndarray
    lengths: np.ndarray  # The number of turns in each sequence.


def sample_sequences(game: GameSpec, encoder: Encoding, tables: Sequence[Rules]) -> Sequences:
    """Random games at a few of the tables, from their first turn on."""
    rng, turns = np.random.default_rng(0), []
    games_per_table = 2 if game.simultaneous else 4
    stride = len(tables) // _MOST_TABLES + 1
    tables = tables[::stride] or [game.rules.parse(encoder.usual_rules)]
    for index, table in enumerate(tables):
        if problem := encoder.why_not(table):
            raise InputError(problem)
        batch = Batch(Config(game, table, encoder.memory, game.rewards[0]), games_per_table)
        step, is_first_game = batch.reset(seed=0), np.ones(games_per_table, np.bool_)
        for _ in range(_MOST_STEPS):
            game_numbers = index * games_per_table + step.games
            sequence_numbers = game_numbers * game.max_players + step.seats
            kept = is_first_game[step.games]
            turns.append((sequence_numbers[kept], step.observations[kept], step.masks[kept]))
            # Wholly random moves can drag a game out, so half of them are the fallback.
            weights = step.masks * rng.random(step.masks.shape)
            weights[rng.random(len(weights)) < 0.5, game.fallback] += 1
            step = batch.step(weights.argmax(axis=1))
            is_first_game &= ~step.done
    numbers, observations, masks = map(np.concatenate, zip(*turns, strict=True))
    order = numbers.argsort(kind="stable")
    return Sequences(observations[order], masks[order], np.unique_counts(numbers).counts)
