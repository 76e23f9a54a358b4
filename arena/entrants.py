"""Agents in a form that can travel to a worker with no shared disk."""

import os
import pickle
import re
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
from pigpen.core.errors import AgentError, InputError, describe_error
from pigpen.core.files import read_bytes
from pigpen.envs.spec import GameSpec
from pigpen.jobs.cache import digest

BUILT_IN, EXPORTED, CUSTOM = "built-in", "exported", "custom"
_MAX_SOURCE_BYTES = 2**26


@dataclass(frozen=True)
class Entrant:
    """An agent with all that a worker needs to load it.

    A model always travels as ONNX, so a worker never opens a Stable-Baselines3 `.zip`.

    Attributes:
        name: What results call it.
        source: The name or path from which it was loaded.
        game: Its game.
        memory: Its memory level.
        kind: `BUILT_IN`, `EXPORTED` or `CUSTOM`.
        model_hash: That of the agent as it was given.
        content: An ONNX file, the file of a custom agent's module, or a pickled agent.
        guide: The model behind a built-in CPU such as `search`. `content` is then the model's.
        is_pickled: Whether `content` is a pickled agent.
        module_path: Where its module was, if that is a single file outside any package. Only such
            a module can be carried.
    """

    name: str
    source: str
    game: GameSpec
    memory: str
    kind: str
    model_hash: str | None = None
    content: bytes = field(default=b"", repr=False)
    guide: "Entrant | None" = None
    is_pickled: bool = False
    module_path: str | None = None

    @classmethod
    def of(cls, given: Any, agent: Agent) -> Self:
        """`agent` is what `load_agent` made of `given`."""
        if isinstance(given, Cpu):
            given = agent.name
        is_built_in = _names_a_built_in_cpu(given, agent.game)
        is_path = isinstance(given, str | os.PathLike) and not is_built_in
        name = os.fspath(given) if is_path else agent.name
        entrant = cls(name, name, agent.game, agent.memory, CUSTOM, agent.model_hash)

        if is_built_in and (model := model_of(agent)) is not agent:
            guide = cls.of(model.name, model)
            if guide.is_pickled:
                return replace(entrant, content=_pickled(agent), is_pickled=True)
            kind = CUSTOM if guide.kind == CUSTOM else BUILT_IN
            return replace(entrant, kind=kind, content=guide.content, guide=guide)
        if is_built_in:
            return replace(entrant, kind=BUILT_IN, content=getattr(agent, "content", b""))
        if content := getattr(agent, "content", b""):
            return replace(entrant, kind=EXPORTED, content=content)
        module_name = name.partition(":")[0]
        if not isinstance(given, str) or module_name == "__main__":
            return replace(entrant, content=_pickled(agent), is_pickled=True)
        module = sys.modules[module_name]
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
        if self.guide:
            installed = self.guide.install(spare_file)
            as_named = re.compile(rf"((?i:model)\s*=){re.escape(self.guide.source)}(?=,|$)")
            return as_named.sub(lambda found: found[1] + installed, self.source)
        if self.module_path:
            self._import_module(self.module_path)
        if self.kind != EXPORTED:
            return self.source
        spare_file.write_bytes(self.content)
        return str(spare_file)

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
            raise AgentError(
                self.name, f"raised {describe_error(error)} on being loaded"
            ) from error


def _names_a_built_in_cpu(given: Any, game: GameSpec) -> bool:
    """True for `search:simulations=9`, but not for `random:choice`, a module's attribute."""
    if not isinstance(given, str):
        return False
    name, _, options = given.partition(":")
    return name.lower() in built_in_cpus(game) and (not options or "=" in options)


def _pickled(agent: Agent) -> bytes:
    try:
        return cast(bytes, cloudpickle.dumps(agent))
    except Exception as error:  # An object's own pickling methods may raise anything.
        raise InputError(
            f"the agent {agent.name!r} cannot be sent to a worker: {describe_error(error)}; "
            "put it in a file, and name it as module:attribute"
        ) from error
