"""PettingZoo's parallel interface, for games in which all seats act at once."""

from collections.abc import Mapping
from typing import Any

import pettingzoo

from pigpen.envs.actions import checked_action
from pigpen.envs.engine import Deal
from pigpen.envs.zoo import Observation, ZooEnv
from pigpen.errors import InputError, brief, unknown

Infos = dict[str, dict[str, Any]]


class ParallelEnv(ZooEnv, pettingzoo.ParallelEnv):  # type: ignore[misc]
    def reset(
        self, seed: int | None = None, options: Deal | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        self._deal(seed, options)
        return self._observe_all(), {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        match, agents = self.match, self.agents
        moves, infos = self._checked(actions)
        for seat, move in moves:
            news = match.move(seat, move)
        observations = self._observe_all()
        if news:
            rewards, terminations, truncations = self._outcome()
            self.agents = [self.possible_agents[seat] for seat in match.acting]
        else:
            rewards, terminations = dict.fromkeys(agents, 0.0), dict.fromkeys(agents, False)
            truncations = terminations.copy()
        if self.render_mode == "human":
            self.render()
        return observations, rewards, terminations, truncations, infos

    def _observe_all(self) -> dict[str, Observation]:
        return {agent: self.observe(agent) for agent in self.agents}

    def _checked(self, actions: Mapping[str, Any]) -> tuple[list[tuple[int, int]], Infos]:
        """A legal move for each live seat. Actions for seats that are out are ignored."""
        if not self.agents:
            raise InputError("the game is over; call reset()")
        if not isinstance(actions, Mapping):
            raise InputError(f"actions must be a dict by agent, not {brief(actions)}")
        for agent in actions:
            if agent not in self._seats:
                raise InputError(unknown("agent", agent, self.possible_agents))
        game, states = self.config.game, self.match.states
        moves = []
        infos: Infos = {}
        for agent in self.agents:
            if agent not in actions:
                raise InputError(f"{agent} has no action; all of {', '.join(self.agents)} need one")
            seat, action = self._seats[agent], checked_action(game, actions[agent])
            infos[agent] = {}
            if not game.loops.allowed_one(states, seat, action):
                action, infos[agent] = self._object_to(agent, action), {"illegal_action": True}
            moves.append((seat, action))
        return moves, infos
