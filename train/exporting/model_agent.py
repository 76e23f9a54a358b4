"""A live model as an agent."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self, SupportsIndex

import numpy as np
import torch
from torch import nn

from pigpen.agents import metadata
from pigpen.agents.exported import ExportedAgent
from pigpen.agents.hashing import hash_of, module_contents
from pigpen.agents.libraries import is_from
from pigpen.envs.encodings import Encoding
from pigpen.envs.layout import RECENT
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules
from pigpen.train.exporting import environment
from pigpen.train.exporting.checked_file import checked_file
from pigpen.train.exporting.cpu_module import CpuModule
from pigpen.train.exporting.models import Model, has_torchscript, snapshot, uncompiled
from pigpen.train.exporting.sequences import sample_sequences
from pigpen.train.exporting.wrappers import Wrapping, unwrap


class ModelAgent(ExportedAgent):
    """The CPU of a model, with the weights that it has now.

    It plays through torch, and is converted only if its file, `content`, is asked for. `notes` are
    further keys of the file's metadata.
    """

    thread_safe = False  # A user's module may keep what it last computed.

    def __init__(
        self,
        name: str,
        model: Model,
        game: GameSpec,
        encoder: Encoding,
        tables: Sequence[Rules],
        wrapping: Wrapping,
        seed: int | None = 0,
        **notes: Any,
    ) -> None:
        self._sequences = sample_sequences(game, encoder, tables)
        seen, _ = encoder.translate(torch, torch.tensor(self._sequences.observations).float())
        scaling = wrapping.scaling(seen, encoder.n_actions)
        if len(scaling) == 0:
            environment.refuse_lost_wrapper(model, wrapping, encoder)
        # A module may keep what it last computed, so it is hashed before it is run.
        manner = f"sample={model.sample}, replace_masked={model.replace_masked}"
        self.model_hash = hash_of(
            [*module_contents(model.module), *module_contents(scaling), manner]
        )
        self._cpu = cpu = CpuModule(model, game, encoder, scaling, wrapping.skips_forced, seen)
        description = metadata.Metadata(
            format=metadata.FORMAT_WITH_STATE if cpu.state_size else metadata.FORMAT_WITHOUT_STATE,
            env_id=game.env_id,
            memory=encoder.memory,
            sample=model.sample,
            tables=[table.options() for table in tables],
            observation=game.layout.describe(encoder.memory),
            actions=list(game.actions),
            test_vectors=[],
            encoding=encoder.name if cpu.state_size else None,
            **notes,
        )
        self._set_up(name, description, cpu.outputs, cpu.state_size, seed)

    @classmethod
    def of(
        cls,
        name: str,
        given: Any,
        game: str | None = None,
        seed: int | None = 0,
        *,
        memory: str | None = None,
        encoding: str | None = None,
        rules: Mapping[str, Any] = {},
        **changes: Any,
    ) -> Self:
        """From anything that `export` takes. `changes` set fields of `Model`, unless `None`."""
        changes = {field: value for field, value in changes.items() if value is not None}
        model = replace(_read(uncompiled(given)), **changes)
        wrapping = unwrap(model.env)
        spec, encoder = environment.encoding_for(model, wrapping, game, memory, encoding)
        if model.observation_space is not None and not wrapping.configs:
            # Only its spaces are known, so it is assumed to have had the default `skip_forced`.
            wrapping = wrapping._replace(skips_forced=encoder.memory != RECENT)
        tables = environment.tables_for(spec, wrapping, rules)
        return cls(name, model, spec, encoder, tables, wrapping, seed)

    @cached_property
    def content(self) -> bytes:  # type: ignore[override]
        return checked_file(self._cpu, self, self._sequences)

    @torch.no_grad()
    def _infer(self, names: list[str], inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        outputs = self._cpu(*map(torch.tensor, inputs.values()))
        return [outputs[self._cpu.outputs.index(name)].numpy() for name in names]

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """TorchScript cannot be pickled, so the copy of such a model plays its exported file."""
        if not has_torchscript(self._cpu):
            return super().__reduce_ex__(protocol)
        state = self.__dict__ | {"content": self.content}
        del state["_cpu"], state["_sequences"]
        return object.__new__, (ExportedAgent,), state

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Unlike an `ExportedAgent`, it has no session to open."""
        self.__dict__ = state


def _read(given: Any) -> Model:
    if isinstance(given, nn.Module) and not is_from("stable_baselines3.common.policies", given):
        return Model(snapshot(given))
    from pigpen.train.exporting.sb3 import read_sb3  # Stable-Baselines3 is slow to import.

    return read_sb3(given)
