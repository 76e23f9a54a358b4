"""Saving a game from the terminal, without overwriting a file that is somebody else's."""

import itertools
import os
from pathlib import Path

from pigpen.core.errors import InputError
from pigpen.core.files import read_json, write_atomically
from pigpen.core.text import printable
from pigpen.envs.match import Record
from pigpen.envs.replay import MAX_BYTES, replay_json


class Saver:
    """Writes the replay of one game, which grows as the game goes on."""

    def __init__(self, record: Record) -> None:
        self._record = record
        # What this game has last written to each of its files, by the file's absolute path.
        self._written: dict[Path, bytes] = {}
        self._last_path: Path | None = None

    def start(self, path: Path) -> None:
        """Save to the file of `--save`, which may replace the replay of an earlier game."""
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if os.path.lexists(path) and not _is_an_earlier_game(path):
            raise InputError(
                f"--save would overwrite {path}, which is not a game that 'pigpen play' saved; "
                "choose another name, or delete that file"
            )
        self._write(path)

    def save_as(self, name: str) -> Path:
        """Save under a name that the person has typed."""
        if printable(name) != name:
            raise InputError("A file name cannot hold control characters.")
        # Unlike `Path.expanduser`, this keeps `~name` as it is if there is no such user.
        path = Path(os.path.expanduser(name))  # noqa: PTH111
        if not self._may_write(path):
            raise InputError(f"{path} exists already. Choose another name.")
        return self._write(path)

    def save(self, path: Path | None = None) -> Path:
        """Save to `path`, or else to the last file. If that is not this game's, take a new name."""
        path = path or self._last_path
        if path is None or not self._may_write(path):
            path = self._free_path()
        return self._write(path)

    def _may_write(self, path: Path) -> bool:
        """Another program may have replaced a file since this game wrote it."""
        if not os.path.lexists(path):
            return True
        written = self._written.get(path.absolute())
        try:
            return written is not None and path.read_bytes() == written
        except OSError:
            return False

    def _free_path(self) -> Path:
        paths = (Path(f"{self._record.game.name}-{number}.json") for number in itertools.count(1))
        return next(path for path in paths if not os.path.lexists(path))

    def _write(self, path: Path) -> Path:
        content = replay_json(self._record).encode()
        write_atomically(path, content)
        self._written[path.absolute()] = content
        self._last_path = path
        return path


def _is_an_earlier_game(path: Path) -> bool:
    """Whether it is the replay of a person's game. A recording is a study's data, and is not."""
    try:
        stored = read_json(path, MAX_BYTES) if path.is_file() else None
    except InputError:
        return False
    if not isinstance(stored, dict) or not {"format", "env_id", "moves"} <= stored.keys():
        return False
    return bool(stored.get("people")) and "win_shares" not in stored
