"""Reading users' files with limits, and writing ours whole or not at all."""

import json
import os
import secrets
from pathlib import Path
from typing import Any

import webencodings

from pigpen.core.errors import InputError

PathLike = str | os.PathLike[str]

# Jupyter, file managers and git leave these in a folder that its owner thinks of as empty.
_CLUTTER = frozenset({".ipynb_checkpoints", ".ds_store", ".gitkeep", "thumbs.db", "desktop.ini"})
_APPLE_DOUBLE = "._"  # macOS keeps a file's metadata under this prefix on foreign disks.


def folder_contents(folder: PathLike) -> list[Path]:
    """The sorted entries of a folder, without those that other programs leave there by themselves.

    A folder that does not exist has none.
    """
    try:
        entries = sorted(Path(folder).iterdir())
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from error
    return [
        entry
        for entry in entries
        if entry.name.lower() not in _CLUTTER and not entry.name.startswith(_APPLE_DOUBLE)
    ]


def write_atomically(path: PathLike, content: bytes | str) -> None:
    """Replace `path` in one step, so that a kill or a full disk leaves the old file whole."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def read_bytes(path: PathLike, limit: int) -> bytes:
    """A file's content, if it is at most `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            # A pipe or a device has no size, so what is read is measured too.
            too_large = os.fstat(file.fileno()).st_size > limit
            content = b"" if too_large else file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if too_large or len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit:,} bytes")
    return content


def read_text(path: PathLike, limit: int) -> str:
    """Text as editors save it: UTF-8, or UTF-16 with its mark, and any line ending."""
    try:
        text: str = webencodings.decode(read_bytes(path, limit), "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path} is not UTF-8 text (line {line}); save it as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_json(path: PathLike, limit: int) -> Any:
    """The data in a JSON file of at most `limit` bytes."""
    text = read_text(path, limit)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error
