"""The agents that the page may name. A name is only ever looked up here, and never loaded."""

import copy
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pigpen.agents.agent import Agent
from pigpen.agents.library import saved_agents
from pigpen.agents.loader import built_in_cpus, load_agent, load_file
from pigpen.envs.game import Game
from pigpen.errors import InputError, unknown
from pigpen.games.table import Table
from pigpen.play.sitting import default_opponent

log = logging.getLogger(__name__)


class Roster:
    """The built-in CPUs, those `given` on the command line, and those in the agent folder."""

    def __init__(self, given: Sequence[Agent]) -> None:
        self._given = list(given)
        self._built_in: dict[Game, dict[str, Agent]] = {}
        self._saved: dict[tuple[Path, int], Agent | None] = {}

    def given(self, game: Game) -> list[Agent]:
        return [agent for agent in self._given if agent.game is game]

    def defaults(self, game: Game, table: Table, first_seat: int) -> list[str | None]:
        """Who sits where unless the page chooses. The seats before `first_seat` are people's."""
        names = [agent.name for agent in self.given(game)] or [default_opponent(game, table)]
        cpus = [names[turn % len(names)] for turn in range(table.players - first_seat)]
        return [*[None] * first_seat, *cpus]

    def listing(self, game: Game, table: Table) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "untrained": hasattr(agent, "trained_for") and not agent.trained_for(table),
                # One that remembers would have to be shown every turn, and each only once.
                "can_coach": not agent.stateful,
            }
            for name, agent in self._agents(game).items()
        ]

    def agent(self, game: Game, name: str) -> Agent:
        agents = self._agents(game)
        if name not in agents:
            raise InputError(unknown("agent", name, agents))
        agent = agents[name]
        if agent.stateful:
            try:
                return copy.deepcopy(agent)  # Two games must not share one memory.
            except Exception:  # A user's object can fail in any way.
                log.warning("%r cannot be copied, so play it in one tab at a time", name)
        return agent

    def _agents(self, game: Game) -> dict[str, Agent]:
        if game not in self._built_in:
            names = built_in_cpus(game)
            self._built_in[game] = {name: load_agent(name, game.name) for name in names}
        agents = self._built_in[game] | {agent.name: agent for agent in self.given(game)}
        for agent in self._read_folder():
            if agent.game is game:
                agents.setdefault(agent.name, agent)
        return agents

    def _read_folder(self) -> list[Agent]:
        """The folder as it is now, so that an agent can be added while the table is open."""
        known, self._saved = self._saved, {}
        for name, path in saved_agents().items():
            version = path, path.stat().st_mtime_ns
            self._saved[version] = known[version] if version in known else _load(name, path)
        return [agent for agent in self._saved.values() if agent]


def _load(name: str, path: Path) -> Agent | None:
    try:
        return load_file(path, name)
    except InputError as error:
        log.warning("A saved agent is left out: %r", str(error))
        return None
