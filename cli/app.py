"""The list of commands, and how their errors reach the user."""

import logging
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

import typer

import pigpen
from pigpen.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130
COMMANDS = "play train export bench tournament leaderboard sweep exploit solve replay agents".split()

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

for _name in COMMANDS:
    if not find_spec(f"pigpen.cli.{_name}"):
        continue
    _module = import_module(f"pigpen.cli.{_name}")
    if hasattr(_module, "app"):
        app.add_typer(_module.app, name=_name)
    else:
        app.command(_name)(_module.command)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Train, benchmark and play agents for Buta no Shippo and Pig."""
    if version or context.invoked_subcommand is None:
        print(f"pigpen {pigpen.__version__}" if version else context.get_help())
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Bad input gets one line, and no traceback."""
    notices, log = logging.StreamHandler(sys.stderr), logging.getLogger("pigpen")
    log.addHandler(notices)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        return app(arguments, prog_name="pigpen", standalone_mode=False) or 0
    except InputError as error:
        return _fail(str(error))
    except typer.TyperException as error:
        return _fail(error.format_message())
    except OSError as error:
        return _fail(str(error))
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    finally:
        log.removeHandler(notices)


def _fail(message: str) -> int:
    print("pigpen:", " ".join(message.splitlines()), file=sys.stderr)
    return BAD_INPUT
