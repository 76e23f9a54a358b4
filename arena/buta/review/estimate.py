"""Judging moves by what happens when an agent plays on from them in every seat."""

from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.arena.buta.review.judge import Advice, Mistake, of_movers
from pigpen.arena.buta.review.playouts import Playouts, successors
from pigpen.arena.buta.review.value_network import fit
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.games.chance import spawn_seeds
from pigpen.solver.buta.states import flags, observe_movers


class Rollout(NamedTuple):
    """A truncated rollout: the agent plays some `turns`, and the network values what is left."""

    playouts: int
    turns: int


# Each round of the search for mistakes keeps this many suspects of each seat for a closer look.
_SCREENING = [(48, Rollout(8, 6)), (10, Rollout(24, 20))]
_VERDICT = 4, Rollout(128, 60)
_ADVICE = Rollout(96, 24)
_FALSE_ALARMS = 0.01  # the chance that sampling alone finds a mistake in a game or a position
_LEAST_COST = 0.02  # Anything smaller may be the network's error, however many playouts agree.
_Z_95 = NormalDist().inv_cdf(0.975)

_network = lru_cache(maxsize=32)(fit)


class EstimatingJudge:
    def __init__(self, agent: Agent, rules: ButaRules) -> None:
        self._agent, self._network = agent, _network(agent, rules)
        self.estimated_by = agent.name

    def evaluate(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The network values the position after each card, and the agent weighs the actions."""
        policy, legal = self._policy(states)
        in_tail = flags(states["tail"])
        rows, cards = np.nonzero(in_tail | legal[:, :FLIP])
        after = np.zeros((*legal.shape, self._network.players))
        after[rows, cards] = self._network.win_chances(successors(states[rows], cards))
        after[:, FLIP] = after[:, :FLIP].mean(axis=1, where=in_tail[..., None])
        now = np.einsum("ga,gas->gs", policy, after)
        return now, np.where(legal[..., None], after, np.nan)

    def glance(self, states: np.ndarray) -> np.ndarray:
        return self._network.win_chances(states)

    def mistakes(self, states: np.ndarray, played: np.ndarray, after: np.ndarray) -> list[Mistake]:
        """Narrow the suspects down, and then test the last few on fresh playouts.

        A suspect was picked for doing well in the earlier playouts, which would bias its test.
        """
        values = of_movers(states, after)
        rows, others = self._suspects(states, played, values)
        gains = values[rows, others] - values[rows, played[rows]]
        for stream, (quota, effort) in enumerate([*_SCREENING, _VERDICT]):
            kept = _most_promising(states["mover"][rows], rows, gains, quota, effort == _VERDICT[1])
            rows, others = rows[kept], others[kept]
            if not len(rows):
                return []
            actions = np.column_stack([others, played[rows]])
            outcomes = self._roll_out(states[rows], actions, effort, stream)
            samples = of_movers(states[rows], outcomes[:, 0] - outcomes[:, 1])
            gains = samples.mean(axis=1)
        sure = _beyond_doubt(samples, tests=len(rows))
        found = rows, others, gains, _Z_95 * _standard_error(samples)
        return list(map(Mistake, *(column[sure].tolist() for column in found)))

    def advise(self, state: np.ndarray, actions: np.ndarray) -> Advice:
        samples = of_movers(state, self._roll_out(state, actions[None], _ADVICE, 0))[0]
        means = samples.mean(axis=1)
        # Any action could have come out best, so every ordered pair counts as a test.
        worse = _beyond_doubt(samples[means.argmax()] - samples, tests=len(actions) ** 2)
        return Advice(means, _Z_95 * _standard_error(samples), worse)

    def _policy(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The agent's probabilities, with masked actions counted as flips, and the legal ones."""
        observations, masks = observe_movers(states, self._agent.memory)
        policy = self._agent.probabilities(observations, masks) * masks
        policy[:, FLIP] += 1 - policy.sum(axis=1)
        return policy, masks != 0

    def _suspects(
        self, states: np.ndarray, played: np.ndarray, values: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rows, each with an action that may be better: the agent's, the network's or the flip."""
        rows, others = np.arange(len(states)), np.zeros(values.shape, bool)
        others[rows, self._policy(states)[0].argmax(axis=1)] = True
        others[rows, np.nanargmax(values, axis=1)] = others[:, FLIP] = True
        others[rows, played] = False
        rows, actions = np.nonzero(others)
        return rows, actions

    def _roll_out(
        self, states: np.ndarray, actions: np.ndarray, effort: Rollout, stream: int
    ) -> np.ndarray:
        """Win chances as `(games, actions, playouts, players)`.

        The actions of one game meet the same tails, so that they are compared on the same luck.
        """
        shape = (*actions.shape, effort.playouts)
        seeds = spawn_seeds(0, stream, len(states) * effort.playouts).reshape(len(states), 1, -1)
        copies = states.repeat(shape[1] * shape[2])
        playouts = Playouts(self._agent, copies, np.broadcast_to(seeds, shape).flatten())
        playouts.step(actions.repeat(effort.playouts))
        for _ in range(effort.turns):
            playouts.step()
        return self._network.win_chances(playouts.states).reshape(*shape, -1)


def _most_promising(
    seats: np.ndarray, rows: np.ndarray, gains: np.ndarray, quota: int, final: bool
) -> np.ndarray:
    """The indices of each seat's largest gains. For the verdict, a turn keeps only its largest."""
    order = np.argsort(-gains, kind="stable")
    if final:
        order = order[gains[order] > _LEAST_COST]
        order = order[np.sort(np.unique(rows[order], return_index=True)[1])]
    kept = [index for seat in np.unique(seats) for index in order[seats[order] == seat][:quota]]
    return np.array(kept, np.int64)


def _standard_error(samples: np.ndarray) -> np.ndarray:
    error: np.ndarray = samples.std(axis=-1, ddof=1) / samples.shape[-1] ** 0.5
    return error


def _beyond_doubt(gains: np.ndarray, tests: int) -> np.ndarray:
    """Which rows of sampled gains have a mean above `_LEAST_COST`, with Bonferroni's correction."""
    z = NormalDist().inv_cdf(1 - _FALSE_ALARMS / tests)
    sure: np.ndarray = gains.mean(axis=-1) - z * _standard_error(gains) > _LEAST_COST
    return sure
