"""A run's progress on stderr: a bar at a terminal, and a line for each 10% in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich import progress
from rich.console import Console

from pigpen.core.text import printable
from pigpen.train.runs.logs import Row


@contextmanager
def training_bar(title: str, steps: int, shown: bool) -> Iterator[Callable[[Row], None]]:
    """Give the function that shows a row of the run's reports."""
    if not shown:
        yield lambda row: None
        return
    print(printable(title), file=sys.stderr)
    console = Console(file=sys.stderr)
    bar = progress.Progress(
        progress.BarColumn(30),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}"),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=console,
        disable=not console.is_terminal,
    )
    task, tenths_shown, wins = bar.add_task("starting", total=steps), 0, ""

    def show(row: Row) -> None:
        nonlocal tenths_shown, wins
        done = min(int(row["steps"] or 0), steps)
        wins = wins if row["win_rate"] is None else f", winning {row['win_rate']:.1%}"
        text = f"{done:,} steps{wins}"
        bar.update(task, completed=done, description=text)
        if not console.is_terminal and (tenths := 10 * done // steps) > tenths_shown:
            tenths_shown = tenths
            with suppress(OSError):  # A full log file or a closed pipe must not end the run.
                print(
                    f"[{'#' * tenths:-<10}] {done / steps:4.0%} {text}", file=sys.stderr, flush=True
                )

    with bar:
        yield show
