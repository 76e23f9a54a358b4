"""`pigpen replay`."""

from pathlib import Path
from typing import Annotated

import typer

from pigpen.cli.output import echo
from pigpen.cli.play import NoBrowserFlag, PortFlag, TerminalFlag
from pigpen.core.errors import InputError


def command(
    file: Annotated[Path, typer.Argument(help="A saved replay.", metavar="FILE")],
    terminal: TerminalFlag = False,
    gif: Annotated[Path | None, typer.Option(help="Write an animation here instead.")] = None,
    port: PortFlag = None,
    no_browser: NoBrowserFlag = False,
) -> None:
    """Step through a saved game, or make a GIF of it."""
    from pigpen.envs.replay import count_steps, load_replay

    record = load_replay(file)
    if gif:
        from pigpen.play.gif import write_gif

        if gif.exists() and gif.samefile(file):
            raise InputError(f"--gif would overwrite the replay {file}; choose another name")
        frames, moments = write_gif(record, gif), count_steps(record) + 1
        spaced = f", evenly spaced over {moments - 1:,} steps" * (frames < moments)
        echo(f"Wrote {gif}: {frames:,} frame{'s' * (frames > 1)}{spaced}.")
    if terminal:
        from pigpen.play.terminal.replay import step_through

        step_through(record)
    elif not gif:
        from pigpen.play.web.server import serve_replay

        serve_replay(record, port=port, open_browser=not no_browser)
