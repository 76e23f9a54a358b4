"""`pigpen review`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from pigpen.cli.options import JsonFlag, TrustFlag


def command(
    file: Annotated[Path, typer.Argument(help="A saved replay.", metavar="FILE")],
    agent: Annotated[
        str | None,
        typer.Option(
            help="The model that estimates the win chances at a table that is too large to solve: "
            "champion, which is the default, or an exported CPU or run with the output "
            "win_chances. 'perfect' solves tables of 12 cards too, which takes half a minute."
        ),
    ] = None,
    keep: Annotated[
        Path | None, typer.Option(help="A folder from 'pigpen solve --keep', for exact values.")
    ] = None,
    turns: Annotated[
        bool,
        typer.Option(
            "--turns", help="List the win chances after every turn, in place of the chart."
        ),
    ] = False,
    trust: TrustFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Review a game of Buta no Shippo: its win chances, costly moves and luck.

    The review is exact at tables that can be solved in about ten seconds, and otherwise an
    estimate. It says which.
    """
    from pigpen.arena.buta.review.game import review
    from pigpen.arena.buta.review.terminal import show_review

    with redirect_stdout(sys.stderr):  # A user's policy may print.
        result = review(file, agent, keep=keep, trust=trust)
    if as_json:
        print(json.dumps(result))
    else:
        show_review(result, turns)
