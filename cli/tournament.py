"""`pigpen tournament`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from pigpen.cli.arena_flags import (
    OptionalSeedFlag,
    PrecisionFlag,
    SuiteFlag,
    refuse_both,
    report_failures,
)
from pigpen.cli.options import AGENT_HELP, GameFlag, JsonFlag, with_rule_flags
from pigpen.cli.workers import SchedulerFlag, WorkersFlag


@with_rule_flags
def command(
    agents: Annotated[list[str], typer.Argument(help=AGENT_HELP)],
    game: GameFlag = None,
    suite: SuiteFlag = None,
    games: Annotated[
        int | None, typer.Option(help="Games for each matchup. By default 10,000, or the suite's.")
    ] = None,
    precision: PrecisionFlag = None,
    seed: OptionalSeedFlag = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder for the reports and finished jobs. By default one in runs/."),
    ] = None,
    workers: WorkersFlag = None,
    scheduler: SchedulerFlag = None,
    as_json: JsonFlag = False,
    *,
    rules: dict[str, Any],
) -> None:
    """Play all against all, and write ratings and a report. Run it again to resume."""
    from pigpen.arena.report import results, terminal
    from pigpen.arena.tournament.round_robin import Tournament
    from pigpen.core.text import printable

    refuse_both(games, precision)
    with redirect_stdout(sys.stderr):  # A user's policy may print.
        tournament = Tournament.of(
            agents, game, suite=suite, games=games, precision=precision, seed=seed, rules=rules
        )
        folder = out or Path("runs", f"tournament-{tournament.name}")
        results.check_folder(folder)
        jobs = folder / results.JOBS
        try:
            result = tournament.play(jobs, workers=workers, scheduler=scheduler, progress=True)
        except KeyboardInterrupt:
            print("Stopped. Finished jobs are kept, and the same command goes on from there.")
            raise
    results.save(result, folder)
    if as_json:
        print(json.dumps(result))
    else:
        terminal.show_tournament(result)
    where = printable(f"Wrote {folder / results.REPORT}, with JSON and CSV beside it.")
    print(where, file=sys.stderr if as_json else sys.stdout)
    report_failures({failure["agent"]: failure["problem"] for failure in result["failures"]})
