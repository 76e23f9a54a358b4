"""Agents in a form that can travel to a worker with no shared disk."""

import os
import pickle
import sys
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Self, cast

import cloudpickle

from pigpen.agents.agent import Agent
from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.cpu import Cpu
from pigpen.agents.loader import load_agent
from pigpen.core.errors import AgentError, InputError, brief
from pigpen.core.files import read_bytes
from pigpen.envs.spec import GameSpec
from pigpen.jobs.cache import digest

BUILT_IN, EXPORTED, CUSTOM = "built-in", "exported", "custom"
_MAX_SOURCE_BYTES = 2**26


@dataclass(frozen=True)
class Entrant:
    name: str
    # The version that is played, which need not be the one that the agent was made for.
    game: GameSpec
    memory: str
    kind: str
    # An ONNX file, the file of a custom agent's module, or a pickled policy object.
    content: bytes = field(default=b"", repr=False)
    # Where that module was, if it is a single file outside any package and so can be carried.
    source_path: str | None = None
    # The whole agent, where a worker could not load it by its name.
    pickled: bytes = field(default=b"", repr=False, compare=False)

    @classmethod
    def of(cls, given: Any, game: GameSpec) -> Self:
        """Loads the agent once, so that a bad one is refused before any job is run."""
        agent = load_agent(given, game.id)
        given = agent.name if isinstance(given, Cpu) else given
        name = os.fspath(given) if isinstance(given, str | os.PathLike) else agent.name
        entrant = cls(name, game, agent.memory, CUSTOM, getattr(agent, "content", b""))
        head, _, rest = name.partition(":")
        has_attribute = bool(rest) and "=" not in rest  # `search:simulations=9` has options.
        if isinstance(given, str) and head.lower() in built_in_cpus(game) and not has_attribute:
            entrant = replace(entrant, name=agent.name, kind=BUILT_IN)
            if model := getattr(agent, "model", None):
                return replace(entrant, content=model.content, pickled=_pickled(agent))
            return entrant
        if entrant.content:
            return replace(entrant, kind=EXPORTED)
        if not isinstance(given, str) or head == "__main__":
            whole = _pickled(agent)
            return replace(entrant, content=whole, pickled=whole)
        module = sys.modules[head]
        path = getattr(module, "__file__", None) or ""
        if not path.endswith(".py"):
            return entrant
        source = read_bytes(path, _MAX_SOURCE_BYTES)
        return replace(entrant, content=source, source_path=None if module.__package__ else path)

    @cached_property
    def identity(self) -> str:
        """For a job's key: it changes when the agent's file does."""
        return f"{self.name} {digest(self.content)}"

    def load(self) -> Agent:
        """A fresh agent, so that no job depends on those that its process ran before."""
        if self.kind == EXPORTED:
            from pigpen.agents.exported import ExportedAgent  # onnxruntime is slow to import.

            return ExportedAgent(self.name, self.content)
        if self.pickled:
            return cast(Agent, pickle.loads(self.pickled))
        if self.source_path:
            self._import_source(self.source_path)
        try:
            return load_agent(self.name, self.game.id)
        except AgentError:
            raise
        except InputError as error:
            raise AgentError(self.name, f"could not be loaded by a worker: {error}") from error

    def _import_source(self, path: str) -> None:
        """Run the carried file as its module, in place of any earlier import of it."""
        module_name = self.name.partition(":")[0]
        module = sys.modules[module_name] = ModuleType(module_name)
        module.__file__, module.__package__ = path, ""
        if (folder := str(Path(path).parent)) not in sys.path:  # It may import files beside it.
            sys.path.append(folder)
        try:
            exec(compile(self.content, path, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[module_name]
            raise AgentError(self.name, f"raised {brief(error)} on being loaded") from error


def _pickled(agent: Agent) -> bytes:
    try:
        return cast(bytes, cloudpickle.dumps(agent))
    except Exception as error:  # An object's own pickling methods may raise anything.
        raise InputError(
            f"the agent {agent.name!r} cannot be sent to a worker: {brief(error)}; "
            "put it in a file, and name it as module:attribute"
        ) from error
