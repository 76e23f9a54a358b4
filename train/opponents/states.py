"""What a checkpoint keeps of a batch: its games, and the tables at which it has dealt."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from pigpen.envs.batch.engine import Engine


class PlayedTables:
    """The tables at which a batch has dealt games."""

    def __init__(self, engine: Engine) -> None:
        self._states = engine.states
        # This is the `table_index` of each of the recipe's tables. Equal tables share one.
        self._table_indices = engine.initial_states["table_index"].tolist() or [0]
        self._played = np.zeros(len(self._table_indices), np.bool_)

    def note(self) -> None:
        """Add the tables of the games in progress."""
        self._played[self._states["table_index"]] = True

    def indices(self) -> list[int]:
        """Their indices among the recipe's tables."""
        return np.flatnonzero(self._played[self._table_indices]).tolist()


def saved_states(states: np.ndarray) -> dict[str, torch.Tensor]:
    """The games field by field, so that a checkpoint does not depend on the record's layout."""
    return {name: torch.from_numpy(states[name].copy()) for name in states.dtype.names or ()}


def load_states(states: np.ndarray, saved: Mapping[str, Any]) -> None:
    """Write saved games into `states`. A field that is newer than they are keeps its values."""
    if len(saved["seed"]) != len(states):
        raise ValueError(f"it has {len(saved['seed']):,} games, not {len(states):,}")
    for name in saved.keys() & set(states.dtype.names or ()):
        states[name] = np.asarray(saved[name])
