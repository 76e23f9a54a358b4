"""A model as an agent. `agents.loader` finds this module by its name."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import onnx_ir
import torch
from torch import nn

from pigpen.agents import metadata
from pigpen.agents.custom import is_from
from pigpen.agents.exported import ExportedAgent
from pigpen.agents.hashing import hash_of
from pigpen.core.errors import InputError, brief
from pigpen.envs.encodings import Encoding
from pigpen.envs.layout import RECENT
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules
from pigpen.train.exporting import converters, environment
from pigpen.train.exporting.cpu_module import CpuModule
from pigpen.train.exporting.models import Model, contents, snapshot, uncompiled
from pigpen.train.exporting.wrappers import Wrapping, unwrap

TEST_VECTORS = 4
# How far a probability or a value may differ between the file and the model.
TOLERANCE = 1e-3


class ModelAgent(ExportedAgent):
    """The CPU of a model, with the weights that it has now.

    It plays through torch, and is converted only if its file, `content`, is asked for.
    """

    def __init__(
        self,
        name: str,
        model: Model,
        game: GameSpec,
        encoder: Encoding,
        tables: Sequence[Rules],
        wrapping: Wrapping,
        seed: int | None = 0,
        **facts: Any,
    ) -> None:
        self._sequences = environment.sample_sequences(game, encoder, tables)
        seen, _ = encoder.translate(torch, torch.tensor(self._sequences.observations).float())
        scaling = wrapping.scaling(seen, encoder.n_actions)
        if not scaling:
            environment.refuse_lost_wrapper(model, wrapping, encoder)
        # A module may keep what it last computed, so it is hashed before it is run.
        manner = f"sample={model.sample}, replace_masked={model.replace_masked}"
        self.model_hash = hash_of([*contents(model.module), *contents(scaling), manner])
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
            **facts,
        )
        self._begin(name, description, cpu.outputs, cpu.state_size, seed)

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
        """From what `export` takes. Any `changes` but `None` replace fields of `Model`."""
        model = _read(uncompiled(given))
        model = replace(model, **{key: one for key, one in changes.items() if one is not None})
        wrapping = unwrap(model.env)
        spec, encoder = environment.encoding_for(model, wrapping, game, memory, encoding)
        if model.observation_space is not None and not wrapping.configs:
            # A model that is known by its spaces alone is taken for trained with the defaults.
            wrapping = wrapping._replace(skips_forced=encoder.memory != RECENT)
        tables = environment.tables_for(spec, wrapping, rules)
        return cls(name, model, spec, encoder, tables, wrapping, seed)

    @cached_property
    def content(self) -> bytes:  # type: ignore[override]
        names = [name for name in self._cpu.outputs if name != "next_state"]
        wanted = self.play_through(names, *self._sequences)
        with suppress(InputError):
            return self._checked_file(converters.traced, names, wanted)
        return self._checked_file(converters.symbolic, names, wanted)

    def _checked_file(
        self, converter: Callable[..., Any], names: list[str], wanted: list[np.ndarray]
    ) -> bytes:
        observations, masks, _ = self._sequences
        rows = np.linspace(len(masks) - 1, 0, TEST_VECTORS + 1, dtype=int)
        state = np.zeros((len(rows), self.state_size), np.float32)
        example = map(torch.tensor, (observations[rows], masks[rows], state))
        inputs = dict(zip(self._cpu.inputs, example, strict=False))
        try:
            file = converter(self._cpu, inputs, self._cpu.outputs)
        except Exception as error:
            cause = brief(error.__cause__ or error)
            raise InputError(f"torch cannot export this model: {cause}") from error
        vectors = {"test_vectors": self._test_vectors(wanted[0])}
        file.metadata_props[metadata.KEY] = self.metadata.model_copy(
            update=vectors
        ).model_dump_json()
        content: bytes = onnx_ir.to_proto(file).SerializeToString()
        try:
            agent = ExportedAgent("it", content)
            _compare(agent.play_through(names, *self._sequences), wanted)
            single = agent.play_through(names, observations[:1], masks[:1], np.array([1]))
            _compare(single, [part[:1] for part in wanted])
        except InputError as error:
            raise InputError(
                "the exported file does not play as the model does, so it was not saved "
                f"({error}); is the model random, or does it mix the rows of a batch?"
            ) from None
        return content

    def _test_vectors(self, logits: np.ndarray) -> list[metadata.TestVector]:
        """With a state they are one seat's sequence, and otherwise turns from here and there."""
        observations, masks, lengths = self._sequences
        spread = np.linspace(len(masks) - 1, 0, TEST_VECTORS, dtype=int, endpoint=False)
        return [
            metadata.TestVector(
                observation=observations[row].tolist(),
                action_mask=masks[row].tolist(),
                logits=logits[row].tolist(),
            )
            for row in (range(lengths[0]) if self.stateful else spread)
        ]

    @torch.no_grad()
    def _infer(self, names: list[str], inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        outputs = self._cpu(*map(torch.tensor, inputs.values()))
        return [outputs[self._cpu.outputs.index(name)].numpy() for name in names]

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state


def _read(given: Any) -> Model:
    if isinstance(given, nn.Module) and not is_from("stable_baselines3.common.policies", given):
        return Model(snapshot(given))
    from pigpen.train.exporting.sb3 import read_sb3  # Stable-Baselines3 is slow to import.

    return read_sb3(given)


def _compare(found: list[np.ndarray], wanted: list[np.ndarray]) -> None:
    """Each list holds the logits, and perhaps the values and the win chances."""
    probabilities = (torch.tensor(outputs[0]).softmax(1) for outputs in (found, wanted))
    if not (gap := torch.sub(*probabilities).abs().max()) <= TOLERANCE:
        raise InputError(f"a probability is off by {gap:.3g}")
    for ours, theirs in zip(found[1:], wanted[1:], strict=True):
        if not np.allclose(ours, theirs, rtol=TOLERANCE, atol=TOLERANCE):
            raise InputError(f"a {'value' if ours.ndim == 1 else 'win chance'} is off")
