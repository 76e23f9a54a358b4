"""A solution kept on disk: `solution.json`, which names the rules, and a file for each layer."""

import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import filelock
from rich.filesize import decimal

from pigpen.core.errors import InputError, check_format
from pigpen.core.files import PathLike, read_json, write_atomically
from pigpen.core.progress import Progress
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta.suit_count.layer_file import FORMAT, LayerFile
from pigpen.solver.buta.suit_count.layers import NO_LAYER, check_memory, on_all_cores, solve_layer
from pigpen.solver.buta.suit_count.layout import LayerLayout
from pigpen.solver.buta.suit_count.lookup import SuitCountSolution

_MANIFEST, _LOCK = "solution.json", ".lock"
_DRAFTS = ".*.part"  # what `write_atomically` leaves behind when it is killed
_MAX_MANIFEST_BYTES = 2**16
# The other options are the same at every table that this solver takes.
_FREE_RULES = ("suits", "ranks", "after_take")
# These are a little above what the full deck compresses to, on average and in its largest layer.
_MEAN_BYTES_A_POSITION, _MOST_BYTES_A_POSITION = 0.9, 1.25

_log = logging.getLogger("pigpen")


class SolutionFolder(SuitCountSolution):
    """The solution in a folder. `open` reads a finished one, and `complete` makes or mends one."""

    layers: list[LayerFile]

    def __init__(self, path: PathLike, rules: ButaRules) -> None:
        self.path = Path(path).expanduser()
        layout = LayerLayout(rules)
        tail_sizes = range(rules.deck_size + 1)
        super().__init__(layout, [LayerFile(self.path, layout, size) for size in tail_sizes])

    @classmethod
    def open(cls, path: PathLike) -> Self:
        """A finished solution. Damage is refused when a value that it touches is read."""
        if not (rules := stored_rules(path)):
            raise InputError(f"{path} holds no solution; make one with 'pigpen solve --keep'")
        folder = cls(path, rules)
        if not all(layer.path.exists() for layer in folder.layers):
            raise InputError(
                f"the solution in {folder.path} is unfinished; "
                "run 'pigpen solve --keep' on it again, which goes on where it stopped"
            )
        return folder

    def solves(self, rules: ButaRules) -> bool:
        """Whether this is the solution of that table, whatever its `max_turns`."""
        return rules.options() == self.layout.rules.options()

    def require_rules(self, rules: ButaRules) -> None:
        if not self.solves(rules):
            raise InputError(
                f"{self.path} holds the solution for {self.layout.rules.label()}, "
                f"not for {rules.label()}"
            )

    def complete(self, *, progress: bool = False) -> None:
        """Check the layers that are there, and solve those that are missing or damaged."""
        self._check_contents()
        lacking = self._lacking_layers(progress)
        if lacking or not (self.path / _MANIFEST).exists():
            self._solve(lacking, progress)

    def _solve(self, lacking: list[int], progress: bool) -> None:
        positions = sum(self.layers[tail_size].size for tail_size in lacking)
        compressed = int(max(self.layout.layer_sizes) * _MOST_BYTES_A_POSITION)
        check_memory(self.layout, extra_bytes=compressed)
        self._require_disk(int(positions * _MEAN_BYTES_A_POSITION))
        with self._locked(), Progress("positions", positions, shown=progress) as bar:
            rules = self.layout.rules.model_dump(include=set(_FREE_RULES))
            write_atomically(self.path / _MANIFEST, json.dumps({"format": FORMAT} | rules) + "\n")
            layer = NO_LAYER
            for tail_size in lacking:
                below_is_on_disk = tail_size > 0 and (tail_size - 1) not in lacking
                if below_is_on_disk:
                    del layer  # Its memory is needed for the next.
                    layer = self.layers[tail_size - 1].read()
                layer = solve_layer(self.layout, tail_size, layer, bar.advance)
                self.layers[tail_size].write(layer)

    def _check_contents(self) -> None:
        """Refuse a folder that holds anything but this solution and hidden files."""
        if stored := stored_rules(self.path):
            SolutionFolder(self.path, stored).require_rules(self.layout.rules)
        elif self.path.exists():
            if not self.path.is_dir():
                raise InputError(f"cannot keep the solution in {self.path}: it is not a folder")
            own = {layer.path for layer in self.layers if layer.is_begun()}
            others = set(self.path.iterdir()) - own
            if any(not path.name.startswith(".") for path in others):
                raise InputError(f"{self.path} holds other files; choose a new or empty folder")

    def _lacking_layers(self, progress: bool) -> list[int]:
        """Every layer is read, because neither a copy nor a failing disk leaves a telling date."""

        def is_whole(layer: LayerFile) -> bool:
            whole = layer.is_intact()
            if not whole and layer.path.exists():
                _log.warning(f"{layer.path} is damaged, and will be solved again.")
            bar.advance()
            return whole

        with Progress("layers checked", len(self.layers), shown=progress) as bar:
            wholes = on_all_cores(is_whole, self.layers)
        return [tail_size for tail_size, whole in enumerate(wholes) if not whole]

    def _require_disk(self, needed: int) -> None:
        path = self.path.absolute()
        nearest_existing = next(one for one in (path, *path.parents) if one.exists())
        free = shutil.disk_usage(nearest_existing).free
        sizes = f"about {decimal(needed)} of disk in {self.path}, and {decimal(free)} is free"
        if needed > free:
            raise InputError(f"the layers still to be solved take {sizes}")
        _log.info(f"The layers still to be solved take {sizes}.")

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Keep other processes out of the folder, and clear away what a killed one left."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(self.path / _LOCK, timeout=0).acquire()
        except filelock.Timeout:
            raise InputError(f"another process is solving in {self.path}") from None
        except OSError as error:
            raise InputError(f"cannot write in {self.path}: {error.strerror}") from error
        with lock:
            for draft in self.path.glob(_DRAFTS):
                draft.unlink()
            yield


def stored_rules(folder: PathLike) -> ButaRules | None:
    """The table whose solution was begun in `folder`, if any was."""
    path = Path(folder).expanduser() / _MANIFEST
    if not path.is_file():
        return None
    advice = "delete it, and run 'pigpen solve --keep' on its folder with the rule flags"
    try:
        manifest = read_json(path, _MAX_MANIFEST_BYTES)
    except InputError as error:
        raise InputError(f"{error}; {advice}") from None
    stored = manifest if isinstance(manifest, dict) else {}
    check_format(f"the solution in {folder}", stored.get("format"), FORMAT)
    try:
        return ButaRules.parse(
            {"players": 2, "match": "suit"} | {name: stored.get(name) for name in _FREE_RULES}
        )
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}; {advice}") from None
