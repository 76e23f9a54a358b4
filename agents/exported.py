"""Exported CPUs: ONNX files, played without torch."""

import os
from collections.abc import Container
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pigpen.agents.agent import Agent, certain
from pigpen.agents.hashing import hash_of
from pigpen.agents.metadata import KEY, Metadata, read_metadata
from pigpen.agents.onnx_parts import network_of
from pigpen.core.errors import AgentError, InputError
from pigpen.envs.encodings import Encoding, Turns
from pigpen.games.options import Rules

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # onnxruntime reads it when it is imported.

import onnxruntime

MAX_BYTES = 256 * 2**20
MAX_STATE = 2**16
# How far rounding may put a win chance below 0 or above 1.
ROUNDING = 1e-3
# Small enough for the model's working arrays to stay in the processor's cache.
_ROWS_AT_ONCE = 1024
_LOG_FATAL_ONLY = 4
_INPUTS = ("observation", "action_mask", "state")


class ExportedAgent(Agent):
    """`content` is the whole file, so the agent can be sent where there is no shared disk."""

    def __init__(self, name: str, content: bytes, seed: int | None = 0) -> None:
        self.content = content
        try:
            self._session = _open(content)
            text = self._session.get_modelmeta().custom_metadata_map.get(KEY)
        except Exception:  # onnxruntime's errors have no common base.
            raise InputError(
                f"{name} is damaged, or is not an ONNX file that holds its own weights: a CPU "
                "cannot have external data"
            ) from None
        if text is None:
            raise InputError(
                f"{name} is an ONNX file, but not a Pigpen CPU: it has no {KEY!r} metadata; "
                "make one with 'pigpen export' or pigpen.train.export"
            )
        try:
            metadata, state_size = read_metadata(text), self._state_size()
        except InputError as error:
            raise InputError(f"{name} cannot be played: {error}") from None
        outputs = {output.name: output.shape for output in self._session.get_outputs()}
        shape = [len(metadata.game.actions), metadata.game.max_players]
        if "win_chances" in outputs and outputs["win_chances"][1:] != shape:
            raise InputError(
                f"{name} cannot be played: its win_chances must have the shape "
                f"(batch, {shape[0]}, {shape[1]})"
            )
        self._begin(name, metadata, outputs, state_size, seed)
        self._check_test_vectors()

    def _begin(
        self,
        name: str,
        metadata: Metadata,
        outputs: Container[str],
        state_size: int,
        seed: int | None,
    ) -> None:
        super().__init__(name, metadata.game, metadata.memory, seed)
        self.metadata, self.has_values, self.state_size = metadata, "value" in outputs, state_size
        self.has_win_chances = "win_chances" in outputs
        self.stateful = self.sees_forced_turns = state_size > 0
        self._states = np.zeros((0, state_size), np.float32)  # by row, as far as rows have come

    @cached_property
    def model_hash(self) -> str:
        return hash_of([network_of(self.content), f"sample={self.metadata.sample}"])

    def trained_tables(self) -> list[Rules]:
        return self.metadata.trained_tables()

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if not self.stateful:
            return self._weights(self.run(["logits"], observations, masks)[0], masks)
        live, inputs = self._live_turns(observations, masks)
        logits, self._states[live] = self.run(["logits", "next_state"], *inputs)
        weights = np.zeros(masks.shape, np.float32)
        weights[live] = self._weights(logits, masks[live])
        return weights

    def values(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        """The model's estimate of the reward still to come, as `(batch,)`.

        This leaves a state as it is, so ask before `act` or `probabilities` takes the turn.
        """
        if not self.has_values:
            raise AgentError(self.name, "has no value output")
        seen, legal, _ = self.in_cards(observations, masks)[1]
        return self._estimates("value", seen, legal)

    def win_chances(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        """Each seat's share of the win after each action, as `(batch, actions, seats)`.

        The own seat is first, and a masked action has 0. A state is left as it is.
        """
        if not self.has_win_chances:
            raise AgentError(self.name, "has no win_chances output")
        seen, legal, real_actions = self.in_cards(observations, masks)[1]
        chances = self._estimates("win_chances", seen, legal) * (legal[:, :, None] != 0)
        return np.take_along_axis(chances, real_actions[:, :, None], axis=1)

    def _estimates(self, output: str, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if not self.stateful:
            return self.run([output], observations, masks)[0]
        live, inputs = self._live_turns(observations, masks)
        estimates = np.zeros_like(self._blank(output, len(masks)))
        (estimates[live],) = self.run([output], *inputs)
        return estimates

    def reset(self, rows: ArrayLike) -> None:
        """Begin new games in these rows."""
        numbers = np.asarray(rows, np.int64)
        self._states[numbers[numbers < len(self._states)]] = 0

    def separate(self) -> Self:
        if not self.stateful:
            return self
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__ | {"_states": self._states[:0].copy()}
        return twin

    def in_cards(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Encoding, Turns]:
        encoder, turns = super().in_cards(observations, masks)
        if self.stateful and encoder.name not in ("cards", self.metadata.encoding):
            raise InputError(
                f"agent {self.name!r} remembers cards from turn to turn, so it needs observations "
                f"of the cards encoding or of the one that it learnt, not of {encoder.name!r}"
            )
        return encoder, turns

    def run(self, names: list[str], *inputs: np.ndarray) -> list[np.ndarray]:
        """The named outputs, for observations, masks and perhaps states that are sound."""
        outputs = [self._blank(name, len(inputs[0])) for name in names]
        for start in range(0, len(inputs[0]), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            try:
                feed = {name: part[rows] for name, part in zip(_INPUTS, inputs, strict=False)}
                for output, part in zip(outputs, self._infer(names, feed), strict=True):
                    output[rows] = part.reshape(output[rows].shape)
            except Exception as error:
                cause = " ".join(str(error).split())[:200]
                raise AgentError(self.name, f"could not be run: {cause}") from error
        if any(np.isnan(output).any() for output in outputs):
            raise AgentError(self.name, "returned NaN")
        return outputs

    def play_through(
        self, names: list[str], observations: np.ndarray, masks: np.ndarray, lengths: np.ndarray
    ) -> list[np.ndarray]:
        """`run` for sequences of these lengths, laid end to end, each from a game's beginning."""
        if not self.stateful:
            return self.run(names, observations, masks)
        outputs = [self._blank(name, len(masks)) for name in names]
        states = np.zeros((len(lengths), self.state_size), np.float32)
        for turn in range(lengths.max()):
            going = lengths > turn
            rows = (lengths.cumsum() - lengths)[going] + turn
            inputs = observations[rows], masks[rows], states[going]
            *parts, states[going] = self.run([*names, "next_state"], *inputs)
            for output, part in zip(outputs, parts, strict=True):
                output[rows] = part
        return outputs

    def _infer(self, names: list[str], inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        outputs: list[np.ndarray] = self._session.run(names, inputs)
        return outputs

    def _blank(self, output: str, rows: int) -> np.ndarray:
        widths = {
            "logits": (len(self.game.actions),),
            "next_state": (self.state_size,),
            "value": (),
            "win_chances": (len(self.game.actions), self.game.max_players),
        }
        return np.empty((rows, *widths[output]), np.float32)

    def _weights(self, logits: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if self.metadata.sample:
            return softmax_weights(logits, masks)
        return certain(logits.argmax(axis=1), masks != 0)

    def _live_turns(
        self, observations: np.ndarray, masks: np.ndarray
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """The rows whose turn it is, and the model's inputs for them."""
        if (more := len(masks) - len(self._states)) > 0:
            self._states = np.pad(self._states, [(0, more), (0, 0)])
        live = np.flatnonzero(masks.any(axis=1))
        return live, [part[live] for part in (observations, masks, self._states)]

    def _state_size(self) -> int:
        shapes = [port.shape for port in self._session.get_inputs() if port.name == "state"]
        match shapes:
            case []:
                return 0
            case [[_, int(size)]] if 0 < size <= MAX_STATE:
                return size
        raise InputError(f"its state must have the shape (batch, n), with n up to {MAX_STATE:,}")

    def _check_test_vectors(self) -> None:
        vectors = self.metadata.test_vectors
        if not vectors:
            return
        observations = np.array([vector.observation for vector in vectors], np.int8)
        masks = np.array([vector.action_mask for vector in vectors], np.int8)
        names = ["logits", *["win_chances"] * self.has_win_chances]
        logits, *chances = self.play_through(names, observations, masks, np.array([len(masks)]))
        if not np.allclose(logits, [vector.logits for vector in vectors], rtol=1e-3, atol=1e-3):
            raise InputError(f"{self.name} is damaged: it fails its own test vectors")
        if any((np.abs(part - 0.5) > 0.5 + ROUNDING).any() for part in chances):
            raise InputError(f"{self.name} cannot be played: its win_chances are not from 0 to 1")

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
    # A file may name others that hold its weights. They are sought where there can be none.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
