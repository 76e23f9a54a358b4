"""What the two PettingZoo environments share."""

from typing import Any

import numpy as np
from gymnasium import spaces

from pigpen.core.errors import InputError, unknown
from pigpen.envs.actions import MaskChecker
from pigpen.envs.batch.engine import Deal
from pigpen.envs.config import Config
from pigpen.envs.match import Match, Record
from pigpen.envs.render.modes import METADATA, render
from pigpen.envs.spec import GameSpec

Observation = dict[str, np.ndarray]


def agent_names(players: int) -> list[str]:
    return [f"player_{seat}" for seat in range(players)]


def seat_of(agent: object, players: int) -> int:
    names = agent_names(players)
    if agent not in names:
        raise InputError(unknown("agent", agent, names))
    return names.index(agent)


def overview(game: GameSpec, state: Any) -> np.ndarray:
    return game.overview_layout.encode(game.overview(state), "all")


class PettingZooBase:
    def __init__(self, config: Config) -> None:
        game = config.game
        self.config, self.render_mode = config, config.render_mode
        self.metadata = METADATA | {"name": game.env_id, "is_parallelizable": game.simultaneous}
        self.possible_agents = agent_names(config.table.players)
        self.agents: list[str] = []
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=game.layout.space(config.memory),
                action_mask=spaces.Box(0, 1, (len(game.actions),), np.int8),
            )
            for agent in self.possible_agents
        }
        self.action_spaces = {
            agent: spaces.Discrete(len(game.actions)) for agent in self.possible_agents
        }
        self.state_space = game.overview_layout.space("all")
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._mask_checker = MaskChecker(game, config.strict)
        self._match: Match | None = None

    @property
    def match(self) -> Match:
        if self._match is None:
            raise InputError("call reset() before anything else")
        return self._match

    @property
    def record(self) -> Record:
        return self.match.record

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> Observation:
        seat = self._seats.get(agent)
        if seat is None:
            raise InputError(unknown("agent", agent, self.possible_agents))
        observation, mask = self.match.observe(seat, self.config.memory)
        return {"observation": observation, "action_mask": mask}

    def state(self) -> np.ndarray:
        """The whole position, for a central critic. Chance that is still to come is left out."""
        return overview(self.config.game, self.match.states[0])

    def view(self, agent: str) -> dict[str, Any]:
        """What `agent` sees, as JSON-ready data."""
        return self.match.view(seat_of(agent, self.config.table.players))

    def render(self) -> str | np.ndarray | None:
        return render(self.config, self.match.states[0])

    def close(self) -> None:
        """There is nothing to release."""

    def _deal(self, seed: int | None, deal: Deal | None) -> None:
        if seed is None and self._match is not None:
            seed = self._match.next_seed()
        config = self.config
        self._match = Match(config.game, config.table, seed, deal, reward=config.reward_id)
        self.agents = list(self.possible_agents)
        if self.render_mode == "human":
            self.render()

    def _outcome(self) -> tuple[dict[str, float], dict[str, bool], dict[str, bool]]:
        """The last step's rewards, terminations and truncations, for the agents that were in."""
        rewards, playing = self.match.rewards.tolist(), self.match.playing
        truncated = self.match.truncated
        seats = {agent: self._seats[agent] for agent in self.agents}
        return (
            {agent: rewards[seat] for agent, seat in seats.items()},
            {agent: seat not in playing for agent, seat in seats.items()},
            {agent: truncated and seat in playing for agent, seat in seats.items()},
        )

    def _replace_illegal_action(self, agent: str, action: int) -> int:
        """Raise or warn about a masked action, and return its replacement."""
        self._mask_checker.report_illegal_action(agent, action, self.observe(agent)["action_mask"])
        return int(self.config.game.fallback)
