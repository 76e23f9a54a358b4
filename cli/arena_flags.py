"""What the arena's commands share."""

import sys
from collections.abc import Mapping
from typing import Annotated

import typer

AGENT_FAILED = 1

VsFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--vs",
        help="The opponent in every other seat. Repeat it to name one for each seat, going left. "
        "By default the game's usual simple CPU.",
    ),
]
GamesFlag = Annotated[
    int | None,
    typer.Option(
        "--games",
        help="How many games each agent plays, rounded up to whole deals. By default 20,000.",
    ),
]
PrecisionFlag = Annotated[
    float | None,
    typer.Option(
        "--precision",
        help="In place of --games, play until both ends of each interval are this close to the "
        "figure. 0.005 is half a percentage point.",
    ),
]
SuiteFlag = Annotated[
    str | None,
    typer.Option(
        "--suite",
        help="The name of a suite, which is a fixed benchmark. An unknown name lists them all.",
    ),
]


def report_failures(problems: Mapping[str, str]) -> None:
    """Name the agents that failed, and end with a status that a script will notice."""
    from pigpen.core.text import printable

    for name, problem in problems.items():
        print(printable(f"pigpen: left out agent {name!r}, which {problem}"), file=sys.stderr)
    if problems:
        raise typer.Exit(AGENT_FAILED)
