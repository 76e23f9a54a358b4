"""Writing a policy as one ONNX file, which is checked before it is saved."""

import copy
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from pigpen.agents import metadata
from pigpen.agents.exported import ExportedAgent
from pigpen.agents.loader import load_agent
from pigpen.core.errors import InputError, brief
from pigpen.core.files import PathLike, write_atomically
from pigpen.envs.batch.all_seats import Batch
from pigpen.envs.config import Config, yes_or_no
from pigpen.envs.registry import get_game
from pigpen.games.options import Rules
from pigpen.train.adapters import adapt
from pigpen.train.networks import build_network, masked
from pigpen.train.run_folder import RunFolder, library_versions

OPSET = 18
TEST_VECTORS = 4
# How far an action's probability may differ between the file and the policy.
TOLERANCE = 1e-3


def export(
    model: Any,
    path: PathLike,
    game: str,
    memory: str = "seen",
    sample: bool = False,
    **rules: Any,
) -> None:
    """Export a Stable-Baselines3 model, or a torch module from observations to logits or Q-values.

    A module gets float32 observations, and may return `(logits, value)`. With `sample` the CPU
    draws from the logits; otherwise it takes the best. `rules` name the table it was trained on,
    which is found by itself where a model still has its environment.
    """
    tables = [get_game(game).rules.parse(rules)] if rules else _tables_of(model, game)
    config = Config.parse(game, {"memory": memory})
    write_atomically(path, _convert(model, config, tables, sample=yes_or_no("sample", sample)))


def export_run(run: RunFolder, path: PathLike, sample: bool | None = None) -> None:
    """Export the newest checkpoint of a run."""
    recipe = run.recipe()
    config, (weights, steps) = recipe.config(), run.weights()
    with torch.random.fork_rng(devices=[]):
        network = build_network(config.game, config.memory, recipe.network)
    network.load_state_dict(weights)
    content = _convert(
        network,
        config,
        list(dict.fromkeys(recipe.tables())),
        sample=recipe.sample if sample is None else sample,
        reward=config.reward,
        training={"steps": steps, "seed": recipe.seed, "versions": library_versions()},
    )
    write_atomically(path, content)


class _Cpu(nn.Module):
    """Wraps a policy in the inputs and outputs that every exported CPU has."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, ...]:
        answer = self.module(observation.float())
        logits, *values = answer if isinstance(answer, tuple) else (answer,)
        return masked(logits.float(), action_mask.float()), *(v.float().flatten() for v in values)


def _convert(model: Any, config: Config, tables: Sequence[Rules], **facts: Any) -> bytes:
    game, (module, reference) = config.game, adapt(model)
    observations, masks = _real_states(config, tables)
    try:
        logits = reference(observations)
    except Exception as error:
        raise InputError(
            f"the model cannot take {game.title} observations of {observations.shape[1]} numbers "
            f"(memory={config.memory!r}): {brief(error)}"
        ) from error
    if logits.shape != masks.shape or not logits.isfinite().all():
        raise InputError(
            f"the model must return {masks.shape[1]} finite logits for each observation, "
            f"but gave shape {tuple(logits.shape)} for {len(masks)} observations"
        )
    cpu = _Cpu(copy.deepcopy(module)).cpu().eval()
    inputs = torch.as_tensor(observations), torch.as_tensor(masks)
    with torch.no_grad():
        outputs = cpu(*inputs)
    shown = np.linspace(len(masks) - 1, 0, TEST_VECTORS, dtype=int, endpoint=False)
    description = metadata.Metadata(
        format=metadata.FORMAT,
        env_id=game.env_id,
        memory=config.memory,
        tables=[table.options() for table in tables],
        observation=game.layout.describe(config.memory),
        actions=list(game.actions),
        test_vectors=[
            metadata.TestVector(
                observation=observations[row].tolist(),
                action_mask=masks[row].tolist(),
                logits=outputs[0][row].tolist(),
            )
            for row in shown
        ],
        **facts,
    )
    file = _to_onnx(cpu, inputs, ["logits", "value"][: len(outputs)])
    onnx.helper.set_model_props(file, {metadata.KEY: description.model_dump_json()})
    content: bytes = file.SerializeToString()
    _check(content, observations, masks, masked(logits, inputs[1]))
    return content


def _to_onnx(cpu: nn.Module, inputs: tuple[Tensor, Tensor], outputs: list[str]) -> onnx.ModelProto:
    batch = {0: torch.export.Dim("batch")}
    try:
        with _quiet():
            program = torch.onnx.export(
                cpu,
                inputs,
                input_names=["observation", "action_mask"],
                output_names=outputs,
                dynamic_shapes=(batch, batch),
                opset_version=OPSET,
                verbose=False,
            )
    except Exception as error:
        raise InputError(
            f"torch cannot export this model: {brief(error.__cause__ or error)}"
        ) from error
    assert program is not None
    file: onnx.ModelProto = program.model_proto
    # The exporter records local source paths in the metadata, which must not be published.
    graph = file.graph
    for part in (
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        del part.metadata_props[:]
    return file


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


def _real_states(config: Config, tables: Sequence[Rules]) -> tuple[np.ndarray, np.ndarray]:
    """Positions from random play at a few of the tables, from the first turn on."""
    player, steps = load_agent("random", config.game.name), []
    for table in list(tables[:: len(tables) // 4 + 1]) or [config.table]:
        batch = Batch(Config(config.game, table, config.memory, config.reward), num_envs=2)
        steps.append(batch.reset(seed=0))
        for _ in range(150):
            steps.append(batch.step(player.act(steps[-1].observations, steps[-1].masks)))
    observations, masks = zip(*((step.observations, step.masks) for step in steps), strict=True)
    return np.concatenate(observations), np.concatenate(masks)


def _tables_of(model: Any, game: str) -> list[Rules]:
    with suppress(AttributeError):
        configs = model.get_env().get_attr("config", [0])
        return [config.table for config in configs if config.game is get_game(game)]
    return []


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence the exporter's warnings, which concern torch's internals and not the model."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
