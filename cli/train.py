"""`pigpen train`."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from pigpen.cli.output import echo
from pigpen.cli.training import ResumeFlag, SetFlag, training_bar
from pigpen.core.text import shell_command

_GAMES_AFTERWARDS = 4000


def command(
    recipe: Annotated[str, typer.Argument(help="A built-in recipe, a TOML file or a run folder.")],
    out: Annotated[Path | None, typer.Option(help="The run folder. By default in runs/.")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same run.")] = None,
    assignments: SetFlag = None,
    resume: ResumeFlag = False,
) -> None:
    """Train an agent, export it as cpu.onnx, and measure it."""
    from pigpen.train.recipe import load_recipe, parse_changes

    changes = parse_changes(assignments or []) | ({} if seed is None else {"seed": seed})
    wanted = load_recipe(recipe, changes)  # Report a bad recipe before importing torch.

    from pigpen.arena.bench import evaluate
    from pigpen.arena.report.terminal import show_bench
    from pigpen.train.run_folder import RunFolder, next_free_folder
    from pigpen.train.starting import resume_run, start_run
    from pigpen.train.trainer import train

    if resume:
        run = resume_run(recipe, out, changes)
    else:
        out = out or next_free_folder(Path(recipe).stem, lambda at: RunFolder(at).is_free(wanted))
        run = start_run(wanted, out, changes)
    wanted = run.recipe()
    echo(f"Training for {wanted.steps:,} steps in {run.path}", err=True)
    try:
        with training_bar(wanted.steps) as show:
            train(run, show)
    except KeyboardInterrupt:
        again = shell_command(_program(), "train", run.path, "--resume")
        echo(f"Stopped. To go on: {again}", err=True)
        raise
    echo(f"Exported {run.export}", "")
    opponent, rules = run.opponents(wanted)[0], wanted.tables()[0].options()
    show_bench(evaluate(run.export, vs=opponent, games=_GAMES_AFTERWARDS, progress=True, **rules))
    play = shell_command(_program(), "play", "--cpu", run.export)
    echo("To play against it:", f"  {play}", f"  {play} --terminal")


def _program() -> str:
    """The command as the user typed it, since its folder may not be on their PATH."""
    typed = Path(sys.argv[0])
    if typed.stem != "pigpen" or shutil.which("pigpen") == str(typed):
        return "pigpen"
    here = Path.cwd()
    return str(typed.relative_to(here) if typed.is_relative_to(here) else typed)
