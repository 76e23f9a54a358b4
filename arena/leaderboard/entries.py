"""A leaderboard's entries, each an agent's result on a suite, and the files that hold them."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field

from pigpen.agents.catalog import built_in_cpus
from pigpen.arena.results import FORMAT, Result
from pigpen.arena.stored_figures import Stored
from pigpen.arena.suites import Suite, get_suite
from pigpen.core.errors import InputError, brief, check_format
from pigpen.core.files import read_json, write_atomically
from pigpen.core.migrations.results import migrated_result
from pigpen.envs.registry import get_game
from pigpen.envs.spec import GameSpec
from pigpen.jobs.cache import digest

MAX_BYTES = 2**22
_LONGEST_NAME = 1000
_LONGEST_FILE_STEM = 40
# A comma starts a CPU's next option only if `name=` follows it, as in the loader.
_NEXT_OPTION = re.compile(r",\s*(?=\w+=)")


class _StoredAgent(Stored):
    agent: Annotated[str, Field(min_length=1, max_length=_LONGEST_NAME)]
    model_hash: Annotated[str, Field(pattern="^[0-9a-f]{8,64}$")] | None
    memory: str
    untrained: list[str]
    pigpen: str


@dataclass(frozen=True)
class Entry:
    """One agent's result on one suite, which has been checked.

    Attributes:
        suite: The suite.
        result: What `pigpen bench --suite --json` prints for the agent alone.
        cells: Its figures in Markdown, by the titles of their columns.
        is_built_in: Whether the leaderboard measured it as one of the built-in CPUs. The name does
            not say so, because somebody's own policy may be called `greedy` too.
    """

    suite: Suite
    result: Result
    cells: dict[str, str]
    is_built_in: bool

    @classmethod
    def of(cls, result: Result, is_built_in: bool = False) -> Self:
        """Raises `InputError` unless `result` is a whole result of one of today's suites."""
        suite = get_suite(result["suite"])
        game = get_game(suite.game)
        if result.get("env_id") != game.env_id:
            raise InputError(
                f"it was played on {brief(result.get('env_id'))}, and {suite.name} is played on "
                f"{game.env_id!r}; measure the agent again"
            )
        game.layout.memory(_StoredAgent.parse(result).memory)
        return cls(suite, result, suite.leaderboard_cells(result), is_built_in)

    @property
    def name(self) -> str:
        return str(self.result["agent"])

    @property
    def model_hash(self) -> str | None:
        model_hash: str | None = self.result["model_hash"]
        return model_hash

    @property
    def model(self) -> str | None:
        return model_key(self.name, self.model_hash, get_game(self.suite.game))

    def is_same_agent(self, other: "Entry") -> bool:
        """Models are known by their contents, and all other agents by their names and figures."""
        if self.model and other.model:
            return self.model == other.model
        return self.name == other.name and self.cells == other.cells


def model_key(name: str, model_hash: str | None, game: GameSpec) -> str | None:
    """What a model is known by. One that guides a CPU such as `search` is another agent there."""
    if model_hash is None:
        return None
    cpu_name, _, options = name.partition(":")
    cpu = built_in_cpus(game).get(cpu_name)
    if cpu is None or not cpu.agent_options:
        return model_hash
    settings = [
        option
        for option in _NEXT_OPTION.split(options)
        if option and option.partition("=")[0] not in cpu.agent_options
    ]
    return " ".join([model_hash, cpu_name, *sorted(settings)])


def read_entries(path: Path) -> list[Entry]:
    """The entry in a result's file, or both entries if the result compares two agents."""
    result = read_json(path, MAX_BYTES)
    if not (isinstance(result, dict) and result.get("kind") in ("suite", "exact")):
        raise InputError(
            f"{path} is not a suite's result; make one with "
            "'pigpen bench AGENT --suite NAME --json > FILE.json'"
        )
    check_format(str(path), result.get("format"), FORMAT)
    try:
        return [Entry.of(migrated_result(side)) for side in _each_side(result)]
    except InputError as error:
        raise InputError(f"{path} cannot go on a leaderboard: {error}") from None


def _each_side(result: Result) -> list[Result]:
    own: dict[str, Any] = {"suite": None} | result
    second = own.pop("compare", None)
    own.pop("difference", None)
    own.pop("difference_ci", None)
    if not isinstance(second, dict):
        return [own]
    shared = ("format", "kind", "pigpen", "game", "env_id", "suite")
    return [own, second | {key: own.get(key) for key in shared}]


class EntryFolder:
    """The entries of one suite, with a file for each. Pigpen never deletes one.

    A built-in CPU's file has just the CPU's name, and is replaced when the CPU is measured again.

    Attributes:
        path: The folder.
        entries: All that it holds, which may include several results of one agent.
    """

    def __init__(self, path: Path, suite: Suite) -> None:
        self.path = path
        self.entries: list[Entry] = []
        cpus = built_in_cpus(get_game(suite.game))
        for file in sorted(path.glob("[!.]*.json")):
            for entry in read_entries(file):
                if entry.suite.name != suite.name:
                    raise InputError(f"{file} is a result of {entry.suite.name}; move it elsewhere")
                is_built_in = entry.name == file.stem and entry.name in cpus
                self.entries.append(replace(entry, is_built_in=is_built_in))

    def listed(self) -> list[Entry]:
        """One entry for each agent. A built-in CPU's name goes first, and then a known model."""
        return _distinct(sorted(self.entries, key=lambda one: (not one.is_built_in, not one.model)))

    def add(self, entry: Entry) -> None:
        stem = entry.name if entry.is_built_in else _file_stem(entry)
        write_atomically(self.path / f"{stem}.json", json.dumps(entry.result) + "\n")
        self.entries.insert(0, entry)


def _file_stem(entry: Entry) -> str:
    """The end of the agent's name, and a digest that tells it from other agents of that name."""
    words = re.sub(r"[^A-Za-z0-9]+", "-", entry.name)[-_LONGEST_FILE_STEM:].strip("-")
    return f"{words or 'agent'}-{digest([entry.name, entry.model, entry.cells])[:8]}"


def _distinct(entries: Iterable[Entry]) -> list[Entry]:
    kept: list[Entry] = []
    for entry in entries:
        if not any(entry.is_same_agent(other) for other in kept):
            kept.append(entry)
    return kept
