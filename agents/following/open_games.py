"""The games that one agent with a state is playing through `act_in`, and their rows."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import SeatedAgent
from pigpen.envs.match import Match


@dataclass
class Block:
    """The rows of one PettingZoo game, or of one batch."""

    rows: range
    # How far the agent has followed these games. The module that plays them says what it holds.
    progress: Any = None


class OpenGames:
    """Gives every open game rows of its own. They come free when it ends or is thrown away."""

    def __init__(self, agent: SeatedAgent) -> None:
        self.agent = agent
        self._blocks: WeakKeyDictionary[Match | Engine, Block] = WeakKeyDictionary()
        self._row_count = 0

    def block_of(self, games: Match | Engine, players: int) -> Block:
        """The block of these games. On first sight it is new, and its `progress` is `None`."""
        if games not in self._blocks:
            self._forget_ended_matches()
            self._blocks[games] = Block(self._free_rows(len(games.states) * players, players))
            self._row_count = max(block.rows.stop for block in self._blocks.values())
        return self._blocks[games]

    def choose(
        self, rows: np.ndarray, observations: np.ndarray, masks: np.ndarray, uniforms: np.ndarray
    ) -> np.ndarray:
        """Take one turn in each of `rows`. The agent is shown zeros in all its other rows."""
        padded = (self._padded(part, rows) for part in (observations, masks, uniforms))
        actions: np.ndarray = self.agent.choose(*padded)[rows]
        return actions

    def watch(self, rows: np.ndarray, observations: np.ndarray, masks: np.ndarray) -> None:
        """Show the agent a turn in each of `rows`, whose move has been made without it."""
        self.agent.watch(self._padded(observations, rows), self._padded(masks, rows))

    def _padded(self, part: np.ndarray, rows: np.ndarray) -> np.ndarray:
        padded = np.zeros((self._row_count, *part.shape[1:]), part.dtype)
        padded[rows] = part
        return padded

    def _forget_ended_matches(self) -> None:
        for games in list(self._blocks):
            if isinstance(games, Match) and games.over:
                del self._blocks[games]

    def _free_rows(self, count: int, players: int) -> range:
        """The first gap that fits. It starts at a multiple of `players`, as seat 0's row must."""
        start = 0
        for taken in sorted((block.rows for block in self._blocks.values()), key=lambda r: r.start):
            if start + count <= taken.start:
                break
            start = taken.stop + (-taken.stop % players)
        return range(start, start + count)

    def __getstate__(self) -> dict[str, Any]:
        """The games go along, so that a game which is copied with its agent stays known to it."""
        return self.__dict__ | {"_blocks": list(self._blocks.items())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_blocks": WeakKeyDictionary(state["_blocks"])}
