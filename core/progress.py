"""Progress on stderr: a bar at a terminal, and an occasional line in a log."""

import sys
import time
from types import TracebackType
from typing import Self

from rich import progress
from rich.console import Console

_SECONDS_BETWEEN_LINES = 10


class Progress:
    """Counts `unit`s while it is open. It shows nothing unless `shown`."""

    def __init__(self, unit: str, total: int = 0, *, shown: bool = True) -> None:
        self._unit, self._shown, self._done, self.total = unit, shown, 0, total
        self._last_line = time.monotonic()
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.TextColumn("{task.description}"),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._live = shown and sys.stderr.isatty()
        self._task = self._bar.add_task("", total=None)

    def advance(self, amount: int = 1) -> None:
        self._done += amount
        text = f"{self._done:,} of {self.total:,} {self._unit}"
        if self._live:
            self._bar.update(self._task, description=text, completed=self._done, total=self.total)
        elif self._shown and time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            print(text, file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        if self._live:
            self._bar.start()
            self.advance(0)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        if self._live:
            self._bar.stop()
