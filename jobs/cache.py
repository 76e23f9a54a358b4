"""Finished jobs on disk: one small file each, named after its key."""

import base64
import hashlib
import io
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pigpen.core.errors import InputError, check_format
from pigpen.core.files import read_text, write_atomically

FORMAT = 1
MAX_BYTES = 2**30
HOW_TO_GO_ON = "finished jobs are kept, and the same command with --resume goes on from there"


class Finished(NamedTuple):
    """A job's packed result, with the digest of the software that ran it."""

    packed: str
    software: str | None


class JobCache:
    """A file is a header line, then the packed result. Without a folder nothing is stored."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def prepare(self) -> None:
        """Refuse a folder that cannot be written before any work is spent on it."""
        if self._folder is None:
            return
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {self._folder}: {error.strerror}") from error
        if not os.access(self._folder, os.W_OK):
            raise InputError(f"cannot write in the folder {self._folder}")

    def get(self, key: Any) -> Finished | None:
        """The job with this key, or `None` if its file is missing or damaged."""
        if (path := self._path(key)) is None:
            return None
        try:
            first_line, _, packed = read_text(path, MAX_BYTES).strip().partition("\n")
            header = json.loads(first_line)
            version = int(header["format"])
            finished = Finished(packed, header.get("software"))
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            return None
        # A version below 1 is damage, and is no reason to stop.
        check_format(str(path), max(version, 1), FORMAT)
        return finished if header.get("digest") == digest(packed) else None

    def put(self, key: Any, finished: Finished) -> None:
        if path := self._path(key):
            packed, software = finished
            header = {"format": FORMAT, "key": key, "digest": digest(packed), "software": software}
            write_atomically(path, f"{json.dumps(header)}\n{packed}\n")

    def _path(self, key: Any) -> Path | None:
        return self._folder / f"{digest(key)}.jsonl" if self._folder else None


def digest(content: Any) -> str:
    """A short name for bytes, or for JSON-ready data."""
    if not isinstance(content, bytes):
        content = json.dumps(content, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()[:24]


def pack(result: Any) -> str:
    """A job's result as one line of JSON, in which bytes and arrays are spelt in Base64."""
    return json.dumps(result, default=_pack_binary)


def unpack(packed: str) -> Any:
    return json.loads(packed, object_hook=_unpack_binary)


def _pack_binary(value: object) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        file = io.BytesIO()
        np.save(file, value, allow_pickle=False)
        return {"$array": file.getvalue()}
    if isinstance(value, bytes):
        return {"$bytes": base64.b64encode(value).decode()}
    raise TypeError(f"a job cannot return {type(value).__name__}")


def _unpack_binary(data: dict[str, Any]) -> Any:
    if data.keys() == {"$bytes"}:
        return base64.b64decode(data["$bytes"])
    if data.keys() == {"$array"}:
        return np.load(io.BytesIO(data["$array"]), allow_pickle=False)
    return data
