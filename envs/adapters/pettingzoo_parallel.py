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
    """Every seat of one game, all at once. `pettingzoo.make("parallel", ...)` makes one.

    Example:
        >>> import pettingzoo, pigpen
        >>> env = pettingzoo.make("parallel", "pigpen/pig-v1", players=3)
        >>> observations, infos = env.reset(seed=0)
        >>> actions = {agent: observations[agent]["action_mask"].argmax() for agent in env.agents}
        >>> observations, rewards, terminations, truncations, infos = env.step(actions)
        >>> rewards
        {'player_0': 0.0, 'player_1': 0.0, 'player_2': 0.0}
    """

    def __init__(
        self, config: Config, mask_in: str = "observation", keep_seats: bool = False
    ) -> None:
        super().__init__(config, mask_in, keep_seats)
        self._all_seats = np.arange(config.table.players)
        self._rows = np.zeros_like(self._all_seats)  # Every seat is in game 0.

    def reset(
        self, seed: int | None = None, options: Deal | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """Start a new game.

        Args:
            seed: A whole number from 0 to `2**64 - 1`, which fixes every deal. Without one, the
                game follows from the last, or is random at the first reset.
            options: A fixed deal, such as `{"first": 0}`. An unknown key warns.

        Returns:
            The observations and the infos, each by agent.

        Raises:
            InputError: If the seed is not valid, or the deal does not fit the table.
        """
        self._deal(seed, options)
        infos = self._new_infos()
        return self._observe_all(infos), infos

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Play one tick.

        Args:
            actions: An action for each of `agents`. Those for seats that are out are ignored.

        Returns:
            The observations, rewards, terminations, truncations and infos, each by agent. An agent
            that goes out is in all five, and leaves `agents` in the same step.

        Raises:
            InputError: If an action is missing or outside the space, if one is masked and `strict`
                is set, or if the game is over. Nothing is played then.
        """
        match, agents = self.match, self.agents
        moves = self._real_moves(actions)
        infos = self._new_infos()
        # Trying the moves is the quickest check: the game answers `None` if one is masked.
        eventful = None if self.keep_seats else match.move(moves)
        if eventful is None:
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
        encoder.loops.observe_turns(
            self.match.states,
            self._rows,
            self._all_seats,
            encoder.scales,
            observations,
            masks,
            self._real_actions,
        )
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
        self._require_every_action(actions)
        encoder = self._encoder
        moves = []
        for agent in self.agents:
            action = actions[agent]
            if type(action) is not int or not 0 <= action < encoder.n_actions:
                action = checked_action(encoder, action)
            moves.append(self._real_actions.item(self._seats[agent], action))
        return moves

    def _require_every_action(self, actions: Mapping[str, Any]) -> None:
        if not self.agents:
            raise InputError("the game is over; call reset()")
        if type(actions) is not dict and not isinstance(actions, Mapping):
            raise InputError(f"actions must be a dict by agent, not {brief(actions)}")
        for agent in actions:
            if agent not in self._seats:
                raise InputError(unknown("agent", agent, self.possible_agents))
        for agent in self.agents:
            if agent not in actions:
                raise InputError(f"{agent} has no action; all of {', '.join(self.agents)} need one")
