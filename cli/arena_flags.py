"""What the arena's commands share."""

import sys
from collections.abc import Mapping
from typing import Annotated

import typer

from pigpen.core.errors import InputError

AGENT_FAILED = 1

PrecisionFlag = Annotated[
    float | None,
    typer.Option("--precision", help="Play until the intervals are this close, such as 0.005."),
]
SuiteFlag = Annotated[
    str | None, typer.Option("--suite", help="A fixed benchmark: buta-v0, buta-exact-v0 or pig-v0.")
]
OptionalSeedFlag = Annotated[
    int | None, typer.Option("--seed", help="The same seed gives the same deals. By default 0.")
]


def refuse_both(games: int | None, precision: float | None) -> None:
    if games is not None and precision is not None:
        raise InputError("--precision picks the number of games; give it or --games, not both")


def report_failures(problems: Mapping[str, str]) -> None:
    """Name the agents that failed, and end with a status that a script will notice."""
    from pigpen.core.text import printable

    for name, problem in problems.items():
        print(printable(f"pigpen: left out agent {name!r}, which {problem}"), file=sys.stderr)
    if problems:
        raise typer.Exit(AGENT_FAILED)
