"""A run's logs: a CSV table, TensorBoard events and a picture of the learning curve."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter
from torch.utils.tensorboard import SummaryWriter

from pigpen.arena.report.wording import csv_text
from pigpen.core.errors import InputError
from pigpen.core.files import write_atomically

Row = dict[str, float | None]
REPORTS = 200  # The most rows of progress that a run logs.
_PER_OPPONENT = "win_rate/"
_TABLE, _CURVE, _BOARD = "progress.csv", "learning_curve.png", "tensorboard"
_log = logging.getLogger("pigpen")


class RunLogs:
    """A log that cannot be written costs one warning, and never the run.

    That happens when a disk is full, or on Windows when a spreadsheet holds the table open.
    """

    def __init__(self, folder: Path, steps: int) -> None:
        self._folder = folder
        self._failed: set[str] = set()
        self._board: SummaryWriter | None = None
        with self._best_effort(_BOARD):
            # Purging hides what a killed run logged after its last checkpoint.
            self._board = SummaryWriter(folder / _BOARD, purge_step=steps + 1)

    def record(self, history: list[Row]) -> None:
        """Log the last row. The table is written whole, so it catches up after a failure."""
        row = history[-1]
        with self._best_effort(_BOARD):
            for name, value in row.items():
                if self._board and value is not None and name != "steps":
                    self._board.add_scalar(name, value, row["steps"])
        with self._best_effort(_TABLE):
            write_table(self._folder, history)

    def finish(self, history: list[Row]) -> None:
        for name, write in ((_TABLE, write_table), (_CURVE, draw_curve)):
            with self._best_effort(name):
                write(self._folder, history)

    def close(self) -> None:
        if self._board:
            with self._best_effort(_BOARD):
                self._board.close()

    @contextmanager
    def _best_effort(self, name: str) -> Iterator[None]:
        try:
            yield
        except (OSError, InputError) as error:
            if name not in self._failed:
                self._failed.add(name)
                _log.warning("%s is not up to date, but the run goes on: %s", name, error)


def write_table(folder: Path, history: list[Row]) -> None:
    columns = list({name: None for row in history for name in row})
    rows = ([row.get(name) for name in columns] for row in history)
    write_atomically(folder / _TABLE, csv_text([columns, *rows]))


def draw_curve(folder: Path, history: list[Row]) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for column in [name for name in history[-1] if name.startswith(_PER_OPPONENT)]:
        rows = [row for row in history if row.get(column) is not None]
        label = "against " + column.removeprefix(_PER_OPPONENT).replace("$", r"\$")
        steps, rates = ([row[name] or 0 for row in rows] for name in ("steps", column))
        axes.plot(steps, rates, label=label)
    axes.set(xlabel="training steps", ylabel="win rate in training games", xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120)
    write_atomically(folder / _CURVE, picture.getvalue())
