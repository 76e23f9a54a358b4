"""Exported CPUs: ONNX files, played without torch."""

import os
from collections.abc import Container
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pigpen.agents.agent import Agent, certain
from pigpen.agents.following.rows import clear_rows, with_rows
from pigpen.agents.hashing import hash_of
from pigpen.agents.metadata import KEY, Metadata, read_metadata
from pigpen.agents.onnx_parts import network_of
from pigpen.core.errors import AgentError, InputError, describe_error
from pigpen.envs.encodings import Encoding, Turns
from pigpen.games.options import Rules

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # onnxruntime reads it when it is imported.

import onnxruntime

MAX_BYTES = 256 * 2**20
MAX_STATE = 2**16
# How far rounding may put a win chance below 0 or above 1.
_ROUNDING = 1e-3
# Small enough for the model's working arrays to stay in the processor's cache.
_ROWS_AT_ONCE = 1024
_LOG_FATAL_ONLY = 4
_INPUTS = ("observation", "action_mask", "state")


class ExportedAgent(Agent):
    """`content` is the whole file, so the agent can be sent where there is no shared disk."""

    thread_safe = True

    def __init__(self, name: str, content: bytes, seed: int | None = 0) -> None:
        self.content = content
        try:
            self._session = open_session(content)
            text = self._session.get_modelmeta().custom_metadata_map.get(KEY)
        except Exception as error:  # onnxruntime's errors have no common base.
            raise InputError(
                f"{name} is damaged, or is not an ONNX file that holds its own weights: a CPU "
                "cannot have external data"
            ) from error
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
        actions, seats = len(metadata.game.actions), metadata.game.max_players
        if "win_chances" in outputs and outputs["win_chances"][1:] != [actions, seats]:
            raise InputError(
                f"{name} cannot be played: its win_chances must have the shape "
                f"(batch, {actions}, {seats})"
            )
        self._set_up(name, metadata, outputs, state_size, seed)
        self._check_test_vectors()

    def _set_up(
        self,
        name: str,
        metadata: Metadata,
        outputs: Container[str],
        state_size: int,
        seed: int | None,
    ) -> None:
        """The part of the start that a live model, which has no file yet, goes through too."""
        super().__init__(name, metadata.game, metadata.memory, seed)
        self.metadata, self.state_size = metadata, state_size
        self.has_values, self.has_win_chances = "value" in outputs, "win_chances" in outputs
        self.stateful = self.sees_forced_turns = state_size > 0
        # The state of each row. It grows to the largest batch that the agent has been given.
        self._states = np.zeros((0, state_size), np.float32)

    @cached_property
    def model_hash(self) -> str:
        return hash_of([network_of(self.content), f"sample={self.metadata.sample}"])

    def trained_tables(self) -> list[Rules]:
        return self.metadata.trained_tables()

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if not self.stateful:
            (logits,) = self.run(["logits"], observations, masks)
            return self._weights(logits, masks)
        rows, inputs = self._rows_with_a_turn(observations, masks)
        logits, self._states[rows] = self.run(["logits", "next_state"], *inputs)
        weights = np.zeros(masks.shape, np.float32)
        weights[rows] = self._weights(logits, masks[rows])
        return weights

    def values(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        if not self.has_values:
            raise AgentError(self.name, "has no value output")
        _, turns = self.in_cards(observations, masks)
        return self._estimates("value", turns)

    def win_chances(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        if not self.has_win_chances:
            return super().win_chances(observations, masks)
        _, turns = self.in_cards(observations, masks)
        chances = np.where(turns.masks[:, :, None] != 0, self._estimates("win_chances", turns), 0)
        return np.take_along_axis(chances, turns.real_actions[:, :, None], axis=1)

    def _estimates(self, output: str, turns: Turns) -> np.ndarray:
        """One output of the model, with the states left as they are."""
        if not self.stateful:
            return self.run([output], turns.observations, turns.masks)[0]
        rows, inputs = self._rows_with_a_turn(turns.observations, turns.masks)
        estimates = np.zeros_like(self._empty_output(output, len(turns.masks)))
        (estimates[rows],) = self.run([output], *inputs)
        return estimates

    def reset(self, rows: ArrayLike) -> None:
        super().reset(rows)
        clear_rows(self._states, rows)

    def separate(self) -> Self:
        if not self.stateful:
            return self
        twin = self._copy_without_games()
        twin._states = np.zeros((0, self.state_size), np.float32)
        return twin

    def in_cards(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Encoding, Turns]:
        encoder, turns = super().in_cards(observations, masks)
        if self.stateful and encoder.name not in ("cards", self.metadata.encoding):
            raise InputError(
                f"agent {self.name!r} remembers cards from turn to turn, so it needs observations "
                f"of the cards encoding or of the one that it learnt, not of {encoder.name!r}; "
                "act_in(env) takes any"
            )
        return encoder, turns

    def run(self, names: list[str], *inputs: np.ndarray) -> list[np.ndarray]:
        """The named outputs. The inputs are observations, masks and, with a state, the states."""
        row_count = len(inputs[0])
        outputs = [self._empty_output(name, row_count) for name in names]
        for start in range(0, row_count, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            try:
                feed = {name: part[rows] for name, part in zip(_INPUTS, inputs, strict=False)}
                for output, part in zip(outputs, self._infer(names, feed), strict=True):
                    output[rows] = part.reshape(output[rows].shape)
            except Exception as error:
                raise AgentError(self.name, f"could not be run: {describe_error(error)}") from error
        if any(np.isnan(output).any() for output in outputs):
            raise AgentError(self.name, "returned NaN")
        return outputs

    def play_through(
        self, names: list[str], observations: np.ndarray, masks: np.ndarray, lengths: np.ndarray
    ) -> list[np.ndarray]:
        """`run` for sequences of these lengths, laid end to end, each from a game's beginning."""
        if not self.stateful:
            return self.run(names, observations, masks)
        outputs = [self._empty_output(name, len(masks)) for name in names]
        states = np.zeros((len(lengths), self.state_size), np.float32)
        first_rows = lengths.cumsum() - lengths
        for turn in range(lengths.max()):
            goes_on = lengths > turn
            rows = first_rows[goes_on] + turn
            inputs = observations[rows], masks[rows], states[goes_on]
            *parts, states[goes_on] = self.run([*names, "next_state"], *inputs)
            for output, part in zip(outputs, parts, strict=True):
                output[rows] = part
        return outputs

    def _infer(self, names: list[str], inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        outputs: list[np.ndarray] = self._session.run(names, inputs)
        return outputs

    def _empty_output(self, output: str, rows: int) -> np.ndarray:
        row_shapes = {
            "logits": (len(self.game.actions),),
            "next_state": (self.state_size,),
            "value": (),
            "win_chances": (len(self.game.actions), self.game.max_players),
        }
        return np.empty((rows, *row_shapes[output]), np.float32)

    def _weights(self, logits: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if self.metadata.sample:
            return softmax_weights(logits, masks)
        return certain(logits.argmax(axis=1), among=masks != 0)

    def _rows_with_a_turn(
        self, observations: np.ndarray, masks: np.ndarray
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """The numbers of those rows, and the model's inputs for them."""
        self._states = with_rows(self._states, len(masks))
        rows = np.flatnonzero(masks.any(axis=1))
        return rows, [part[rows] for part in (observations, masks, self._states)]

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
        names = ["logits", "win_chances"] if self.has_win_chances else ["logits"]
        logits, *chances = self.play_through(names, observations, masks, np.array([len(masks)]))
        if not np.allclose(logits, [vector.logits for vector in vectors], rtol=1e-3, atol=1e-3):
            raise InputError(f"{self.name} is damaged: it fails its own test vectors")
        if not all(map(are_shares, chances)):
            raise InputError(f"{self.name} cannot be played: its win_chances are not from 0 to 1")

    def __getstate__(self) -> dict[str, Any]:
        """A session cannot be pickled, so a copy opens its own from `content`."""
        return self.__dict__ | {"_session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_session": open_session(state["content"])}


def are_shares(chances: Any) -> bool:
    """Whether all of an array's or a tensor's numbers are from 0 to 1, apart from rounding."""
    return bool(((chances >= -_ROUNDING) & (chances <= 1 + _ROUNDING)).all())


def softmax_weights(logits: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The softmax over the legal actions, before it is divided by its sum."""
    # The floor keeps exp away from denormal numbers, which are very slow.
    gaps = np.maximum(logits - logits.max(axis=1, keepdims=True), -60)
    weights: np.ndarray = np.exp(gaps) * (masks != 0)
    return weights


def open_session(content: bytes) -> Any:
    """An onnxruntime session, which several threads may run at once."""
    options = onnxruntime.SessionOptions()
    # The callers share out the games, and a thread pool would only compete with that.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _LOG_FATAL_ONLY
    # A file may name other files that hold its weights, and so read any file of the user's. They
    # are looked for in the null device, which holds none.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
