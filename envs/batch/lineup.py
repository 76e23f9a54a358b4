"""Agents in their seats: asking each for its moves, in one batch per agent."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from pigpen.envs.actions import MaskChecker
from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.loops.playing import NO_POLICY, NO_SEATS, PlaySettings
from pigpen.envs.batch.policies import ANY_MOVE, Rule
from pigpen.envs.encodings import get_encoding
from pigpen.envs.layout import RECENT
from pigpen.envs.spec import GameSpec
from pigpen.games.cards import members

CALLER = -1  # in a lineup: a seat that no agent holds


class SeatedAgent(Protocol):
    """What the environments need of an agent."""

    name: str
    memory: str
    # Whether it wants the turns with only one legal action too. One that remembers gets them.
    sees_forced_turns: bool
    # Whether it remembers earlier turns, and so needs stable rows and `reset`.
    stateful: bool

    @property
    def model_hash(self) -> str | None:
        """The hash of its model's contents, or `None` if it has no model."""

    def choose(
        self, observations: np.ndarray, masks: np.ndarray, uniforms: np.ndarray
    ) -> np.ndarray:
        """One action inside the space for each row, given a number in [0, 1) for each."""

    def watch(self, observations: np.ndarray, masks: np.ndarray) -> None:
        """Take in turns whose moves have been made without it."""

    def reset(self, rows: np.ndarray) -> None:
        """Forget what was seen in these rows."""


class Lineup:
    """The agents of a batch of games. `seats[game, seat]` is an index into `agents`, or CALLER.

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
        self.game = game
        self.agents = list(agents)
        self.seats = np.array(seats, np.int64, order="C")
        self.illegal = np.zeros(self.seats.shape, np.int64)  # each seat's masked actions so far
        self._mask_checker = mask_checker
        # The loop `list_turns` writes one agent's turns into these.
        self._turn_games = np.empty(self.seats.size, np.int64)
        self._turn_seats = np.empty(self.seats.size, np.int64)
        self._turn_uniforms = np.empty(self.seats.size)

    @property
    def agents(self) -> list[SeatedAgent]:
        return self._agents

    @agents.setter
    def agents(self, agents: list[SeatedAgent]) -> None:
        # A simple built-in CPU has a `rule`, which the loops play without leaving the kernel. A
        # loop is compiled for the rules of one module, so all other agents are asked from Python.
        self._agents = agents
        rules: list[Rule | None] = [getattr(agent, "rule", None) for agent in agents]
        self.cpus = next((rule for rule in rules if rule is not None), ANY_MOVE).module
        policies = [
            rule.number if rule is not None and rule.module == self.cpus else NO_POLICY
            for rule in rules
        ]
        self._asked = [index for index, policy in enumerate(policies) if policy == NO_POLICY]
        self.policies = np.array([NO_POLICY, *policies])  # The first is that of CALLER.

    @property
    def asks_agents(self) -> bool:
        """Whether any agent is asked from Python, so that playing runs code that could raise."""
        return bool(self._asked)

    def begin(self, rows: np.ndarray) -> None:
        """Tell the agents that new games begin in `rows`."""
        players = self.seats.shape[1]
        for agent in self.agents:
            if agent.stateful and len(rows):
                agent.reset((rows[:, None] * players + np.arange(players)).ravel())

    def choose(self, states: np.ndarray, rows: np.ndarray) -> None:
        """Store in `states` the move of every agent that acts in `rows`."""
        for index in range(len(self.agents)):
            self._ask(index, states, rows)

    def show(self, states: np.ndarray, rows: np.ndarray) -> None:
        """Let the agents with a state watch their turns in `rows`. `states` may be changed."""
        for index, agent in enumerate(self.agents):
            games, seats, _ = self._list_turns(index, states, rows)
            if agent.stateful and len(games):
                cards = get_encoding(self.game, "cards", agent.memory)
                observations, masks, _ = cards.observe(states, games, seats)
                slots = games * self.seats.shape[1] + seats
                agent.watch(self._pad(observations, slots), self._pad(masks, slots))

    def play_on(
        self,
        states: np.ndarray,
        rows: np.ndarray,
        settings: PlaySettings,
        turns: np.ndarray,
        moves: list[int] | None = None,
    ) -> None:
        """Run the loop `play_on`, and ask the agents between its steps.

        If `moves` is a list, the moves of game 0 are added to it.
        """
        loop = self.game.loops.play_on(self.cpus)
        one_step = self.asks_agents or moves is not None
        settings_tuple = tuple(settings)
        rows = rows.copy()  # The loop overwrites them.
        while len(rows):
            for index in self._asked:
                self._ask(index, states, rows)
            movers = [] if moves is None else members(states["acting"][0])
            unfinished = loop(states, rows, settings_tuple, one_step, turns)
            rows = rows[:unfinished]
            if moves is not None:
                moves += states["moves"][0, movers].tolist()

    def play_out(self, engine: Engine) -> None:
        """Play games that have just started, with an agent in every seat, to their ends."""
        rows = engine.all_rows()
        self.begin(rows)
        settings = PlaySettings(
            lineup=self.seats,
            policies=self.policies,
            caller=NO_SEATS,
            max_forced_turns=0,
            reward=0,
            rewards=engine.zero_rewards(),
        )
        self.play_on(engine.states, rows, settings, turns=np.zeros_like(rows))

    def _list_turns(
        self, index: int, states: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The game, the seat and a random number for each turn of one agent among `rows`."""
        agent, loops = self.agents[index], self.game.loops
        forced_too = bool(agent.sees_forced_turns or agent.stateful or agent.memory == RECENT)
        games, seats, uniforms = self._turn_games, self._turn_seats, self._turn_uniforms
        count = loops.list_turns(
            states, rows, self.seats, index, forced_too, games, seats, uniforms
        )
        return games[:count], seats[:count], uniforms[:count]

    def _ask(self, index: int, states: np.ndarray, rows: np.ndarray) -> None:
        """Store the moves of one agent, in all its turns among `rows`."""
        agent, loops = self.agents[index], self.game.loops
        games, seats, uniforms = self._list_turns(index, states, rows)
        if not len(games):
            return
        cards = get_encoding(self.game, "cards", agent.memory)
        observations, masks, _ = cards.observe(states, games, seats)
        if agent.stateful:
            slots = games * self.seats.shape[1] + seats
            padded = (self._pad(part, slots) for part in (observations, masks, uniforms))
            actions = agent.choose(*padded)[slots]
        else:
            actions = agent.choose(observations, masks, uniforms)

        illegal = np.empty(len(games), bool)
        replaced = loops.submit(states, games, seats, actions, illegal)
        if replaced:
            self.illegal[games, seats] += illegal
            if self._mask_checker is not None:
                turn = illegal.argmax()
                who = f"the opponent in seat {seats[turn]} of game {games[turn]}"
                self._mask_checker.report_illegal_action(who, actions[turn], masks[turn])

    def _pad(self, by_turn: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """A row for every seat of every game, with `by_turn` at `slots` and zeros elsewhere."""
        padded = np.zeros((self.seats.size, *by_turn.shape[1:]), by_turn.dtype)
        padded[slots] = by_turn
        return padded
