"""PettingZoo's turn-by-turn interface, for every game."""

from typing import Any

import pettingzoo

from pigpen.core.errors import InputError
from pigpen.envs.actions import checked_action
from pigpen.envs.adapters.pettingzoo_base import PettingZooBase
from pigpen.envs.batch.engine import Deal


class AecEnv(PettingZooBase, pettingzoo.AECEnv):  # type: ignore[misc]
    """Where seats act at once, they are asked in order and nothing shows until all have moved."""

    def reset(self, seed: int | None = None, options: Deal | None = None) -> None:
        self._deal(seed, options)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._has_rewards = False
        self.agent_selection = self.possible_agents[self.match.acting[0]]

    def step(self, action: Any) -> None:
        match = self.match
        if not self.agents:
            raise InputError("the game is over; call reset()")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if type(action) is not int or not 0 <= action < len(match.game.actions):
            action = checked_action(match.game, action)
        seat = self._seats[agent]
        news = match.move(seat, action)
        if news is None:
            news = match.move(seat, self._replace_illegal_action(agent, action))
            self.infos[agent] = {"illegal_action": True}
        elif self.infos[agent]:
            self.infos[agent] = {}

        self._cumulative_rewards[agent] = 0.0
        if to_move := match.to_move:
            self.agent_selection = self.possible_agents[(to_move & -to_move).bit_length() - 1]
        if news:
            self.rewards, self.terminations, self.truncations = self._outcome()
            self._accumulate_rewards()
            self._deads_step_first()
            self._has_rewards = True
        elif self._has_rewards:
            self.rewards = dict.fromkeys(self.agents, 0.0)
            self._has_rewards = False
        if self.render_mode == "human" and to_move == match.states["acting"][0]:
            self.render()
