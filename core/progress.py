"""Progress on stderr: a bar at a terminal, and an occasional line in a log."""

import sys
import time
from contextlib import suppress
from typing import Self

from rich import progress
from rich.console import Console

from pigpen.core.text import printable

_SECONDS_BETWEEN_LINES = 10


class Progress:
    """Counts `unit`s, from `done` on, while it is open. It shows nothing unless `shown`.

    Work with a `title` prints that first, and its final count last. Other work leaves no trace
    at a terminal, nor in a log if it is quick.
    """

    def __init__(
        self, unit: str, total: int = 0, *, shown: bool = True, title: str = "", done: int = 0
    ) -> None:
        self.total = total
        self._done = done
        self._status = ""
        self._unit = unit
        self._title = title
        self._shown = shown and sys.stderr is not None  # Under `pythonw` there is no stderr.
        self._began = self._last_line = time.monotonic()
        self._has_bar = self._shown and sys.stderr.isatty()
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("", total=None, completed=done)

    def advance(self, amount: int = 1) -> None:
        self.update(self._done + amount)

    def update(self, done: int, status: str | None = None) -> None:
        """Set the count. A `status`, such as "winning 54.0%", stays until it is replaced."""
        self._done = done
        if status is not None:
            self._status = status
        if self._has_bar:
            self._bar.update(self._task, description=str(self), completed=done, total=self.total)
            return
        # The lines thin out as time passes, so that a day's work leaves fewer than a hundred.
        now = time.monotonic()
        if now - self._last_line >= max(_SECONDS_BETWEEN_LINES, (now - self._began) / 10):
            self._last_line = now
            self._print(str(self))

    def __str__(self) -> str:
        count = f"{min(self._done, self.total):,} of {self.total:,} {self._unit}"
        return f"{count}, {printable(self._status)}" if self._status else count

    def __enter__(self) -> Self:
        if self._title:
            self._print(printable(self._title))
        if self._has_bar:
            self.advance(0)
            self._bar.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *error: object) -> None:
        if self._has_bar:
            with suppress(OSError):  # The terminal may have been closed.
                self._bar.stop()
        if self._title and kind is None:
            self._print(str(self))

    def _print(self, line: str) -> None:
        if self._shown:
            with suppress(OSError):  # A full log or a closed pipe must not end the work.
                print(line, file=sys.stderr, flush=True)
