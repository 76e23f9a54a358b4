"""Exported CPUs: ONNX files, played without torch."""

import os
import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pigpen.agents.agent import Agent, certain
from pigpen.agents.metadata import KEY, read_metadata
from pigpen.core.errors import AgentError, InputError
from pigpen.games.options import Rules

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # onnxruntime reads it when it is imported.

import onnxruntime

MAX_BYTES = 256 * 2**20
# Small enough for the model's working arrays to stay in the processor's cache.
_ROWS_AT_ONCE = 1024
_LOG_FATAL_ONLY = 4
# How protobuf encodes the `location` in a tensor's `external_data`. Reading it properly would take
# the onnx package, which playing does not otherwise need.
_EXTERNAL_DATA = re.compile(rb"\x6a.{1,2}\x0a\x08location\x12", re.DOTALL)


class ExportedAgent(Agent):
    """`content` is the whole file, so the agent can be sent where there is no shared disk."""

    def __init__(self, name: str, content: bytes, seed: int | None = 0) -> None:
        self.content = content
        # onnxruntime would look for the weights in the current folder, and a copy would lack them.
        if _EXTERNAL_DATA.search(content):
            raise InputError(
                f"{name} keeps its weights in a second file (ONNX external data), but a CPU must "
                "be one file; join them with onnx.save(onnx.load(OLD), NEW)"
            )
        try:
            self._session = _open(content)
            text = self._session.get_modelmeta().custom_metadata_map.get(KEY)
        except Exception:  # onnxruntime's errors have no common base.
            raise InputError(f"{name} is damaged, or is not an ONNX file") from None
        if text is None:
            raise InputError(
                f"{name} is an ONNX file, but not a Pigpen CPU: it has no {KEY!r} metadata; "
                "make one with 'pigpen export' or pigpen.train.export"
            )
        try:
            self.metadata = read_metadata(text)
        except InputError as error:
            raise InputError(f"{name} cannot be played: {error}") from None
        super().__init__(name, self.metadata.game, self.metadata.memory, seed)
        self.has_values = any(output.name == "value" for output in self._session.get_outputs())
        self._check_test_vectors()

    def trained_tables(self) -> list[Rules]:
        return self.metadata.trained_tables()

    def trained_for(self, table: Rules) -> bool:
        return any(table.same_rules(known) for known in self.trained_tables())

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        (logits,) = self.run(["logits"], observations, masks)
        if not self.metadata.sample:
            return certain(logits.argmax(axis=1), masks != 0)
        return softmax_weights(logits, masks)

    def values(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        """The model's estimate of the reward still to come, as `(batch,)`."""
        if not self.has_values:
            raise AgentError(self.name, "has no value output")
        return self.run(["value"], *self.checked(observations, masks))[0]

    def run(
        self, names: list[str], observations: np.ndarray, masks: np.ndarray
    ) -> list[np.ndarray]:
        """The named outputs, `logits` and `value`, for inputs that are known to be sound."""
        outputs = [
            np.empty(masks.shape if n == "logits" else len(masks), np.float32) for n in names
        ]
        for start in range(0, len(masks), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            try:
                feed = {"observation": observations[rows], "action_mask": masks[rows]}
                for output, part in zip(outputs, self._session.run(names, feed), strict=True):
                    output[rows] = part.reshape(output[rows].shape)
            except Exception as error:
                cause = " ".join(str(error).split())[:200]
                raise AgentError(self.name, f"could not be run: {cause}") from error
        if any(np.isnan(output).any() for output in outputs):
            raise AgentError(self.name, "returned NaN")
        return outputs

    def _check_test_vectors(self) -> None:
        vectors = self.metadata.test_vectors
        if not vectors:
            return
        observations = np.array([vector.observation for vector in vectors], np.int8)
        masks = np.array([vector.action_mask for vector in vectors], np.int8)
        (logits,) = self.run(["logits"], observations, masks)
        if not np.allclose(logits, [vector.logits for vector in vectors], rtol=1e-3, atol=1e-3):
            raise InputError(f"{self.name} is damaged: it fails its own test vectors")

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_session": _open(state["content"])}


def softmax_weights(logits: np.ndarray, masks: np.ndarray) -> np.ndarray:
    # The floor keeps exp away from denormal numbers, which are very slow.
    gaps = np.maximum(logits - logits.max(axis=1, keepdims=True), -60)
    weights: np.ndarray = np.exp(gaps) * (masks != 0)
    return weights


def _open(content: bytes) -> Any:
    options = onnxruntime.SessionOptions()
    # Work is shared out by process, and a thread pool would only compete with that.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _LOG_FATAL_ONLY
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
