"""Agents in a form that can travel to a worker with no shared disk."""

import os
import pickle
import sys
from dataclasses import dataclass, field
from functools import cached_property, reduce
from pathlib import Path
from types import ModuleType
from typing import Any, Self, cast

from pigpen.agents.agent import Agent
from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.custom import CustomAgent
from pigpen.agents.loader import load_agent
from pigpen.core.errors import AgentError, InputError, brief
from pigpen.core.files import PathLike, read_bytes
from pigpen.envs.spec import GameSpec
from pigpen.jobs.cache import digest

BUILT_IN, EXPORTED, CUSTOM = "built-in", "exported", "custom"
_MAX_SOURCE_BYTES = 2**26


@dataclass(frozen=True)
class Entrant:
    name: str
    game: GameSpec
    memory: str
    kind: str
    # An ONNX file, or the file of a custom agent's module.
    content: bytes = field(default=b"", repr=False)
    # Where that module was, if it is a single file outside any package and so can be carried.
    source_path: str | None = None
    # A whole built-in CPU, where it was made from a model that only this machine has.
    pickled: bytes = field(default=b"", repr=False, compare=False)

    @classmethod
    def of(cls, named: PathLike, game: GameSpec) -> Self:
        """Loads the agent once, so that a bad name is refused before any job is run."""
        agent, name = load_agent(named, game.name), os.fspath(named)
        content = getattr(agent, "content", b"")
        head, _, rest = name.partition(":")
        has_attribute = bool(rest) and "=" not in rest  # `search:simulations=9` has options
        if isinstance(named, str) and head.lower() in built_in_cpus(game) and not has_attribute:
            if model := getattr(agent, "model", None):
                whole = pickle.dumps(agent)
                return cls(agent.name, game, agent.memory, BUILT_IN, model.content, pickled=whole)
            return cls(agent.name, game, agent.memory, BUILT_IN, content)
        if content:
            return cls(name, game, agent.memory, EXPORTED, content)
        module = sys.modules[head]
        path = getattr(module, "__file__", None) or ""
        if not path.endswith(".py"):
            return cls(name, game, agent.memory, CUSTOM)
        source = read_bytes(path, _MAX_SOURCE_BYTES)
        stands_alone = not module.__package__ and head != "__main__"
        return cls(name, game, agent.memory, CUSTOM, source, path if stands_alone else None)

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
            policy = self._run_source(self.source_path)
            if isinstance(policy, Agent):
                return policy
            return CustomAgent(self.name, self.game, policy, seed=0)
        try:
            return load_agent(self.name, self.game.name)
        except InputError as error:
            raise AgentError(self.name, f"could not be loaded by a worker: {error}") from error

    def _run_source(self, path: str) -> Any:
        module_name, _, attribute = self.name.partition(":")
        module = ModuleType(module_name)
        module.__file__, module.__package__ = path, ""
        sys.modules[module_name] = module
        if (folder := str(Path(path).parent)) not in sys.path:  # for the modules beside it
            sys.path.append(folder)
        try:
            exec(compile(self.content, path, "exec"), vars(module))
            return reduce(getattr, attribute.split("."), module)
        except (Exception, SystemExit) as error:
            del sys.modules[module_name]
            raise AgentError(self.name, f"raised {brief(error)} on being loaded") from error
