"""The user's agent folder: exported CPUs kept under names of the user's choosing."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from pigpen.core.errors import InputError, brief, unknown
from pigpen.core.files import write_atomically

MAX_NAME = 40
# No name may look like a path, a flag or module:attribute, or be a device on Windows.
_NAME = re.compile(rf"\w[\w.-]{{0,{MAX_NAME - 1}}}")
_UNUSABLE = re.compile(r".*\.(onnx)?|(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def folder() -> Path:
    """`$PIGPEN_AGENTS`, or a folder in the user's data directory."""
    return Path(os.environ.get("PIGPEN_AGENTS") or platformdirs.user_data_path("pigpen") / "agents")


def saved_agents() -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder().glob("*.onnx")) if path.is_file()}


def add(name: str, content: bytes, built_in: Iterable[str], replace: bool = False) -> Path:
    """Keep an exported CPU's file under `name`, which none of the `built_in` CPUs may have."""
    if not _NAME.fullmatch(name) or _UNUSABLE.fullmatch(name):
        raise InputError(
            f"{brief(name)} cannot name an agent; give --name a plain word of up to {MAX_NAME} "
            "letters, digits, '_', '-' and '.', such as my-duel"
        )
    if name.lower() in built_in:
        raise InputError(f"{name!r} is the name of a built-in CPU; choose another with --name")
    # Some file systems ignore case, so names that differ only in it are one name everywhere.
    taken = next((old for old in saved_agents() if old.casefold() == name.casefold()), None)
    may_overwrite = replace and taken == name
    if taken and not may_overwrite:
        raise InputError(
            f"an agent called {taken!r} is already saved; "
            f"choose another name, or overwrite it with --name {taken} --replace"
        )
    path = folder() / f"{name}.onnx"
    # On such a file system this also finds a file like `NAME.ONNX`, which is not listed.
    if os.path.lexists(path) and not replace:
        raise InputError(f"{path} exists; choose another name, or overwrite it with --replace")
    write_atomically(path, content)
    return path


def remove(name: str) -> None:
    saved = saved_agents()
    if not saved:
        raise InputError(f"there is no saved agent {brief(name)}: {folder()} holds none")
    if name not in saved:
        raise InputError(unknown("saved agent", name, saved))
    saved[name].unlink()
