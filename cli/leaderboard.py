"""`pigpen leaderboard`."""

from pathlib import Path
from typing import Annotated

import typer

from pigpen.cli.arena_flags import report_failures
from pigpen.cli.options import AGENT_HELP, TrustFlag
from pigpen.cli.output import echo
from pigpen.cli.workers import WorkersFlag


def command(
    entrants: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[AGENT|RESULT.json]...",
            help=f"{AGENT_HELP} Or a file with what 'pigpen bench --suite NAME --json' printed.",
        ),
    ] = None,
    suite: Annotated[
        str | None,
        typer.Option(
            help="The one suite to update. By default all, or if only results are given, theirs."
        ),
    ] = None,
    out: Annotated[
        Path,
        typer.Option(
            help="The Markdown page. The results of board.md are kept in the folder board."
        ),
    ] = Path("docs/results.md"),
    workers: WorkersFlag = None,
    trust: TrustFlag = False,
) -> None:
    """Enter agents, or other people's results, on a leaderboard.

    The page keeps its earlier entrants, and always has the built-in CPUs. A model whose result is
    already stored is not played again.
    """
    from pigpen.arena.leaderboard.update import results_folder, update

    page = out.expanduser()
    problems = update(page, entrants or (), suite, workers=workers, trust=trust, progress=True)
    echo(f"Wrote {page}, from the results in {results_folder(page)}.")
    report_failures(problems)
