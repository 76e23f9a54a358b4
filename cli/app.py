"""The list of commands, and how their errors reach the user."""

import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from pigpen.cli import (
    agents,
    bench,
    compare,
    exploit,
    export,
    leaderboard,
    play,
    replay,
    solve,
    sweep,
    tournament,
    train,
)
from pigpen.cli.output import command_output, echo
from pigpen.core.errors import InputError
from pigpen.core.version import __version__
from pigpen.envs.registry import registrations, warn_once

BAD_INPUT, INTERRUPTED = 2, 130

Command = Callable[..., None]

# In the order of `pigpen --help`. The commands of single games follow them.
_SHARED_COMMANDS: dict[str, Command] = {
    "play": play.command,
    "train": train.command,
    "export": export.command,
    "bench": bench.command,
    "compare": compare.command,
    "tournament": tournament.command,
    "leaderboard": leaderboard.command,
    "sweep": sweep.command,
    "exploit": exploit.command,
    "replay": replay.command,
    "solve": solve.command,
}


def commands() -> dict[str, Command]:
    """Every command by its name, apart from the group `pigpen agents`."""
    found = dict(_SHARED_COMMANDS)
    for game in registrations():
        own = None if game.commands is None else game.commands.load_or_warn(dict)
        for name, command in (own or {}).items():
            if name in found or name == "agents":
                warn_once(f"Pigpen leaves out the command {name!r} of {game.name}: it is taken")
            else:
                found[name] = command
    return found


def _app(arguments: Sequence[str]) -> typer.Typer:
    """Only the command that is run gets its flags. The others need just their line of help."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(root)
    chosen = next((word for word in arguments if not word.startswith("-")), None)
    for name, command in commands().items():
        app.command(name, help=command.__doc__)(command if name == chosen else lambda: None)
    app.add_typer(agents.app, name="agents")
    return app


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
            app = _app(sys.argv[1:] if arguments is None else arguments)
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
