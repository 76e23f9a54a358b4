"""`pigpen agents`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from pigpen.agents.trust import trusting
from pigpen.cli.options import TrustFlag
from pigpen.cli.output import echo
from pigpen.core.errors import InputError
from pigpen.core.text import printable
from pigpen.envs.registry import all_games

if TYPE_CHECKING:
    from pigpen.agents.exported import ExportedAgent

_MOST_TABLES_NAMED = 2
_FILE = "An .onnx file, a Stable-Baselines3 .zip or the folder of a finished run."
_NAME = (
    "A short name of letters, digits, '_', '-' and '.', which no built-in CPU has. "
    "By default it is the name of the file or folder."
)
_REPLACE = "Overwrite a saved agent of that name."

app = typer.Typer(rich_markup_mode=None)


class _Row(NamedTuple):
    name: str
    game: str
    about: str


@app.callback(invoke_without_command=True)
def show(context: typer.Context) -> None:
    """List the CPUs, and keep exported ones under names of your own.

    Saved CPUs are kept in the agent folder, which is $PIGPEN_AGENTS, or else pigpen/agents in your
    data directory.
    """
    if context.invoked_subcommand:
        return
    from pigpen.agents import library
    from pigpen.agents.catalog import built_in_cpus

    _print_list(
        "Built in",
        [
            _Row(name, game.name, cpu.about)
            for game in all_games()
            for name, cpu in built_in_cpus(game).items()
        ],
    )
    saved = [_saved_row(name, path) for name, path in library.saved_agents().items()]
    print()
    _print_list(f"Saved in {library.folder()}", saved)
    if not saved:
        print("  None yet. 'pigpen agents add cpu.onnx --name NAME' saves one.")


@app.command()
def add(
    file: Annotated[Path, typer.Argument(help=_FILE, metavar="FILE")],
    name: Annotated[str | None, typer.Option(help=_NAME)] = None,
    replace: Annotated[bool, typer.Option("--replace", help=_REPLACE)] = False,
    trust: TrustFlag = False,
) -> None:
    """Check an exported CPU, and copy it into the agent folder.

    Its name then works wherever an agent is named, unless a file in the current folder has it too.
    """
    from pigpen.agents import library
    from pigpen.agents.catalog import built_in_cpus

    with trusting(trust):
        agent = _load(str(file), file)
    if name is None:
        name = file.resolve().name if file.is_dir() else file.stem
    built_in = [cpu for game in all_games() for cpu in built_in_cpus(game)]
    path = library.add(name, agent.content, built_in, replace)
    echo(f"Saved {name} as {path}.", f"Play against it with: pigpen play --cpu {name}")


@app.command()
def remove(
    name: Annotated[str, typer.Argument(help="A saved CPU.", metavar="NAME")],
) -> None:
    """Delete an agent from the agent folder."""
    from pigpen.agents import library

    library.remove(name)
    echo(f"Removed {name}.")


def _load(name: str, path: Path) -> "ExportedAgent":
    from pigpen.agents.exported import ExportedAgent
    from pigpen.agents.loader import load_file

    agent = load_file(path, name)
    assert isinstance(agent, ExportedAgent)
    return agent


def _saved_row(name: str, path: Path) -> _Row:
    try:
        agent = _load(name, path)
    except InputError as error:
        return _Row(name, "", f"Unusable: {error}")
    tables = [table.label() for table in agent.trained_tables()]
    if len(tables) > _MOST_TABLES_NAMED:
        tables[_MOST_TABLES_NAMED:] = [f"and {len(tables) - _MOST_TABLES_NAMED} more"]
    steps = agent.metadata.training.get("steps")
    length = f" for {steps:,} steps" if type(steps) is int else ""
    place = "; ".join(tables) or "an unknown table"
    memory = f"{agent.memory}, with a state" if agent.stateful else agent.memory
    return _Row(name, agent.game.name, f"Trained{length} on {place}. Memory: {memory}.")


def _print_list(title: str, rows: Iterable[_Row]) -> None:
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, emoji=False, highlight=False)
    console.print(printable(title), style="bold", soft_wrap=True)
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    table.add_column(no_wrap=True, style="cyan")
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    if table.row_count:
        console.print(table)
