"""`pigpen leaderboard`."""

from pathlib import Path
from typing import Annotated

import typer

from pigpen.cli.arena_flags import SuiteFlag, report_failures
from pigpen.cli.options import AGENT_HELP, TrustFlag
from pigpen.cli.workers import WorkersFlag


def command(
    agents: Annotated[list[str] | None, typer.Argument(help=AGENT_HELP)] = None,
    suite: SuiteFlag = None,
    out: Annotated[Path, typer.Option(help="The Markdown page.")] = Path("docs/results.md"),
    workers: WorkersFlag = None,
    trust: TrustFlag = False,
) -> None:
    """Score the built-in CPUs and any other agents on the suites, and update a page's tables."""
    from pigpen.arena.report.leaderboard import update
    from pigpen.core.text import printable

    problems = update(out, agents or (), suite, workers=workers, trust=trust, progress=True)
    print(printable(f"Wrote {out}."))
    report_failures(problems)
