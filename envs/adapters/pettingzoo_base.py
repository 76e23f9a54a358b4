"""What the two PettingZoo environments share."""

from typing import Any

import numpy as np
from gymnasium import spaces

from pigpen.core.errors import InputError, pick, unknown
from pigpen.envs.actions import MaskChecker
from pigpen.envs.batch.engine import Deal
from pigpen.envs.config import Config, yes_or_no
from pigpen.envs.match import Match, Record
from pigpen.envs.render.modes import METADATA, render

Observation = dict[str, np.ndarray] | np.ndarray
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
    def __init__(
        self, config: Config, mask_in: str = "observation", keep_seats: bool = False
    ) -> None:
        if config.varied:
            raise InputError(
                "a PettingZoo environment has one table, since its agents are fixed; for vary, use "
                "pigpen.make_batch or gymnasium.make_vec"
            )
        game = config.game
        self.config, self.render_mode = config, config.render_mode
        self.mask_in = pick("mask_in", mask_in, ("observation", "info"))
        # Seats go out one by one only where they act at once.
        self.keep_seats = yes_or_no("keep_seats", keep_seats) and game.simultaneous
        name = game.id.replace("-", "_")  # Tutorials start file names with it, so it has no slash.
        self.metadata = METADATA | {"name": name, "is_parallelizable": game.simultaneous}
        self.possible_agents = agent_names(config.table.players)
        self.agents: list[str] = []
        self.observation_spaces = {agent: self._new_space() for agent in self.possible_agents}
        self.action_spaces = {name: config.encoder.action_space() for name in self.possible_agents}
        self.state_space = game.overview_layout.space("all")
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._mask_checker = MaskChecker(game, config.strict)
        self._match: Match | None = None
        self._encoder = config.encoder
        # What each seat's actions meant when it last looked, and the set of seats for which that
        # still holds.
        self._real, self._looked = self._encoder.blank_real_actions(len(self._seats)), 0

    @property
    def match(self) -> Match:
        return self._match or self._require_reset()

    @property
    def record(self) -> Record:
        return self.match.record

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> Observation:
        observation, mask = self._look(agent)
        if self.mask_in == "info":
            return observation
        return {"observation": observation, "action_mask": mask}

    def real_actions(self, agent: str) -> np.ndarray:
        """What each of the agent's actions means now, as an action of the cards encoding."""
        self._look(agent)
        return self._real[self._seats[agent]].copy()  # type: ignore[no-any-return]

    def state(self) -> np.ndarray:
        """The whole position, for a central critic. Chance that is still to come is left out."""
        state: np.ndarray = self.config.game.overviews(self.match.states)[0]
        return state

    def view(self, agent: str) -> dict[str, Any]:
        """What `agent` sees, as JSON-ready data."""
        return self.match.view(seat_of(agent, self.config.table.players))

    def render(self) -> str | np.ndarray | None:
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
        self.agents, self._looked = list(self.possible_agents), 0
        if self.render_mode == "human":
            self.render()

    def _new_space(self) -> spaces.Space[Any]:
        plain = self.config.encoder.observation_space()
        mask = spaces.Box(0, 1, (self.config.encoder.n_actions,), np.int8)
        return plain if self.mask_in == "info" else spaces.Dict(observation=plain, action_mask=mask)

    def _look(self, agent: str) -> tuple[np.ndarray, np.ndarray]:
        seat, encoder = self._seats.get(agent), self._encoder
        if seat is None:
            raise InputError(unknown("agent", agent, self.possible_agents))
        seen, mask = np.empty(encoder.size, encoder.dtype), np.empty(encoder.n_actions, np.int8)
        states = (self._match or self._require_reset()).states
        encoder.loops.look_one(states, seat, encoder.scales, seen, mask, self._real)
        self._looked |= 1 << seat
        if self.keep_seats:
            mask[encoder.fallback] = 1
        return seen, mask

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
        if self.keep_seats and playing:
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
        mask, real = self._look(agent)[1], self._real[self._seats[agent]]
        if mask[action]:
            return int(real[action]), False
        name = self._encoder.action_name(action, real)
        self._mask_checker.report_illegal_action(agent, action, mask, name)
        return int(self.config.game.fallback), True

    def _move_all(self, moves: list[int]) -> bool | None:
        """Play a step from a legal move of each agent. Those of seats that are out do nothing."""
        acting = [moves[seat] for seat in self.match.acting] if self.keep_seats else moves
        return self.match.move(acting)
