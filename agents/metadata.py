"""The description that an exported CPU carries, as JSON under the ONNX metadata key `pigpen`."""

import json
from typing import Any

from pydantic import ConfigDict, Field

from pigpen.agents.onnx_parts import metadata_of, with_metadata
from pigpen.core.errors import InputError, check_format
from pigpen.core.migrations.files import migrated_cpu
from pigpen.core.validation import Settings
from pigpen.envs.registry import stored_game
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules

KEY = "pigpen"
# A CPU without a state keeps the first format, so that older programs can read it.
FORMAT_WITHOUT_STATE, FORMAT_WITH_STATE = 1, 2
MAX_LENGTH = 1_000_000
_MAX_INT8 = 127


class TestVector(Settings):
    """One turn with the logits that the model gave for it, by which a reader can check the file."""

    __test__ = False  # Otherwise pytest takes the class for a test, because of its name.
    model_config = ConfigDict(extra="ignore")

    observation: list[int]
    action_mask: list[int]
    logits: list[float]


class Metadata(Settings):
    """docs/formats/cpu.md describes each key."""

    # A later version may add keys without a new format.
    model_config = ConfigDict(extra="ignore")

    format: int
    env_id: str
    memory: str
    sample: bool
    tables: list[dict[str, Any]]
    observation: list[dict[str, Any]]
    actions: list[str]
    # With a state, they are the turns of one seat in order, from the beginning of a game.
    test_vectors: list[TestVector]
    # The encoding that a CPU with a state was trained on.
    encoding: str | None = Field(None, exclude_if=lambda name: name is None)
    # What `value` estimates, where that is known.
    reward: str | None = None
    # Free-form notes on how it was trained, such as the seed, the steps and the versions.
    training: dict[str, Any] = {}  # noqa: RUF012

    @property
    def game(self) -> GameSpec:
        return stored_game(self.env_id)

    def trained_tables(self) -> list[Rules]:
        return [self.game.rules.parse(table) for table in self.tables]


def read_metadata(text: str) -> Metadata:
    """Parse and check the JSON. Raises `InputError` for anything that Pigpen cannot play."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"its metadata is longer than the limit of {MAX_LENGTH:,} characters")
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError("its metadata is not valid JSON") from None
    found = data.get("format") if isinstance(data, dict) else None
    check_format("its metadata", found, FORMAT_WITH_STATE)
    data = migrated_cpu(data)
    game = stored_game(data.get("env_id"))
    try:
        metadata = Metadata.parse(data)
        metadata.trained_tables()
        size = game.layout.sizes[game.layout.memory(metadata.memory)]
    except InputError as error:
        raise InputError(f"its metadata is damaged: {error}") from None
    actions = len(game.actions)
    for vector in metadata.test_vectors:
        lengths = len(vector.observation), len(vector.action_mask), len(vector.logits)
        inputs = vector.observation + vector.action_mask
        are_in_range = all(0 <= value <= _MAX_INT8 for value in inputs)
        if lengths != (size, actions, actions) or not are_in_range:
            raise InputError("its metadata is damaged: a test vector does not fit the game")
    return metadata


def with_sample(content: bytes, sample: bool) -> bytes:
    """A sound CPU's file, made to draw its moves or to take the best. Nothing else changes."""
    stored = json.loads(metadata_of(content, KEY))
    if stored["sample"] == sample:
        return content
    return with_metadata(content, KEY, json.dumps(stored | {"sample": sample}))
