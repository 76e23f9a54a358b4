"""PettingZoo's turn-by-turn interface, for every game."""

from typing import Any

import pettingzoo

from pigpen.core.errors import InputError
from pigpen.envs.actions import checked_action
from pigpen.envs.adapters.pettingzoo_base import Info, Observation, PettingZooBase
from pigpen.envs.batch.engine import Deal


class AecEnv(PettingZooBase, pettingzoo.AECEnv):  # type: ignore[misc]
    """Every seat of one game, in turn. `pettingzoo.make("aec", ...)` makes one.

    Where seats act at once, they are asked in order, and nothing shows until all have moved.

    Example:
        >>> import pettingzoo, pigpen
        >>> env = pettingzoo.make("aec", "pigpen/buta-v1", players=2)
        >>> env.reset(seed=0)
        >>> for agent in env.agent_iter():
        ...     observation, reward, terminated, truncated, info = env.last()
        ...     over = terminated or truncated
        ...     env.step(None if over else observation["action_mask"].argmax())
        >>> env.agents
        []
    """

    def reset(self, seed: int | None = None, options: Deal | None = None) -> None:
        """Start a new game.

        Args:
            seed: A whole number from 0 to `2**64 - 1`, which fixes every deal. Without one, the
                game follows from the last, or is random at the first reset.
            options: A fixed deal, such as `{"first": 0}`. An unknown key warns.

        Raises:
            InputError: If the seed is not valid, or the deal does not fit the table.
        """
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
        """Iterate over the agents whose turn it is, for at most `max_iter` turns."""
        self._require_reset()
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> tuple[Observation | None, float, bool, bool, Info]:
        """What the agent whose turn it is needs to know.

        Args:
            observe: Whether to compute the observation.

        Returns:
            Its observation or `None`, its reward since its last action, whether it has terminated,
            whether it is truncated, and its info.

        Raises:
            InputError: Before the first `reset`.
        """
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
        """Play the action of the agent whose turn it is.

        Args:
            action: A whole number in the action space, or `None` if the agent's game has ended.

        Raises:
            InputError: If the action is outside the space, if it is masked and `strict` is set, or
                if no agent is left. Nothing is played then.
        """
        match = self._match or self._require_reset()
        if not self.agents:
            raise InputError("the game is over; call reset()")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if type(action) is not int or not 0 <= action < self._encoder.n_actions:
            action = checked_action(self._encoder, action)
        seat = self._seats[agent]
        if not self._observed_seats & (1 << seat):
            self._observe_seat(agent)
        if self.keep_seats:
            move, illegal = self._legal_move(agent, action)
            eventful = self._collect(move)
        else:
            # Trying the move is the quickest check: the game answers `None` to a masked one.
            illegal = False
            eventful = match.move([self._real_actions.item(seat, action)])
            if eventful is None:
                move, illegal = self._legal_move(agent, action)
                eventful = match.move([move])
        self._observed_seats = 0
        if self.infos[agent]["illegal_action"] != illegal:
            self.infos[agent] = self.infos[agent] | {"illegal_action": illegal}

        self._cumulative_rewards[agent] = 0.0
        to_move = match.to_move
        if self.keep_seats:
            self.agent_selection = self.possible_agents[len(self._collected)]
        elif to_move:
            lowest_bit = to_move & -to_move
            self.agent_selection = self.possible_agents[lowest_bit.bit_length() - 1]
        # Most moves pay nothing and end nothing, and then these dicts need no update.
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
        """Whether no move is waiting for those of the other seats that act at once."""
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
            _, mask = self._observe_seat(agent)
            self.infos[agent] = self.infos[agent] | {"action_mask": mask}
