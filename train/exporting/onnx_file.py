"""Writing a policy as one ONNX file, which is checked before it is saved."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import onnx_ir
import torch
from torch import Tensor, nn

from pigpen.agents import metadata
from pigpen.agents.exported import ExportedAgent
from pigpen.core.errors import InputError, brief
from pigpen.core.files import PathLike, write_atomically
from pigpen.envs.config import Config, yes_or_no
from pigpen.games.options import Rules
from pigpen.train.exporting import converters
from pigpen.train.exporting.cpu_module import Prepared, prepare, prepare_model
from pigpen.train.exporting.trained import Trained, trained

TEST_VECTORS = 4
# How far an action's probability may differ between the file and the policy.
TOLERANCE = 1e-3


def export(
    model: Any,
    path: PathLike,
    game: str | None = None,
    memory: str | None = None,
    sample: bool = False,
    *,
    encoding: str | None = None,
    env: Any = None,
    replace_masked: bool | None = None,
    **rules: Any,
) -> None:
    """Export a Stable-Baselines3 model, its `.zip`, or a torch module that gives logits.

    The game, table, memory, encoding and normalisation are read from `env`, which defaults to the
    model's own. Without one, the model's size tells the memory and encoding, and `rules` name the
    table. A module gets float32 observations, and may return Q-values or `(logits, value)`.

    With `sample` the CPU draws from the logits; otherwise it takes the best. With `replace_masked`
    it makes the fallback move where the model chooses a masked action, as an environment does.
    """
    source = trained(model)
    if env is not None:
        if not hasattr(env, "reset"):
            raise InputError(f"env must be the environment of the training, not {brief(env)}")
        source = source._replace(env=env)
    if replace_masked is not None:
        replace_masked = yes_or_no("replace_masked", replace_masked)
    given = {"memory": memory, "encoding": encoding}
    options = {name: value for name, value in given.items() if value is not None}
    prepared = prepare_model(
        source, game, options, rules, yes_or_no("sample", sample), replace_masked
    )
    write_atomically(path, onnx_file(prepared))


def convert(
    network: nn.Module, config: Config, tables: Sequence[Rules], sample: bool, **facts: Any
) -> bytes:
    """`config.encoding` is the one that the network takes."""
    return onnx_file(prepare(Trained(network), config, tables, sample), **facts)


def onnx_file(prepared: Prepared, **facts: Any) -> bytes:
    description = describe(prepared, **facts).model_dump_json()
    inputs = dict(zip(("observation", "action_mask"), prepared.inputs(), strict=True))

    def checked(converter: Any) -> bytes:
        try:
            model = converter(prepared.cpu, inputs, list(prepared.outputs()))
        except Exception as error:
            cause = brief(error.__cause__ or error)
            raise InputError(f"torch cannot export this model: {cause}") from error
        model.metadata_props[metadata.KEY] = description
        content: bytes = onnx_ir.to_proto(model).SerializeToString()
        _check(content, prepared.observations, prepared.masks, prepared.wanted)
        return content

    with suppress(InputError):
        return checked(converters.traced)
    return checked(converters.symbolic)


def describe(prepared: Prepared, **facts: Any) -> metadata.Metadata:
    cpu, config, tables, observations, masks, _ = prepared
    game, logits = config.game, prepared.outputs()["logits"]
    shown = np.linspace(len(masks) - 1, 0, TEST_VECTORS, dtype=int, endpoint=False)
    return metadata.Metadata(
        format=metadata.FORMAT,
        env_id=game.env_id,
        memory=config.memory,
        sample=cpu.sample,
        tables=[table.options() for table in tables],
        observation=game.layout.describe(config.memory),
        actions=list(game.actions),
        test_vectors=[
            metadata.TestVector(
                observation=observations[row].tolist(),
                action_mask=masks[row].tolist(),
                logits=logits[row].tolist(),
            )
            for row in shown
        ],
        **facts,
    )


def _check(content: bytes, observations: np.ndarray, masks: np.ndarray, wanted: Tensor) -> None:
    """Compare the file with the policy, on the whole batch and on single rows."""
    try:
        agent = ExportedAgent("it", content)
        for rows in (slice(None), slice(1), slice(-1, None)):
            (logits,) = agent.run(["logits"], observations[rows], masks[rows])
            gap = (torch.as_tensor(logits).softmax(1) - wanted[rows].softmax(1)).abs().max()
            if not gap <= TOLERANCE:
                raise InputError(f"a probability is off by {gap:.3g}")
    except InputError as error:
        raise InputError(
            f"the exported file does not play as the model does, so it was not saved ({error}); "
            "is the model random, or does it mix the rows of a batch?"
        ) from None
