"""The seats that the learner holds: all of them in self-play, and one against opponents.

A *slot* is one of the learner's seats in one game.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.cpu import Cpu
from pigpen.envs.batch.all_seats import Batch
from pigpen.envs.config import Config
from pigpen.games.chance import spawn_seeds
from pigpen.train.algos.mappo.critic import FIRST_RULE, OTHER_AGENT, SELF_PLAY, CriticPart
from pigpen.train.algos.mappo.settings import MappoSettings
from pigpen.train.algos.recipe import PolicyRecipe
from pigpen.train.algos.workers import Workers
from pigpen.train.opponents.seating import TRAINING_DEALS, Seating
from pigpen.train.opponents.states import PlayedTables, load_states, saved_states
from pigpen.train.opponents.tally import GAMES, TRUNCATED, Tally


class Decisions(NamedTuple):
    """The learner's turns in one step of all games."""

    slots: np.ndarray
    observations: np.ndarray
    masks: np.ndarray
    seats_left: np.ndarray  # This counts the seats that are still in the turn's game.
    critic_inputs: np.ndarray  # It has no columns if there is no critic.


class Payoffs(NamedTuple):
    """What a step brought each slot."""

    rewards: np.ndarray
    ended: np.ndarray


class _Turns(NamedTuple):
    """The learner's turns in one part of the games, which numbers its games and slots from 0."""

    games: np.ndarray
    seats: np.ndarray
    slots: np.ndarray
    observations: np.ndarray
    masks: np.ndarray


class LearnerSeats:
    """The training games in up to two `parts`: those of self-play, and those against opponents.

    The games are dealt out to the workers in turn, and these are one worker's. With `every_turn`
    the learner is also asked on its forced turns.
    """

    def __init__(
        self,
        recipe: PolicyRecipe,
        settings: MappoSettings,
        opponents: Sequence[Agent],
        workers: Workers,
        *,
        every_turn: bool,
        critic: CriticPart | None,
    ) -> None:
        config = recipe.config()
        own_games = np.arange(workers.rank, settings.n_envs, workers.size)
        seeds = spawn_seeds(recipe.seed, TRAINING_DEALS, settings.n_envs)[own_games]
        size = len(own_games)
        in_self_play = int(np.sum(own_games < math.ceil(settings.self_play * settings.n_envs)))
        # The tally's last row counts the games of self-play.
        self.tally = Tally([opponent.name for opponent in opponents], [None])
        self._critic = critic

        self.parts: list[_SelfPlay | _AgainstOpponents] = []
        if in_self_play:
            self.parts.append(_SelfPlay(config, seeds[:in_self_play], self.tally, every_turn))
        if in_self_play < size:
            forced_turns = 0 if every_turn else recipe.forced_turns
            games = Seating(config, opponents, size - in_self_play, self.tally, forced_turns)
            opponent_of_game = (workers.rank + np.arange(in_self_play, size)) % len(opponents)
            games.seat(games.engine.all_rows(), opponent_of_game[:, None], seeds[in_self_play:])
            self.parts.append(_AgainstOpponents(games))
        if settings.keep_tables:
            for part in self.parts:
                part.engine.keep_tables()
        self.slots = sum(part.slots for part in self.parts)

    def decisions(self) -> Decisions:
        """The turns that wait for the learner now."""
        by_part, first_slot = [], 0
        for part in self.parts:
            games, seats, slots, observations, masks = part.turns()
            states = part.engine.states
            seats_left = np.bitwise_count(states["playing"][games])
            if self._critic:
                critic_inputs = self._critic.describe(states, games, seats, part.opponents)
            else:
                critic_inputs = np.empty((len(games), 0), np.float32)
            slots = first_slot + slots
            by_part.append(Decisions(slots, observations, masks, seats_left, critic_inputs))
            first_slot += part.slots
        self._turns_by_part = [len(decisions.slots) for decisions in by_part]
        return Decisions(*map(_joined, zip(*by_part, strict=True)))

    def step(self, actions: np.ndarray) -> Payoffs:
        """Play an action for each of the last `decisions`."""
        by_part, first = [], 0
        for part, turns in zip(self.parts, self._turns_by_part, strict=True):
            by_part.append(part.step(actions[first : first + turns]))
            first += turns
        return Payoffs(*map(_joined, zip(*by_part, strict=True)))


class _SelfPlay:
    """Games in which the learner holds every seat."""

    def __init__(self, config: Config, seeds: np.ndarray, tally: Tally, every_turn: bool) -> None:
        self._batch = Batch(config, len(seeds))
        self._tally, self._every_turn = tally, every_turn
        self.engine = self._batch.engine
        self.slots = len(seeds) * config.table.players
        self.opponents = np.full(len(seeds), SELF_PLAY, np.int64)
        self._step = self._batch.reset(seeds)
        self.played = PlayedTables(self.engine)
        self.played.note()

    def turns(self) -> _Turns:
        step = self._step
        has_choice = step.masks.sum(axis=1, dtype=np.int8) > 1
        # A step with no turn at all would give the network an empty batch.
        asks_all = self._every_turn or not has_choice.any()
        self._asked = slice(None) if asks_all else has_choice
        slots = step.games * self._batch.players + step.seats
        every_turn = _Turns(step.games, step.seats, slots, step.observations, step.masks)
        return _Turns(*(field[self._asked] for field in every_turn))

    def step(self, actions: np.ndarray) -> Payoffs:
        # The one legal action of a forced turn is the fallback.
        all_actions = np.full(len(self._step.games), self._batch.config.encoder.fallback)
        all_actions[self._asked] = actions
        step = self._step = self._batch.step(all_actions)
        self.played.note()
        self._tally.sums[-1, GAMES] += step.done.sum()
        self._tally.sums[-1, TRUNCATED] += step.truncated[step.done].any(axis=1).sum()
        return Payoffs(step.rewards.ravel(), (step.terminated | step.truncated).ravel())

    def snapshot(self) -> dict[str, Any]:
        return {"states": saved_states(self.engine.states)}

    def restore(self, snapshot: dict[str, Any]) -> None:
        load_states(self.engine.states, snapshot["states"])
        self._step = self._batch.observe()


class _AgainstOpponents:
    """Games in which the learner holds seat 0, so that each game is one slot."""

    def __init__(self, games: Seating) -> None:
        self._games, self._rows = games, games.engine.all_rows()
        self.engine, self.slots, self.played = games.engine, games.size, games.played
        codes = [
            FIRST_RULE + agent.rule.number if isinstance(agent, Cpu) else OTHER_AGENT
            for agent in games.lineup.agents
        ]
        self.opponents = np.array(codes)[games.lineup.seats[:, 1]]
        games.reset(self._rows)

    def turns(self) -> _Turns:
        observations, masks = self._games.observe()
        return _Turns(self._rows, np.zeros_like(self._rows), self._rows, observations, masks)

    def step(self, actions: np.ndarray) -> Payoffs:
        outcome = self._games.step(actions)
        self._games.reset(self._rows)
        return Payoffs(outcome.rewards, outcome.terminated)

    def snapshot(self) -> dict[str, Any]:
        return self._games.snapshot()

    def restore(self, snapshot: dict[str, Any]) -> None:
        self._games.restore(snapshot)


def _joined(parts: Sequence[np.ndarray]) -> np.ndarray:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
