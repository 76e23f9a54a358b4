"""Writing a folder that its user goes on to work in, and writing it again with nothing lost."""

import hashlib
import json
import re
import secrets
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pigpen.core.errors import InputError, check_format
from pigpen.core.files import folder_contents, read_json, write_atomically

# It holds a hash of each file as it was exported, by which the user's changes can be told.
RECORD = ".exported.json"
FORMAT = 1
_MAX_RECORD_BYTES = 100_000
# A path inside the folder. The record says which files may be deleted, so it can name no other.
_OWN_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*")


def write_folder(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Write `files` into a new or empty folder, or bring an earlier export up to date.

    A file that the user has changed is kept, and its name is returned. If the export has changed
    it too, nothing is written. A file that only the earlier export had is deleted, unless the user
    has changed it.
    """
    old_hashes = _recorded_hashes(folder)
    new_hashes = {name: _hash(content) for name, content in files.items()}
    edited = [
        name
        for name in files
        if _hash_of(folder / name) not in (None, old_hashes.get(name), new_hashes[name])
    ]
    if clashes := [name for name in edited if old_hashes.get(name) != new_hashes[name]]:
        raise InputError(
            f"this export would overwrite your own changes to {', '.join(clashes)} in {folder}; "
            "move them away, or choose another folder"
        )
    to_write = {name: content for name, content in files.items() if name not in edited}
    to_write[RECORD] = json.dumps({"format": FORMAT, "sha256": new_hashes}, indent=2).encode()
    _put(folder, to_write)
    for name in old_hashes.keys() - files.keys():
        _delete_if_unchanged(folder, name, old_hashes[name])
    return edited


def _recorded_hashes(folder: Path) -> dict[str, str]:
    """The hashes of an earlier export's files. Any other folder has none, and must be empty."""
    if (file := folder / RECORD).is_file():
        record = read_json(file, _MAX_RECORD_BYTES)
        check_format(str(file), record.get("format") if isinstance(record, dict) else None, FORMAT)
        hashes = record.get("sha256")
        if not isinstance(hashes, dict) or not all(map(_OWN_NAME.fullmatch, hashes)):
            raise InputError(f"{file} is damaged; export into another folder")
        return hashes
    # An export writes no hidden file but its record, so those of git and others do not count.
    if folder.is_file() or any(not one.name.startswith(".") for one in folder_contents(folder)):
        raise InputError(f"{folder} is neither an empty folder nor an earlier export; name another")
    return {}


def _delete_if_unchanged(folder: Path, name: str, exported_hash: str) -> None:
    """Delete the file, and the folders inside `folder` that this leaves empty."""
    found = _hash_of(folder / name)
    if found is None or found != exported_hash:
        return
    (folder / name).unlink()
    for parent in Path(name).parents[:-1]:
        with suppress(OSError):  # It holds other files.
            (folder / parent).rmdir()


def _put(folder: Path, files: Mapping[str, bytes]) -> None:
    """All is written to a draft first, so that a full disk leaves the folder as it was."""
    exists = folder.is_dir()
    draft = (folder if exists else folder.parent) / f".{secrets.token_hex(8)}.part"
    try:
        for name, content in files.items():
            write_atomically(draft / name, content)
        if not exists:
            draft.rename(folder)
            return
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name in files:
            (draft / name).replace(folder / name)
    except InputError as error:
        raise InputError(str(error).replace(str(draft), str(folder))) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _hash_of(path: Path) -> str | None:
    if path.is_dir():
        return "a folder"  # It equals no hash, so it counts as a change of the user's.
    return _hash(path.read_bytes()) if path.exists() else None


def _hash(content: bytes) -> str:
    """Line ends are ignored, because git on Windows changes them by itself."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
