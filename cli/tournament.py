"""`pigpen tournament`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from pigpen.cli.arena_flags import PrecisionFlag, SuiteFlag, report_failures
from pigpen.cli.options import AGENT_HELP, GameFlag, JsonFlag, TrustFlag, with_rule_flags
from pigpen.cli.workers import ResumeJobsFlag, SchedulerFlag, WorkersFlag, running_jobs


@with_rule_flags
def command(
    agents: Annotated[list[str], typer.Argument(help=AGENT_HELP)],
    game: GameFlag = None,
    suite: SuiteFlag = None,
    games: Annotated[
        int | None, typer.Option(help="Games for each matchup. By default 10,000, or the suite's.")
    ] = None,
    precision: PrecisionFlag = None,
    seed: Annotated[
        int | None, typer.Option(help="Picks the deals. By default 0, or the suite's.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder for the reports and finished jobs. By default one in runs/."),
    ] = None,
    workers: WorkersFlag = None,
    scheduler: SchedulerFlag = None,
    resume: ResumeJobsFlag = False,
    trust: TrustFlag = False,
    as_json: JsonFlag = False,
    *,
    rules: dict[str, Any],
) -> None:
    """Play all against all, and write ratings and a report.

    It takes from 2 to 32 agents. One that fails in play is named and left out, and the exit status
    is then 1. The same command goes on from the jobs that it has finished.
    """
    from pigpen.arena.report.terminal import show_tournament
    from pigpen.arena.tournament.round_robin import tournament

    with running_jobs():
        result = tournament(
            agents,
            game,
            suite=suite,
            games=games,
            precision=precision,
            seed=seed,
            out=out,
            workers=workers,
            scheduler=scheduler,
            resume=resume,
            trust=trust,
            progress=True,
            **rules,
        )
    if as_json:
        print(json.dumps(result))
    else:
        show_tournament(result)
    report_failures({failure["agent"]: failure["problem"] for failure in result["failures"]})
