"""What the two PettingZoo environments share."""

from typing import Any

import numpy as np
from gymnasium import spaces

from pigpen.core.errors import InputError, pick, unknown
from pigpen.envs.actions import MaskChecker, checked_action
from pigpen.envs.batch.engine import Deal
from pigpen.envs.config import Config, yes_or_no
from pigpen.envs.match import Match, Record
from pigpen.envs.render.modes import METADATA, render

Observation = dict[str, np.ndarray] | np.ndarray | str
Info = dict[str, Any]

_USUAL_INFO = {"illegal_action": False, "win_share": 0.0}


def agent_names(players: int) -> list[str]:
    return [f"player_{seat}" for seat in range(players)]


def seat_of(agent: object, players: int) -> int:
    names = agent_names(players)
    if not isinstance(agent, str) or agent not in names:
        raise InputError(unknown("agent", agent, names))
    return names.index(agent)


class PettingZooBase:
    """What the AEC and the parallel environment both offer.

    The agents are named `player_0` and up. Every info has `illegal_action`, and `win_share`, which
    is 0 until the game is over.

    Attributes:
        state_space: The space of `state()`.
    """

    def __init__(
        self, config: Config, mask_in: str = "observation", keep_seats: bool = False
    ) -> None:
        if config.varied:
            raise InputError(
                "a PettingZoo environment has one table, since its agents are fixed; for vary, use "
                "pigpen.make_batch or gymnasium.make_vec"
            )
        game = config.game
        self.config = config
        self.render_mode = config.render_mode
        self.mask_in = pick("mask_in", mask_in, ("observation", "info"))
        # Seats go out one by one only where they act at once.
        self.keep_seats = yes_or_no("keep_seats", keep_seats) and game.simultaneous
        name = game.id.replace("-", "_")  # Tutorials start file names with it, so it has no slash.
        self.metadata = METADATA | {"name": name, "is_parallelizable": game.simultaneous}
        self.possible_agents = agent_names(config.table.players)
        self.agents: list[str] = []
        self.observation_spaces = {agent: self._new_space() for agent in self.possible_agents}
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: config.encoder.action_space() for agent in self.possible_agents
        }
        self.state_space = game.overview_layout.space("all")
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._mask_checker = MaskChecker(game, config.strict)
        self._match: Match | None = None
        self._encoder = config.encoder
        # Observing a seat writes its row of real actions, which holds until the next move.
        self._real_actions = self._encoder.initial_real_actions(len(self._seats))
        self._observed_seats = 0  # the set of seats that have been observed since the last move

    @property
    def match(self) -> Match:
        """The game in progress."""
        return self._match or self._require_reset()

    @property
    def record(self) -> Record:
        """The game so far, which `pigpen.play.save_replay` can store."""
        return self.match.record

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """The space of that agent's observations."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """The space of that agent's actions."""
        return self.action_spaces[agent]

    def observe(self, agent: str) -> Observation:
        """What an agent observes now.

        Args:
            agent: Its name, such as `"player_0"`.

        Returns:
            A dict of `observation` and `action_mask`, or with `mask_in="info"` the observation
            alone. The mask is all 0 when it is not the agent's turn. With `encoding="text"` the
            observation is a string.

        Raises:
            InputError: If the agent is unknown, or before the first `reset`.
        """
        observation, mask = self._observe_seat(agent)
        if self.mask_in == "info":
            return observation
        return {"observation": observation, "action_mask": mask}

    def real_actions(self, agent: str) -> np.ndarray:
        """What each of an agent's actions means now.

        Args:
            agent: Its name, such as `"player_0"`.

        Returns:
            For each action, the action of the cards encoding that it stands for.

        Raises:
            InputError: If the agent is unknown, or before the first `reset`.
        """
        self._observe_seat(agent)
        real_actions: np.ndarray = self._real_actions[self._seats[agent]]
        return real_actions.copy()

    def own_action(self, agent: str, real_action: int) -> int | str:
        """What an agent gives to `step` now, to play an action of the cards encoding.

        Args:
            agent: Its name, such as `"player_0"`.
            real_action: The action in the cards encoding.

        Returns:
            That action's number in this environment's encoding, or in text its name.

        Raises:
            InputError: If the agent is unknown or the action outside the cards encoding, or before
                the first `reset`.
        """
        wanted = np.array([checked_action(self.config.game, real_action)])
        return int(self._encoder.own_actions(wanted, self.real_actions(agent)[None])[0])

    def state(self) -> np.ndarray:
        """The whole position, for a central critic.

        Returns:
            An int8 vector in real cards. It shows every hand, but not the order of the cards that
            are still to come.

        Raises:
            InputError: Before the first `reset`.
        """
        state: np.ndarray = self.config.game.overviews(self.match.states)[0]
        return state

    def view(self, agent: str) -> dict[str, Any]:
        """What an agent's seat sees, as JSON-ready data.

        Args:
            agent: Its name, such as `"player_0"`.

        Returns:
            A dict with `hand`, `over`, `truncated`, the last `events`, and the game's own keys.
            Buta no Shippo has `top`, `pile_size`, `tail_size`, `counts`, `mover`, `places` and
            `losers`. Pig has `losses`, the `seats` still in, `dealer`, `deal`, `tick`, `noticed`
            and `winners`.

        Raises:
            InputError: If the agent is unknown, or before the first `reset`.

        Example:
            >>> import pettingzoo, pigpen
            >>> env = pettingzoo.make("aec", "pigpen/buta-v1", players=3)
            >>> env.reset(seed=0)
            >>> view = env.unwrapped.view("player_0")
            >>> view["tail_size"], view["counts"]
            (52, [0, 0, 0])
        """
        return self.match.view(seat_of(agent, self.config.table.players))

    def render(self) -> str | np.ndarray | None:
        """Show the game with every hand open.

        Returns:
            Text for `render_mode="ansi"`, and an RGB array for `"rgb_array"`. With `"human"` the
            text is printed, and the result is `None`.
        """
        return render(self.config, self.match.states[0])

    def close(self) -> None:
        """There is nothing to release."""

    def _require_reset(self) -> Match:
        if self._match is None:
            raise InputError("call reset() before anything else")
        return self._match

    def _deal(self, seed: int | None, deal: Deal | None) -> None:
        if seed is None and self._match is not None:
            seed = self._match.next_seed()
        config = self.config
        self._match = Match(config.game, config.table, seed, deal, reward=config.reward_id)
        self.agents = list(self.possible_agents)
        self._observed_seats = 0
        if self.render_mode == "human":
            self.render()

    def _new_space(self) -> spaces.Space[Any]:
        observation = self.config.encoder.observation_space()
        if self.mask_in == "info":
            return observation
        mask = spaces.Box(0, 1, (self.config.encoder.n_actions,), np.int8)
        return spaces.Dict(observation=observation, action_mask=mask)

    def _observe_seat(self, agent: str) -> tuple[np.ndarray, np.ndarray]:
        """The agent's observation and mask. This also updates its real actions."""
        seat, encoder = self._seats.get(agent), self._encoder
        if seat is None:
            raise InputError(unknown("agent", agent, self.possible_agents))
        observation = np.empty(encoder.size, encoder.dtype)
        mask = np.empty(encoder.n_actions, np.int8)
        states = (self._match or self._require_reset()).states
        encoder.loops.observe_one(
            states, seat, encoder.scales, observation, mask, self._real_actions
        )
        self._observed_seats |= 1 << seat
        if self.keep_seats:
            mask[encoder.fallback] = 1
        return observation, mask

    def _new_infos(self) -> dict[str, Info]:
        return {agent: _USUAL_INFO.copy() for agent in self.agents}

    def _outcome(
        self, infos: dict[str, Info]
    ) -> tuple[dict[str, float], dict[str, bool], dict[str, bool]]:
        """The last step's rewards, terminations and truncations, for the agents that were in.

        When the game is over, their `infos` get their shares of the win.
        """
        match = self.match
        rewards, playing, truncated = match.rewards.tolist(), match.playing, match.truncated
        seats = {agent: self._seats[agent] for agent in self.agents}
        if self.keep_seats and playing:  # No agent leaves until all do.
            playing = list(seats.values())
        if match.over:
            shares = match.win_shares()
            for agent, seat in seats.items():
                infos[agent] = infos[agent] | {"win_share": shares[seat]}
        return (
            {agent: rewards[seat] for agent, seat in seats.items()},
            {agent: seat not in playing for agent, seat in seats.items()},
            {agent: truncated and seat in playing for agent, seat in seats.items()},
        )

    def _legal_move(self, agent: str, action: int) -> tuple[int, bool]:
        """The move that an action inside the space stands for, and whether that was masked.

        A masked action raises, or warns and is replaced.
        """
        _, mask = self._observe_seat(agent)
        real_actions = self._real_actions[self._seats[agent]]
        if mask[action]:
            return int(real_actions[action]), False
        name = self._encoder.action_name(action, real_actions)
        self._mask_checker.report_illegal_action(agent, action, mask, name)
        return int(self.config.game.fallback), True

    def _move_all(self, moves: list[int]) -> bool | None:
        """Play a step from a legal move of each agent, and return whether it was eventful.

        With `keep_seats`, the moves of the seats that are out are dropped.
        """
        acting = [moves[seat] for seat in self.match.acting] if self.keep_seats else moves
        return self.match.move(acting)
