"""PettingZoo's parallel interface, for games in which all seats act at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pettingzoo

from pigpen.core.errors import InputError, brief, unknown
from pigpen.envs.actions import checked_action
from pigpen.envs.adapters.pettingzoo_base import Info, Observation, PettingZooBase
from pigpen.envs.batch.engine import Deal
from pigpen.envs.config import Config

Infos = dict[str, Info]


class ParallelEnv(PettingZooBase, pettingzoo.ParallelEnv):  # type: ignore[misc]
    def __init__(
        self, config: Config, mask_in: str = "observation", keep_seats: bool = False
    ) -> None:
        super().__init__(config, mask_in, keep_seats)
        self._all_seats = np.arange(config.table.players)
        self._rows = np.zeros_like(self._all_seats)

    def reset(
        self, seed: int | None = None, options: Deal | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        self._deal(seed, options)
        infos = self._new_infos()
        return self._observe_all(infos), infos

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        match, agents = self.match, self.agents
        moves, infos = self._real_moves(actions), self._new_infos()
        # The game refuses a masked action, which is the quickest way to check them.
        if self.keep_seats or (eventful := match.move(moves)) is None:
            for turn, agent in enumerate(agents):
                action = checked_action(self._encoder, actions[agent])
                moves[turn], infos[agent]["illegal_action"] = self._legal_move(agent, action)
            eventful = self._move_all(moves)
        observations = self._observe_all(infos)
        if eventful:
            rewards, terminations, truncations = self._outcome(infos)
            self.agents = [one for one in agents if not (terminations[one] or truncations[one])]
        else:
            rewards, terminations = dict.fromkeys(agents, 0.0), dict.fromkeys(agents, False)
            truncations = terminations.copy()
        if self.render_mode == "human":
            self.render()
        return observations, rewards, terminations, truncations, infos

    def _observe_all(self, infos: Infos) -> dict[str, Observation]:
        """Every agent's observation. The masks go into `infos` if they are wanted there."""
        encoder, count = self._encoder, len(self._rows)
        observations = np.empty((count, encoder.size), encoder.dtype)
        masks = np.empty((count, encoder.n_actions), np.int8)
        turns = self.match.states, self._rows, self._all_seats
        encoder.loops.look_at(*turns, encoder.scales, observations, masks, self._real)
        if self.keep_seats:
            masks[:, self._encoder.fallback] = 1
        seats = self._seats
        if self.mask_in == "info":
            for agent in self.agents:
                infos[agent]["action_mask"] = masks[seats[agent]]
            return {agent: observations[seats[agent]] for agent in self.agents}
        return {
            agent: {"observation": observations[seats[agent]], "action_mask": masks[seats[agent]]}
            for agent in self.agents
        }

    def _real_moves(self, actions: Mapping[str, Any]) -> list[int]:
        """What the live seats' actions stand for. Any for other seats are ignored."""
        if not self.agents:
            raise InputError("the game is over; call reset()")
        if type(actions) is not dict and not isinstance(actions, Mapping):
            raise InputError(f"actions must be a dict by agent, not {brief(actions)}")
        for agent in actions:
            if agent not in self._seats:
                raise InputError(unknown("agent", agent, self.possible_agents))
        encoder, checked = self._encoder, []
        for agent in self.agents:
            if agent not in actions:
                raise InputError(f"{agent} has no action; all of {', '.join(self.agents)} need one")
            action = actions[agent]
            if type(action) is not int or not 0 <= action < encoder.n_actions:
                action = checked_action(encoder, action)
            checked.append(self._real.item(self._seats[agent], action))
        return checked
