"""Converting a CPU to an ONNX file, which counts only if it plays as the model does."""

import numpy as np
import torch

from pigpen.agents import metadata
from pigpen.agents.exported import ExportedAgent
from pigpen.core.errors import InputError, describe_error
from pigpen.train.exporting import converters
from pigpen.train.exporting.cpu_module import CpuModule
from pigpen.train.exporting.sequences import Sequences

TEST_VECTORS = 4
# How far a probability, a value or a win chance may differ between the file and the model.
TOLERANCE = 1e-3
# The batch on which a converter sees the model run.
_EXAMPLE_ROWS = 5
_ADVICE = (
    "A model has to give the same answer each time, treat each row of a batch by itself, and take "
    "the size of a batch from x.shape[0]"
)

# The outputs of a CPU in all turns of some sequences, by name.
Outputs = dict[str, np.ndarray]


def checked_file(cpu: CpuModule, model: ExportedAgent, sequences: Sequences) -> bytes:
    """The file of the first converter that passes the check. `model` plays `cpu` through torch."""
    wanted = _play(model, [name for name in cpu.outputs if name != "next_state"], sequences)
    vectors = _test_vectors(sequences, wanted["logits"], model.stateful)
    description = model.metadata.model_copy(update={"test_vectors": vectors}).model_dump_json()
    # They are kept by their wording, so that one which repeats is told once.
    problems: dict[str, InputError] = {}
    for tool, converter in (
        ("the tracer", converters.traced),
        ("the tracer", converters.traced_following_len),
        ("torch.export", converters.symbolic),
    ):
        try:
            content = _convert(converter, cpu, sequences, description)
            _check(content, sequences, wanted)
        except InputError as error:
            problems[f"With {tool}, {error}."] = error
        else:
            return content
    message = f"torch cannot export this model. {' '.join(problems)} {_ADVICE}"
    raise InputError(message) from list(problems.values())[-1]


def _convert(
    converter: converters.Converter, cpu: CpuModule, sequences: Sequences, description: str
) -> bytes:
    rows = np.linspace(len(sequences.masks) - 1, 0, _EXAMPLE_ROWS, dtype=int)
    example = {
        "observation": torch.tensor(sequences.observations[rows]),
        "action_mask": torch.tensor(sequences.masks[rows]),
    }
    if cpu.state_size:
        example["state"] = torch.zeros(len(rows), cpu.state_size)
    try:
        file = converter(cpu, example, cpu.outputs)
    except Exception as error:
        raise InputError(f"it fails: {describe_error(_first_cause(error))}") from error
    file.metadata_props.add(key=metadata.KEY, value=description)
    content: bytes = file.SerializeToString()
    return content


def _first_cause(error: BaseException) -> BaseException:
    """Torch wraps the error that names the cause in others, which give only general advice."""
    while error.__cause__ is not None:
        error = error.__cause__
    return error


def _check(content: bytes, sequences: Sequences, wanted: Outputs) -> None:
    # A batch of one row is tried too, since a converter may have taken the size for a constant.
    one_turn = Sequences(sequences.observations[:1], sequences.masks[:1], np.array([1]))
    try:
        agent = ExportedAgent("it", content)
        for tried in sequences, one_turn:
            for name, found in _play(agent, list(wanted), tried).items():
                _compare(name, found, wanted[name][: len(found)])
    except InputError as error:
        if error.__cause__ is not None:  # It is onnxruntime's, and names the operation at fault.
            raise InputError(f"the file fails: {describe_error(error.__cause__)}") from error
        raise InputError(f"the file does not play as the model does ({error})") from error


def _play(agent: ExportedAgent, names: list[str], sequences: Sequences) -> Outputs:
    return dict(zip(names, agent.play_through(names, *sequences), strict=True))


def _compare(output: str, found: np.ndarray, wanted: np.ndarray) -> None:
    if output == "logits":
        gaps = torch.tensor(found).softmax(1) - torch.tensor(wanted).softmax(1)
        gap = float(gaps.abs().max())
        if np.isnan(gap) or gap > TOLERANCE:
            raise InputError(f"a probability is off by {gap:.3g}")
    elif not np.allclose(found, wanted, rtol=TOLERANCE, atol=TOLERANCE):
        raise InputError(f"a {'value' if output == 'value' else 'win chance'} is off")


def _test_vectors(
    sequences: Sequences, logits: np.ndarray, has_state: bool
) -> list[metadata.TestVector]:
    """With a state they are one seat's whole game, and otherwise a few evenly spaced turns."""
    if has_state:
        rows = np.arange(sequences.lengths[0])
    else:
        rows = np.linspace(len(logits) - 1, 0, TEST_VECTORS, dtype=int, endpoint=False)
    return [
        metadata.TestVector(
            observation=sequences.observations[row].tolist(),
            action_mask=sequences.masks[row].tolist(),
            logits=logits[row].tolist(),
        )
        for row in rows
    ]
