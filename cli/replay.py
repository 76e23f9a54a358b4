"""`pigpen replay`."""

from pathlib import Path
from typing import Annotated

import typer

from pigpen.cli.output import echo
from pigpen.cli.play import NoBrowserFlag, PortFlag, TerminalFlag

_GIF_HELP = (
    "Write an animation here instead, with a frame for each step, or 1,000 evenly spaced ones. "
    "It replaces a GIF that this command made, and no other file."
)


def command(
    file: Annotated[Path, typer.Argument(help="A saved replay or a recording.", metavar="FILE")],
    terminal: TerminalFlag = False,
    gif: Annotated[Path | None, typer.Option(help=_GIF_HELP, metavar="FILE")] = None,
    port: PortFlag = None,
    no_browser: NoBrowserFlag = False,
) -> None:
    """Step through a saved game, or make a GIF of it.

    The game opens in the browser. One that the browser cannot show opens in the terminal.
    """
    from pigpen.envs.replay import count_steps, load_replay
    from pigpen.play.web.parts import has_browser_part

    record = load_replay(file)
    if gif:
        from pigpen.play.gif import write_gif

        frames = write_gif(record, gif)
        echo(f"Wrote {gif}: {_describe_frames(frames, count_steps(record))}.")
        if not terminal:
            return
    if terminal or not has_browser_part(record.game):
        from pigpen.play.terminal.replay import step_through

        step_through(record)
    else:
        from pigpen.play.web.server import serve_replay

        serve_replay(record, port=port, open_browser=not no_browser)


def _describe_frames(frames: int, steps: int) -> str:
    if frames == 1:
        return "1 frame"
    if frames <= steps:
        return f"{frames:,} frames, evenly spaced over {steps:,} steps"
    return f"{frames:,} frames"
