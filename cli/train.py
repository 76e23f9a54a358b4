"""`pigpen train`."""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pigpen.cli.options import TrustFlag
from pigpen.cli.output import echo
from pigpen.cli.training import ResumeFlag, RunSeedFlag, SetFlag
from pigpen.core.text import shell_command
from pigpen.envs.registry import find_registration

if TYPE_CHECKING:
    from pigpen.train.training import TrainedRun

_GAMES_AFTERWARDS = 2000


def command(
    recipe: Annotated[
        str,
        typer.Argument(help="A built-in recipe such as buta-quick, a TOML file, or a run folder."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            help="A new or empty folder for the run. By default runs/RECIPE, then runs/RECIPE-2."
        ),
    ] = None,
    seed: RunSeedFlag = None,
    workers: Annotated[
        int | None,
        typer.Option(
            help="How many processes train the run together, for mappo and td. The default is the "
            "recipe's, or 1."
        ),
    ] = None,
    assignments: SetFlag = None,
    resume: ResumeFlag = False,
    trust: TrustFlag = False,
) -> None:
    """Train an agent, export it as cpu.onnx, and measure it.

    The run folder gets the recipe, checkpoints, a log with its learning curve, and the CPU. At the
    end the CPU plays 2,000 games against the recipe's first opponent, and 400 against the champion.
    """
    from pigpen.train.runs.quick_imports import quick_imports
    from pigpen.train.runs.worker_processes import other_processes

    # The other workers start first, so that they import torch while this process does.
    with other_processes(workers or 1):
        with quick_imports():
            from pigpen.train.recipes.loading import parse_changes
            from pigpen.train.training import Interrupted, train

        changes = parse_changes(assignments or [])
        if workers is not None:
            changes["workers"] = workers
        try:
            run = train(
                recipe,
                out,
                seed,
                changes=changes,
                resume=resume,
                games=_GAMES_AFTERWARDS,
                progress=True,
                trust=trust,
            )
        except Interrupted as stop:
            again = shell_command(_program(), "train", stop.path, "--resume")
            echo(f"Stopped. To go on: {again}", err=True)
            raise
    _show(run)


def _show(run: "TrainedRun") -> None:
    from pigpen.arena.report.terminal import show_bench
    from pigpen.arena.report.wording import percent, span

    echo(f"Exported {run.export}", "")
    show_bench(run.result)
    if versus := run.against_champion:
        echo(
            f"Against the champion it wins {percent(versus['win_rate'], 1)} "
            f"({span(versus['win_rate_ci'], '.1%')}) of {versus['games']:,} games."
        )
    play = shell_command(_program(), "play", "--cpu", run.export)
    echo("", "To play against it:")
    if find_registration(run.result["game"]).browser:
        echo(f"  {play}")
    echo(f"  {play} --terminal")


def _program() -> str:
    """The command as the user typed it, since its folder may not be on their PATH."""
    typed = Path(sys.argv[0])
    if typed.stem != "pigpen" or shutil.which("pigpen") == str(typed):
        return "pigpen"
    here = Path.cwd()
    return str(typed.relative_to(here) if typed.is_relative_to(here) else typed)
