"""Agents in their seats: asking each for its moves, in one batch per agent."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from pigpen.envs.actions import MaskChecker
from pigpen.envs.batch.engine import Engine, blank_observations
from pigpen.envs.spec import GameSpec

CALLER = -1  # in a lineup: a seat that no agent holds


class Player(Protocol):
    """What the environments need of an agent."""

    memory: str
    # Whether it wants the turns with only one legal action too.
    sees_forced_turns: bool
    # Whether it remembers earlier turns, and so needs stable rows and `reset`.
    stateful: bool

    def choose(
        self, observations: np.ndarray, masks: np.ndarray, uniforms: np.ndarray
    ) -> np.ndarray:
        """One action inside the space for each row, given a number in [0, 1) for each."""

    def reset(self, rows: np.ndarray) -> None:
        """Forget what was seen in these rows."""


class Lineup:
    """`seats[game, seat]` is an index into `agents`, or CALLER.

    A stateful agent always gets one row for every seat of every game, `game * players + seat`.
    The rows that are not its turn are all zero, mask included, and its answers there are ignored.
    Masked actions are replaced and counted, and reported to the `mask_checker` if there is one.
    """

    def __init__(
        self,
        game: GameSpec,
        agents: Sequence[Player],
        seats: np.ndarray,
        mask_checker: MaskChecker | None = None,
    ) -> None:
        self.game, self.agents, self._mask_checker = game, list(agents), mask_checker
        self.seats = np.array(seats, np.int64, order="C")
        self.illegal = np.zeros(self.seats.shape, np.int64)  # masked actions so far
        self._turns = np.empty((2, self.seats.size), np.int64)

    def begin(self, rows: np.ndarray) -> None:
        """Tell the agents that new games begin in `rows`."""
        players = self.seats.shape[1]
        for agent in self.agents:
            if agent.stateful and len(rows):
                agent.reset((rows[:, None] * players + np.arange(players)).ravel())

    def choose(self, states: np.ndarray, rows: np.ndarray) -> None:
        """Store in `states` the move of every agent that acts in `rows`."""
        loops = self.game.loops
        for index, agent in enumerate(self.agents):
            count = loops.list_turns(
                states, rows, self.seats, index, agent.sees_forced_turns, self._turns
            )
            if not count:
                continue
            games, seats = self._turns[0, :count], self._turns[1, :count]
            observations, masks = blank_observations(self.game, agent.memory, count)
            uniforms, illegal = np.empty(count), np.empty(count, np.bool_)
            loops.observe(states, games, seats, observations, masks)
            loops.draw_uniforms(states, games, seats, uniforms)
            if agent.stateful:
                slots = games * self.seats.shape[1] + seats
                padded = (self._pad(part, slots) for part in (observations, masks, uniforms))
                actions = agent.choose(*padded)[slots]
            else:
                actions = agent.choose(observations, masks, uniforms)
            if loops.submit(states, games, seats, actions, illegal):
                self.illegal[games, seats] += illegal
                if self._mask_checker is not None:
                    turn = illegal.argmax()
                    who = f"the opponent in seat {seats[turn]} of game {games[turn]}"
                    self._mask_checker.report_illegal_action(who, actions[turn], masks[turn])

    def play_out(self, engine: Engine) -> None:
        """Play games that have just started, with an agent in every seat, to their ends."""
        rows, rewards = engine.all_rows(), engine.blank_rewards()
        self.begin(rows)
        while len(rows):
            self.choose(engine.states, rows)
            rows = engine.advance(rows, 0, rewards)

    def _pad(self, part: np.ndarray, slots: np.ndarray) -> np.ndarray:
        padded = np.zeros((self.seats.size, *part.shape[1:]), part.dtype)
        padded[slots] = part
        return padded
