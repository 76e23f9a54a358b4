"""`pigpen export`."""

import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NamedTuple

import typer

from pigpen.agents.trust import require_trust, trusting
from pigpen.cli.options import GameFlag, TrustFlag, with_rule_flags
from pigpen.cli.output import echo
from pigpen.core.errors import InputError
from pigpen.core.text import shell_command

_AGENT = (
    "A run folder, finished or not, or a Stable-Baselines3 .zip. With --web also a champion, "
    "a saved CPU, an .onnx file, or a model as module:attribute."
)
_OUT = (
    "The .onnx file to write, or to replace. By default a run's goes into its folder, and a .zip's "
    "is a new cpu.onnx here."
)
_WEB = "Write a folder for browsers and Node instead. It must be new, empty or an earlier export."
_SAMPLE = "Draw each move, or take the best. By default a model plays as it was trained."
_MEMORY = "The memory level that a .zip must have. By default its stored spaces decide."
_ENCODING = "The encoding that a .zip must have. By default its stored spaces decide."
_DEFAULT_FILE = Path("cpu.onnx")


class _Flags(NamedTuple):
    sample: bool | None
    game: str | None
    memory: str | None
    encoding: str | None
    rules: dict[str, Any]


@with_rule_flags
def command(
    agent: Annotated[str, typer.Argument(help=_AGENT, metavar="AGENT")],
    rules: dict[str, Any],
    out: Annotated[Path | None, typer.Option("--out", "-o", metavar="FILE", help=_OUT)] = None,
    web: Annotated[Path | None, typer.Option(metavar="FOLDER", help=_WEB)] = None,
    sample: Annotated[bool | None, typer.Option("--sample/--best", help=_SAMPLE)] = None,
    game: GameFlag = None,
    memory: Annotated[str | None, typer.Option("--memory", help=_MEMORY)] = None,
    encoding: Annotated[str | None, typer.Option("--encoding", help=_ENCODING)] = None,
    trust: TrustFlag = False,
) -> None:
    """Export a run or a model as one ONNX file, or a CPU for the web.

    A run gives its newest checkpoint. Without --out that renews the run's own cpu.onnx, or becomes
    cpu-STEPS.onnx in its folder while the run is unfinished.

    A .zip does not record its table, so name that with the rule flags. With --web they also
    choose the table that the CPU plays at unless its game names another.
    """
    if out and web:
        raise InputError("--web writes cpu.onnx into its folder; leave out --out")
    flags = _Flags(sample, game, memory, encoding, rules)
    with trusting(trust):
        if web:
            _export_for_web(agent, web, flags)
        else:
            echo(f"Exported {_export_file(Path(agent), out, flags)}")


def _export_file(source: Path, out: Path | None, flags: _Flags) -> Path:
    """Returns the file that was written."""
    if out and out.suffix.lower() != ".onnx":  # This also protects a run's other files from a typo.
        raise InputError(f"the file to write must end in .onnx, unlike {out}")
    if _is_zip(source):
        if out is None and os.path.lexists(_DEFAULT_FILE):
            raise InputError(
                f"{_DEFAULT_FILE} exists already; name another file with --out, "
                f"or replace it with --out {_DEFAULT_FILE}"
            )
        return _export_zip(source, out or _DEFAULT_FILE, flags)
    if not source.is_dir():
        raise InputError(f"{source} is not a run folder or a .zip; other agents need --web")
    if flags.rules or flags.game or flags.memory or flags.encoding:
        raise InputError("a run records its game, rules, memory and encoding; leave them out")
    return _export_run(source, out, flags.sample)


def _export_for_web(given: str, folder: Path, flags: _Flags) -> None:
    from pigpen.agents.exported import ExportedAgent
    from pigpen.agents.loader import RUN_EXPORT, load_agent, load_file
    from pigpen.agents.tables import choose_table, game_of
    from pigpen.play.live_game import warns_of
    from pigpen.play.web_export.folder import export_for_web

    path = Path(given)
    # The folder is made to be published, so its CPU is named without the path to it.
    name = re.sub(r"(?i)\.(onnx|zip)$", "", Path(os.path.abspath(path)).name)  # noqa: PTH100
    is_unfinished_run = (path / "checkpoints").is_dir() and not (path / RUN_EXPORT).exists()
    agent: Any = given
    with TemporaryDirectory() as scratch:
        if _is_zip(path):
            agent = load_file(_export_zip(path, Path(scratch, RUN_EXPORT), flags), name)
        elif flags.memory or flags.encoding:
            raise InputError("--memory and --encoding are for a .zip; leave them out")
        elif is_unfinished_run:
            agent = load_file(_export_run(path, Path(scratch, RUN_EXPORT), flags.sample), name)
    agent = load_agent(agent, game_of([agent], flags.game).id)
    if not isinstance(agent, ExportedAgent):
        raise InputError(
            f"{given} is not a network, so it cannot be exported; name a champion, a run, "
            "a model or an .onnx file"
        )
    table = choose_table(agent.game, [agent], flags.rules)
    kept = export_for_web(agent, folder, name, table, flags.sample)
    echo(f"Exported {name} to {folder}, for {agent.game.title} with {table.label()}.")
    if warns_of(agent, table):
        echo("It was not trained at that table, so it may play badly there.")
    if kept:
        echo(f"Kept your changes to {', '.join(kept)}.")
    echo("Next:", f"  {shell_command('cd', folder)}", "  npm install")
    if (folder / "index.html").exists():
        echo("  python -m http.server --bind 127.0.0.1    # and play at http://127.0.0.1:8000")


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def _export_zip(path: Path, out: Path, flags: _Flags) -> Path:
    require_trust(path)  # Asking this early saves the wait for torch.
    from pigpen.train import export

    export(
        path, out, flags.game, flags.memory, flags.sample, encoding=flags.encoding, **flags.rules
    )
    return out


def _export_run(path: Path, out: Path | None, sample: bool | None) -> Path:
    from pigpen.train.runs.export import export_run
    from pigpen.train.runs.folder import RunFolder

    return export_run(RunFolder(path), out, sample)
