"""The flags of the commands that share out jobs."""

from typing import Annotated

import typer

WorkersFlag = Annotated[
    int | None, typer.Option("--workers", help="Local processes. By default one for each core.")
]
SchedulerFlag = Annotated[
    str | None,
    typer.Option("--scheduler", help="Use this Dask cluster instead, as in tcp://127.0.0.1:8786."),
]
