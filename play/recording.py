"""Keeping a replay of every finished game, with its result, so that people can be measured."""

import json
import secrets
import tempfile
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from pigpen.core.errors import InputError
from pigpen.core.files import write_atomically
from pigpen.envs.match import Match
from pigpen.envs.replay import replay_json
from pigpen.play.live_game import LiveGame


class _Saved(NamedTuple):
    path: Path
    holds_the_end: bool


class Recorder:
    """Writes one file for each game. A folder that cannot take them is refused at once."""

    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(f"cannot record games in {folder}: {cause}") from None
        self.folder = folder
        self._saved: WeakKeyDictionary[LiveGame, _Saved] = WeakKeyDictionary()

    def save(
        self,
        live: LiveGame,
        *,
        visitor: str | None = None,
        coach: bool = False,
        full_names: Mapping[str, str] | None = None,
    ) -> Path:
        """Save the game, unless that has been done. If it has ended since, complete its file.

        `coach` is whether the person had the Coach open. `full_names` gives the host's own name
        for each agent whose path is hidden from visitors.
        """
        match, saved = live.match, self._saved.get(live)
        if saved and saved.holds_the_end == match.over:
            return saved.path
        path = saved.path if saved else self._new_path(match)
        replay = json.loads(replay_json(live.renamed_record(full_names or {})))
        facts = {"win_shares": _win_shares(match), "visitor": visitor, "coach": coach}
        write_atomically(path, json.dumps(replay | facts, separators=(",", ":")) + "\n")
        self._saved[live] = _Saved(path, holds_the_end=match.over)
        return path

    def _new_path(self, match: Match) -> Path:
        """The random part lets several servers write to one folder."""
        now = datetime.now(UTC)
        return self.folder / f"{match.game.name}-{now:%Y%m%d-%H%M%S}-{secrets.token_hex(4)}.json"


def _win_shares(match: Match) -> list[float | None]:
    """Before the end of a game, all that is known is that the seats which are out have lost."""
    if match.over:
        return list(match.win_shares())
    return [None if seat in match.playing else 0.0 for seat in range(match.table.players)]
