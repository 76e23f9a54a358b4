"""The list of commands, and how their errors reach the user."""

from collections.abc import Sequence
from typing import Annotated

import typer

from pigpen.cli import (
    agents,
    bench,
    exploit,
    export,
    leaderboard,
    play,
    replay,
    review,
    solve,
    sweep,
    tournament,
    train,
)
from pigpen.cli.output import command_output, echo
from pigpen.core.errors import InputError
from pigpen.core.version import __version__

BAD_INPUT, INTERRUPTED = 2, 130

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

_COMMANDS = (
    play,
    train,
    export,
    bench,
    tournament,
    leaderboard,
    sweep,
    exploit,
    solve,
    replay,
    review,
)
for _module in _COMMANDS:
    app.command(_module.__name__.rpartition(".")[2])(_module.command)
app.add_typer(agents.app, name="agents")


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Train, benchmark and play agents for Buta no Shippo and Pig."""
    if version or context.invoked_subcommand is None:
        print(f"pigpen {__version__}" if version else context.get_help())
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Bad input gets one line, and no traceback."""
    try:
        with command_output():
            return app(arguments, prog_name="pigpen", standalone_mode=False) or 0
    except (InputError, OSError) as error:
        return _fail(str(error))
    except typer.TyperException as error:
        return _fail(error.format_message())
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED


def _fail(message: str) -> int:
    echo("pigpen: " + " ".join(message.splitlines()), err=True)
    return BAD_INPUT
