"""PettingZoo's turn-by-turn interface, for every game."""

from typing import Any

import pettingzoo

from pigpen.core.errors import InputError
from pigpen.envs.actions import checked_action
from pigpen.envs.adapters.pettingzoo_base import Info, Observation, PettingZooBase
from pigpen.envs.batch.engine import Deal


class AecEnv(PettingZooBase, pettingzoo.AECEnv):  # type: ignore[misc]
    """Where seats act at once, they are asked in order and nothing shows until all have moved."""

    def reset(self, seed: int | None = None, options: Deal | None = None) -> None:
        self._deal(seed, options)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = self._new_infos()
        self._collected: list[int] = []  # with `keep_seats`, the moves of the tick so far
        self._skip_agent_selection = None
        self._has_rewards = False
        self.agent_selection = self.possible_agents[self.match.acting[0]]
        if self.mask_in == "info":
            self._update_masks()

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._require_reset()
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> tuple[Observation | None, float, bool, bool, Info]:
        if self._match is None:
            self._require_reset()
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def step(self, action: Any) -> None:
        match = self._match or self._require_reset()
        if not self.agents:
            raise InputError("the game is over; call reset()")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if type(action) is not int or not 0 <= action < self._encoder.n_actions:
            action = checked_action(self._encoder, action)
        seat, illegal = self._seats[agent], False
        if not self._looked >> seat & 1:
            self._look(agent)
        # The game refuses a masked action, which is the quickest way to check it.
        if self.keep_seats or (eventful := match.move([self._real.item(seat, action)])) is None:
            move, illegal = self._legal_move(agent, action)
            eventful = self._collect(move) if self.keep_seats else match.move([move])
        self._looked = 0
        if self.infos[agent]["illegal_action"] != illegal:
            self.infos[agent] = self.infos[agent] | {"illegal_action": illegal}

        self._cumulative_rewards[agent] = 0.0
        to_move = match.to_move
        if self.keep_seats:
            self.agent_selection = self.possible_agents[len(self._collected)]
        elif to_move:
            self.agent_selection = self.possible_agents[(to_move & -to_move).bit_length() - 1]
        if eventful:
            self.rewards, self.terminations, self.truncations = self._outcome(self.infos)
            self._accumulate_rewards()
            self._deads_step_first()
            self._has_rewards = True
        elif self._has_rewards:
            self.rewards = dict.fromkeys(self.agents, 0.0)
            self._has_rewards = False
        if self.mask_in == "info":
            self._update_masks()
        if self.render_mode == "human" and self._step_is_complete():
            self.render()

    def _step_is_complete(self) -> bool:
        return not self._collected and self.match.to_move == self.match.states["acting"][0]

    def _collect(self, move: int) -> bool | None:
        """Play the tick once every seat has had its turn, the seats that are out too."""
        self._collected.append(move)
        if len(self._collected) < len(self.agents):
            return False
        moves, self._collected = self._collected, []
        return self._move_all(moves)

    def _update_masks(self) -> None:
        for agent in self.agents:
            self.infos[agent] = self.infos[agent] | {"action_mask": self._look(agent)[1]}
