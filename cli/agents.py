"""`pigpen agents`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pigpen.agents import library
from pigpen.agents.trust import trusting
from pigpen.cli.options import TrustFlag
from pigpen.cli.output import echo
from pigpen.core.errors import InputError
from pigpen.core.text import printable
from pigpen.envs.registry import game_names, get_game

if TYPE_CHECKING:
    from pigpen.agents.exported import ExportedAgent

_MOST_TABLES_NAMED = 2

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def show(context: typer.Context) -> None:
    """List the CPUs, and keep exported ones under names of your own."""
    if context.invoked_subcommand:
        return
    from pigpen.agents.catalog import built_in_cpus

    _print_list(
        "Built in",
        [
            (name, game, cpu.about)
            for game in game_names()
            for name, cpu in built_in_cpus(get_game(game)).items()
        ],
    )
    saved = [_saved_row(name, path) for name, path in library.saved_agents().items()]
    print()
    _print_list(f"Saved in {library.folder()}", saved)
    if not saved:
        print("  None yet. 'pigpen agents add cpu.onnx --name NAME' saves one.")


@app.command()
def add(
    file: Annotated[Path, typer.Argument(help="An .onnx, SB3 .zip or run folder.", metavar="FILE")],
    name: Annotated[str | None, typer.Option(help="By default the file's or folder's.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite that name.")] = False,
    trust: TrustFlag = False,
) -> None:
    """Check an exported CPU, and copy it into the agent folder."""
    from pigpen.agents.catalog import built_in_cpus

    with trusting(trust):
        agent = _load(str(file), file)
    if name is None:
        name = file.resolve().name if file.is_dir() else file.stem
    built_in = [cpu for game in game_names() for cpu in built_in_cpus(get_game(game))]
    path = library.add(name, agent.content, built_in, replace)
    echo(f"Saved {name} as {path}.", f"Play against it with: pigpen play --cpu {name}")


@app.command()
def remove(name: Annotated[str, typer.Argument(help="A saved agent.", metavar="NAME")]) -> None:
    """Delete an agent from the agent folder."""
    library.remove(name)
    echo(f"Removed {name}.")


def _load(name: str, path: Path) -> "ExportedAgent":
    from pigpen.agents.exported import ExportedAgent
    from pigpen.agents.loader import load_file

    agent = load_file(path, name)
    assert isinstance(agent, ExportedAgent)
    return agent


def _saved_row(name: str, path: Path) -> tuple[str, str, str]:
    try:
        agent = _load(name, path)
    except InputError as error:
        return name, "", f"Unusable: {error}"
    tables = [table.label() for table in agent.trained_tables()]
    if len(tables) > _MOST_TABLES_NAMED:
        tables[_MOST_TABLES_NAMED:] = [f"and {len(tables) - _MOST_TABLES_NAMED} more"]
    steps = agent.metadata.training.get("steps")
    length = f" for {steps:,} steps" if type(steps) is int else ""
    place = "; ".join(tables) or "an unknown table"
    memory = agent.memory + ", with a state" * agent.stateful
    return name, agent.game.name, f"Trained{length} on {place}. Memory: {memory}."


def _print_list(title: str, rows: Iterable[tuple[str, str, str]]) -> None:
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
