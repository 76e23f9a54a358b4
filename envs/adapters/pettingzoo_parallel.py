"""PettingZoo's parallel interface, for games in which all seats act at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pettingzoo

from pigpen.core.errors import InputError, brief, unknown
from pigpen.envs.actions import checked_action
from pigpen.envs.adapters.pettingzoo_base import Observation, PettingZooBase
from pigpen.envs.batch.engine import Deal, blank_observations
from pigpen.envs.config import Config

Infos = dict[str, dict[str, Any]]


class ParallelEnv(PettingZooBase, pettingzoo.ParallelEnv):  # type: ignore[misc]
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self._all_seats = np.arange(config.table.players)
        self._rows = np.zeros_like(self._all_seats)

    def reset(
        self, seed: int | None = None, options: Deal | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        self._deal(seed, options)
        return self._observe_all(), {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        match, agents = self.match, self.agents
        moves = self._checked(actions)
        infos: Infos = {agent: {} for agent in agents}
        if (news := match.move_all(moves)) is None:
            news = match.move_all(self._replace_masked(moves, infos))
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
        game, count = self.config.game, len(self.possible_agents)
        observations, masks = blank_observations(game, self.config.memory, count)
        game.loops.observe(self.match.states, self._rows, self._all_seats, observations, masks)
        seats = self._seats
        return {
            agent: {"observation": observations[seats[agent]], "action_mask": masks[seats[agent]]}
            for agent in self.agents
        }

    def _checked(self, actions: Mapping[str, Any]) -> list[int]:
        """An action inside the space for each live seat. Any for other seats are ignored."""
        if not self.agents:
            raise InputError("the game is over; call reset()")
        if type(actions) is not dict and not isinstance(actions, Mapping):
            raise InputError(f"actions must be a dict by agent, not {brief(actions)}")
        for agent in actions:
            if agent not in self._seats:
                raise InputError(unknown("agent", agent, self.possible_agents))
        game, checked = self.config.game, []
        for agent in self.agents:
            if agent not in actions:
                raise InputError(f"{agent} has no action; all of {', '.join(self.agents)} need one")
            action = actions[agent]
            if type(action) is not int or not 0 <= action < len(game.actions):
                action = checked_action(game, action)
            checked.append(action)
        return checked

    def _replace_masked(self, moves: list[int], infos: Infos) -> list[int]:
        for turn, agent in enumerate(self.agents):
            if not self.match.allowed(self._seats[agent], moves[turn]):
                moves[turn] = self._replace_illegal_action(agent, moves[turn])
                infos[agent]["illegal_action"] = True
        return moves
