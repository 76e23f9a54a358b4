"""A run's log: a CSV file, TensorBoard events and a picture of the learning curve."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter, Logger, TensorBoardOutputFormat
from torch.utils.tensorboard import SummaryWriter

from pigpen.arena.report.wording import csv_text
from pigpen.core.errors import InputError
from pigpen.core.files import write_atomically
from pigpen.train.algos.base import Row
from pigpen.train.runs.curve import learning_curve

_CSV, _CURVE, _TENSORBOARD = "progress.csv", "learning_curve.png", "tensorboard"
# All workers wait until the whole file is on the disk, which on a busy machine can take 70 ms.
_SECONDS_BETWEEN_CSVS = 10

# Stable-Baselines3 gives an output the names of the outputs that each value is kept from.
_Excluded = dict[str, tuple[str, ...]]


class RunLog(Logger):
    """The Stable-Baselines3 logger of a run, which adds a row to `history` for each dump.

    A file that cannot be written costs one warning, and never the run. That happens when a disk is
    full, or on Windows when a spreadsheet holds the CSV file open.
    """

    def __init__(self, folder: Path, steps: int, history: list[Row]) -> None:
        self._history = _History(history)
        super().__init__(str(folder), [self._history])
        self._folder, self._steps = folder, steps
        self._failed: set[str] = set()
        self._csv_due = 0.0

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Start the clock and the TensorBoard output. Leaving brings the CSV file up to date."""
        with _quiet_tensorboard_threads():
            with self._best_effort(_TENSORBOARD):
                folder = str(self._folder / _TENSORBOARD)
                # Purging hides what a killed run logged after its last checkpoint.
                first_unsaved = self._steps + 1 if self._history.rows else self._steps
                SummaryWriter(folder, purge_step=first_unsaved).close()
                self.output_formats.append(_TensorBoard(folder, self._best_effort))
            self._history.start_clock()
            try:
                yield
            finally:
                if self._history.rows:
                    self._write_csv()
                self.close()

    def record(self, key: str, value: Any, exclude: str | tuple[str, ...] | None = None) -> None:
        # A tensor or an array of one number would count as a histogram, and have no column.
        is_one_number = getattr(value, "shape", None) == ()
        super().record(key, value.item() if is_one_number else value, exclude)

    def record_row(self, row: Row) -> None:
        for name, value in row.items():
            self.record(name, value)

    def dump(self, step: int = 0) -> None:
        self._steps = max(self._steps, int(step))  # A callback may dump without naming the step.
        super().dump(self._steps)

    @contextmanager
    def clock_stopped(self, name: str) -> Iterator[None]:
        """What happens inside is no training, so its time goes under `name` and not `seconds`."""
        stopped = time.perf_counter()
        yield
        pause = time.perf_counter() - stopped
        self.record(name, round(pause, 2))
        self._history.began += pause

    def refresh_csv(self) -> None:
        """Write the CSV file, unless that was done a moment ago."""
        if (now := time.perf_counter()) >= self._csv_due:
            self._csv_due = now + _SECONDS_BETWEEN_CSVS
            self._write_csv()

    def _write_csv(self) -> None:
        """The file is written whole, so it catches up after a failure."""
        history = self._history.rows
        columns = list(dict.fromkeys(name for row in history for name in row))
        rows = ([row.get(name) for name in columns] for row in history)
        with self._best_effort(_CSV):
            write_atomically(self._folder / _CSV, csv_text([columns, *rows]))

    def draw_curve(self) -> None:
        if picture := learning_curve(self._history.rows):
            with self._best_effort(_CURVE):
                write_atomically(self._folder / _CURVE, picture)

    @contextmanager
    def _best_effort(self, name: str) -> Iterator[None]:
        try:
            yield
        except (OSError, InputError) as error:
            if name not in self._failed:
                self._failed.add(name)
                message = "%s is not up to date, but the run goes on: %s"
                logging.getLogger("pigpen").warning(message, name, error)


class _History(KVWriter):
    """The output that keeps the rows, which checkpoints store and the CSV file shows."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.start_clock()

    def start_clock(self) -> None:
        earlier_seconds = self.rows[-1]["seconds"] if self.rows else 0
        self.began = time.perf_counter() - earlier_seconds

    def write(self, key_values: dict[str, Any], key_excluded: _Excluded, step: int = 0) -> None:
        when: Row = {"steps": step, "seconds": round(time.perf_counter() - self.began, 2)}
        cells = {}
        for name, value in key_values.items():
            fits_a_cell = isinstance(value, int | float | str | None)
            if fits_a_cell and name not in when and "csv" not in key_excluded[name]:
                # A checkpoint cannot hold NumPy's subclass of `float`.
                cells[name] = float(value) if isinstance(value, float) else value
        # Two dumps at one step share a row, unless the second would overwrite a cell.
        last = self.rows[-1] if self.rows else {}
        if last.get("steps") == step and last.keys().isdisjoint(cells):
            last.update(when | cells)
        else:
            self.rows.append(when | cells)

    def close(self) -> None:
        """There is nothing to release."""


class _TensorBoard(TensorBoardOutputFormat):
    """The usual output, whose errors go to `guard`."""

    def __init__(self, folder: str, guard: Callable[[str], AbstractContextManager[None]]) -> None:
        super().__init__(folder)
        self._guard = guard

    def write(self, key_values: dict[str, Any], key_excluded: _Excluded, step: int = 0) -> None:
        with self._guard(_TENSORBOARD):
            super().write(key_values, key_excluded, step)

    def close(self) -> None:
        with self._guard(_TENSORBOARD):
            super().close()


@contextmanager
def _quiet_tensorboard_threads() -> Iterator[None]:
    """Print no traceback for a thread of TensorBoard's that cannot write.

    Its writer raises the same error in the run's own thread, which gives the warning.
    """
    usual_hook = threading.excepthook

    def hook(failure: threading.ExceptHookArgs) -> None:
        if not (_is_tensorboards(failure.thread) and isinstance(failure.exc_value, OSError)):
            usual_hook(failure)

    threading.excepthook = hook
    try:
        yield
    finally:
        for thread in threading.enumerate():
            if _is_tensorboards(thread) and getattr(thread, "exception", None):
                thread.join()  # It has failed, and may not have reached the hook yet.
        threading.excepthook = usual_hook


def _is_tensorboards(thread: threading.Thread | None) -> bool:
    return type(thread).__module__.startswith("tensorboard.")
