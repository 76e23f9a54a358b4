"""What the commands that train have in common: flags, and the progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

import typer

SetFlag = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change the recipe, as in ppo.n_envs=512."),
]
ResumeFlag = Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint.")]

Row = dict[str, float | None]


@contextmanager
def training_bar(steps: int) -> Iterator[Callable[[Row], None]]:
    """Show a run's reports on stderr: as a bar at a terminal, and as a line per 10% in a log."""
    from rich import progress
    from rich.console import Console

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
