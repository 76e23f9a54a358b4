"""What the commands that share out jobs have in common."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Annotated

import typer

WorkersFlag = Annotated[
    int | None, typer.Option("--workers", help="Local processes. By default one for each core.")
]
SchedulerFlag = Annotated[
    str | None,
    typer.Option("--scheduler", help="Use this Dask cluster instead, as in tcp://127.0.0.1:8786."),
]


@contextmanager
def running_jobs() -> Iterator[None]:
    """Keep what a user's policy prints out of stdout, and say how to go on after Ctrl-C."""
    with redirect_stdout(sys.stderr):
        try:
            yield
        except KeyboardInterrupt:
            print("Stopped. Finished jobs are kept, and the same command goes on from there.")
            raise
