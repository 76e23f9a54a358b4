"""The agents that the page may name. A name is only ever looked up here, and never loaded."""

import copy
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import cycle, product
from pathlib import Path
from typing import Any, NamedTuple

from pigpen.agents.agent import Agent
from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.custom import CustomAgent
from pigpen.agents.library import saved_agents
from pigpen.agents.loader import load_agent, load_file
from pigpen.agents.tables import model_of
from pigpen.core.errors import InputError, unknown
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules
from pigpen.play.levels import DEFAULT_LEVEL, Level, at_level, cpu_name, levels_of, name_at_level
from pigpen.play.live_game import default_opponent, warns_of
from pigpen.play.opening import opening_table
from pigpen.play.web.parts import browser_part

log = logging.getLogger(__name__)


class _FileVersion(NamedTuple):
    path: Path
    modified: int


class Roster:
    """The built-in CPUs, those `given` on the command line, and those in the agent folder.

    Each of them can also be named at any level of its game. `given_levels` has the level that the
    command line has named, under the name of its game.
    """

    def __init__(self, given: Sequence[Agent], given_levels: Mapping[str, Level]) -> None:
        self._given, self._given_levels = list(given), given_levels
        self._built_in: dict[tuple[GameSpec, str], Agent] = {}
        self._uncopied: dict[tuple[GameSpec, str], Agent] = {}
        self._saved: dict[_FileVersion, Agent | None] = {}

    def usual_table(self, game: GameSpec) -> Rules:
        """The table for a game that the command line has not opened."""
        usual = browser_part(game).OPENING
        try:
            return opening_table(game, self._given, {}, usual)
        except InputError:  # The models disagree, and the page has its own way to choose.
            return game.rules.parse(usual)

    def defaults(self, game: GameSpec, table: Rules, first_seat: int) -> list[str | None]:
        """Who sits where unless the page chooses. The seats before `first_seat` are people's."""
        listed = self._agents(game, table)
        names = [name for name in self._given_names(game) if name in listed]
        if level := self._given_levels.get(game.name):
            names = [name_at_level(name, level) for name in names or [level["cpu"]]]
        in_turn = cycle(names or [_usual_cpu(game, table)])
        return [None if seat < first_seat else next(in_turn) for seat in range(table.players)]

    def listing(self, game: GameSpec, table: Rules) -> list[dict[str, Any]]:
        """What the page's pickers say of each agent that can sit at `table`."""
        about = {name: cpu.about for name, cpu in built_in_cpus(game).items()}
        return [
            {
                "name": name,
                "about": about.get(name),
                "untrained": warns_of(agent, table),
                # An agent with a state must see every turn once, and a coach is asked at will.
                "can_coach": not agent.stateful,
                "levels": self._names_by_level(game, name),
            }
            for name, agent in self._agents(game, table).items()
        ]

    def agent(self, game: GameSpec, table: Rules, name: str) -> Agent:
        """The agent called `name`. The folder is slow to read, so it is looked at last."""
        for with_folder in False, True:
            agents = self._agents(game, table, with_folder)
            if name in agents:
                return agents[name]
            for agent, level in product(agents.values(), levels_of(game).values()):
                if name_at_level(agent.name, level) == name:
                    return at_level(agent, level)
        raise InputError(unknown("agent", name, agents))

    def for_one_game(self, game: GameSpec, table: Rules, name: str) -> Agent:
        """An agent with a state of its own, so that two tabs need not rebuild it at every step."""
        agent = self.agent(game, table, name)
        if agent.stateful and isinstance(model_of(agent), CustomAgent):
            with suppress(Exception):  # A user's object can refuse to be copied in any way.
                return copy.deepcopy(agent)
            # The games then take turns at it, so at any one level they must all get the same.
            return self._uncopied.setdefault((game, name), agent)
        return agent.separate()

    def _given_names(self, game: GameSpec) -> list[str]:
        return [agent.name for agent in self._given if agent.game.name == game.name]

    def _names_by_level(self, game: GameSpec, name: str) -> dict[str, str]:
        """The agent's name at each level, or nothing if a level's own CPU would take its seat."""
        is_users_own = name not in built_in_cpus(game)
        came_with_a_level = game.name in self._given_levels and name in self._given_names(game)
        if not (is_users_own or came_with_a_level):
            return {}
        return {key: name_at_level(name, level) for key, level in levels_of(game).items()}

    def _agents(self, game: GameSpec, table: Rules, with_folder: bool = True) -> dict[str, Agent]:
        """Those that can sit at `table`. A saved agent never hides a built-in one."""
        built_in, fitting = built_in_cpus(game), built_in_cpus(game, table)
        for name in fitting:
            if (game, name) not in self._built_in:
                self._built_in[game, name] = load_agent(name, game.name)
        agents = {name: self._built_in[game, name] for name in fitting}
        saved = self._read_folder() if with_folder else []
        for agent in saved + self._given:
            if agent.game.name == game.name and agent.name not in built_in:
                agents[agent.name] = agent
        return agents

    def _read_folder(self) -> list[Agent]:
        """The folder as it is now, so that an agent can be added while the server runs."""
        known, saved = self._saved, {}
        for name, path in saved_agents().items():
            version = _FileVersion(path, path.stat().st_mtime_ns)
            saved[version] = known[version] if version in known else _load(name, path)
        self._saved = saved  # Other threads read this too, so it is replaced whole.
        return [agent for agent in saved.values() if agent]


def _usual_cpu(game: GameSpec, table: Rules) -> str:
    level = levels_of(game).get(DEFAULT_LEVEL)
    return cpu_name(level) if level else default_opponent(game, table)


def _load(name: str, path: Path) -> Agent | None:
    try:
        return load_file(path, name)
    except InputError as error:
        log.warning("A saved agent is left out: %r", str(error))
        return None
