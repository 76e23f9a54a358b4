"""What the commands that share out jobs have in common."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Annotated

import typer

WorkersFlag = Annotated[
    int | None,
    typer.Option(
        "--workers", help="How many local processes share the work. By default one for each core."
    ),
]
SchedulerFlag = Annotated[
    str | None,
    typer.Option(
        "--scheduler",
        help="Use the workers of this Dask scheduler instead, as in tcp://127.0.0.1:8786.",
    ),
]
ResumeJobsFlag = Annotated[
    bool,
    typer.Option(
        "--resume", help="Also reuse the finished jobs that ran your own code, if it is unchanged."
    ),
]


@contextmanager
def running_jobs() -> Iterator[None]:
    """Keep what a user's policy prints out of stdout, and say how to go on after Ctrl-C."""
    with redirect_stdout(sys.stderr):
        try:
            yield
        except KeyboardInterrupt:
            from pigpen.jobs.cache import HOW_TO_GO_ON

            print(f"Stopped; {HOW_TO_GO_ON}.")
            raise
