"""Agents in their seats: asking each for its moves, in one batch per agent."""

from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np

from pigpen.envs.actions import MaskChecker
from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.loops import Arrays
from pigpen.envs.batch.policies import ANY_MOVE, Rule
from pigpen.envs.encodings import get_encoding
from pigpen.envs.layout import RECENT
from pigpen.envs.spec import GameSpec
from pigpen.games.cards import members

CALLER = -1  # in a lineup: a seat that no agent holds


class SeatedAgent(Protocol):
    """What the environments need of an agent."""

    memory: str
    # Whether it wants the turns with only one legal action too. One that remembers gets them.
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
        agents: Sequence[SeatedAgent],
        seats: np.ndarray,
        mask_checker: MaskChecker | None = None,
    ) -> None:
        self.game, self.agents, self._mask_checker = game, list(agents), mask_checker
        self.seats = np.array(seats, np.int64, order="C")
        self.illegal = np.zeros(self.seats.shape, np.int64)  # masked actions so far
        self._turns = tuple(np.empty(self.seats.size, kind) for kind in (np.int64, np.int64, float))

    @property
    def agents(self) -> list[SeatedAgent]:
        return self._agents

    @agents.setter
    def agents(self, agents: list[SeatedAgent]) -> None:
        self._agents = agents
        # A built-in CPU has a `rule`, which the loops play. All other agents are asked.
        policies: list[Rule | None] = [getattr(agent, "rule", None) for agent in agents]
        self._asked = [index for index, policy in enumerate(policies) if policy is None]
        self.policies = np.array([-1, *(policy.number if policy else -1 for policy in policies)])
        self.cpus = next(filter(None, policies), ANY_MOVE).module

    @property
    def asks_agents(self) -> bool:
        """Whether playing runs any code that could raise."""
        return bool(self._asked)

    def begin(self, rows: np.ndarray) -> None:
        """Tell the agents that new games begin in `rows`."""
        players = self.seats.shape[1]
        for agent in self.agents:
            if agent.stateful and len(rows):
                agent.reset((rows[:, None] * players + np.arange(players)).ravel())

    def choose(self, states: np.ndarray, rows: np.ndarray) -> None:
        """Store in `states` the move of every agent that acts in `rows`."""
        self._ask(range(len(self.agents)), states, rows)

    def play_on(
        self,
        states: np.ndarray,
        rows: np.ndarray,
        setting: Arrays,
        turns: np.ndarray,
        moves: list[int] | None = None,
    ) -> None:
        """The loop `play_on`, with all agents. It adds the moves of game 0 to `moves`."""
        loop, rows = self.game.loops.play_on(self.cpus), rows.copy()
        while len(rows):
            self._ask(self._asked, states, rows)
            acting = [] if moves is None else members(states["acting"][0])
            rows = rows[: loop(states, rows, setting, self.asks_agents or moves is not None, turns)]
            if moves is not None:
                moves += states["moves"][0, acting].tolist()

    def play_out(self, engine: Engine) -> None:
        """Play games that have just started, with an agent in every seat, to their ends."""
        rows = engine.all_rows()
        self.begin(rows)
        setting = self.seats, self.policies, 0, 0, 0, engine.blank_rewards()
        self.play_on(engine.states, rows, setting, 0 * rows)

    def _ask(self, agents: Iterable[int], states: np.ndarray, rows: np.ndarray) -> None:
        loops = self.game.loops
        for index in agents:
            agent = self.agents[index]
            forced_too = bool(agent.sees_forced_turns or agent.stateful or agent.memory == RECENT)
            count = loops.list_turns(states, rows, self.seats, index, forced_too, self._turns)
            if not count:
                continue
            games, seats, uniforms = (part[:count] for part in self._turns)
            cards, illegal = get_encoding(self.game, "cards", agent.memory), np.empty(count, bool)
            observations, masks, _ = cards.observe(states, games, seats)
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

    def _pad(self, part: np.ndarray, slots: np.ndarray) -> np.ndarray:
        padded = np.zeros((self.seats.size, *part.shape[1:]), part.dtype)
        padded[slots] = part
        return padded
