"""Agents in a form that can travel to a worker with no shared disk."""

import os
import pickle
import sys
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, Self, cast

import cloudpickle

from pigpen.agents.agent import Agent
from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.cpu import Cpu
from pigpen.agents.loader import load_agent
from pigpen.agents.tables import model_of
from pigpen.core.errors import AgentError, InputError, brief
from pigpen.core.files import read_bytes
from pigpen.envs.spec import GameSpec
from pigpen.jobs.cache import digest

BUILT_IN, EXPORTED, CUSTOM = "built-in", "exported", "custom"
_MAX_SOURCE_BYTES = 2**26


@dataclass(frozen=True)
class Entrant:
    """A model always travels as ONNX, so a worker never opens a Stable-Baselines3 `.zip`."""

    name: str
    # The name or path that loaded it. Results call it so, unless it was given another name.
    source: str
    game: GameSpec
    memory: str
    kind: str
    # An ONNX file, the file of a custom agent's module, or a pickled agent.
    content: bytes = field(default=b"", repr=False)
    # Whether `content` is the model that guides a built-in CPU such as `search`.
    is_guided: bool = False
    is_pickled: bool = False
    # Where the module was, if it is a single file outside any package and so can be carried.
    module_path: str | None = None

    @classmethod
    def of(cls, given: Any, agent: Agent) -> Self:
        """`agent` is what `load_agent` made of `given`."""
        given = agent.name if isinstance(given, Cpu) else given
        name = os.fspath(given) if isinstance(given, str | os.PathLike) else agent.name
        game, (head, _, rest) = agent.game, name.partition(":")
        has_attribute = bool(rest) and "=" not in rest  # `search:simulations=9` has options.
        if isinstance(given, str) and head.lower() in built_in_cpus(game) and not has_attribute:
            model, name = model_of(agent), agent.name
            content = getattr(model, "content", b"")
            return cls(name, name, game, agent.memory, BUILT_IN, content, model is not agent)
        entrant = cls(name, name, game, agent.memory, CUSTOM, getattr(agent, "content", b""))
        if entrant.content:
            return replace(entrant, kind=EXPORTED)
        if not isinstance(given, str) or head == "__main__":
            return replace(entrant, content=_pickled(agent), is_pickled=True)
        module = sys.modules[head]
        path = getattr(module, "__file__", None) or ""
        if not path.endswith(".py"):
            return entrant
        source = read_bytes(path, _MAX_SOURCE_BYTES)
        return replace(entrant, content=source, module_path=None if module.__package__ else path)

    @cached_property
    def identity(self) -> str:
        """For a job's key: it changes when the agent's file does."""
        return f"{self.name} {self.source} {digest(self.content)}"

    def load(self) -> Agent:
        """A fresh agent, so that no job depends on those that its process ran before."""
        try:
            if self.is_pickled:
                agent = cast(Agent, pickle.loads(self.content))
            else:
                with TemporaryDirectory(prefix="pigpen-") as folder:
                    agent = load_agent(self.install(Path(folder, "cpu.onnx")), self.game.id)
        except AgentError as error:
            raise AgentError(self.name, error.problem) from error
        except InputError as error:
            raise AgentError(self.name, f"could not be loaded by a worker: {error}") from error
        agent.name = model_of(agent).name = self.name  # A failure is reported under this name.
        return agent

    def install(self, spare_file: Path) -> str:
        """Make what was carried loadable on this machine, and return the name that loads it."""
        if self.module_path:
            self._import_module(self.module_path)
        if self.kind != EXPORTED and not self.is_guided:
            return self.source
        spare_file.write_bytes(self.content)
        if self.kind == EXPORTED:
            return str(spare_file)
        # The last mention of an option counts.
        return f"{self.source}{',' if ':' in self.source else ':'}model={spare_file}"

    def _import_module(self, path: str) -> None:
        """Run the carried file as its module, in place of any earlier import of it."""
        module_name = self.source.partition(":")[0]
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
