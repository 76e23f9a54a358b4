"""The folders `runs/NAME`, `runs/NAME-2` and so on, for commands that are given no `--out`."""

import re
from collections.abc import Callable
from pathlib import Path

from pigpen.core.errors import InputError

RUNS = Path("runs")


def next_free_folder(name: str, is_free: Callable[[Path], bool]) -> Path:
    """The folder after the latest one, or the latest itself if it `is_free`."""
    folders = _folders_by_number(name)
    if not folders:
        return RUNS / name
    latest = max(folders)
    return folders[latest] if is_free(folders[latest]) else RUNS / f"{name}-{latest + 1}"


def latest_folder(name: str) -> Path:
    folders = _folders_by_number(name)
    if not folders:
        raise InputError(f"there is no run {RUNS / name} to resume; name its folder with --out")
    return folders[max(folders)]


def _folders_by_number(name: str) -> dict[int, Path]:
    pattern = re.compile(rf"{re.escape(name)}(?:-(\d+))?")
    folders = {}
    for path in RUNS.glob("*"):
        if match := pattern.fullmatch(path.name):
            folders[int(match[1] or 1)] = path
    return folders
