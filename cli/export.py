"""`pigpen export`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from pigpen.agents.trust import require_trust, trusting
from pigpen.cli.options import TrustFlag, with_rule_flags
from pigpen.cli.output import echo
from pigpen.core.errors import InputError

_CHECKED = "For a .zip, whose spaces must agree. By default they decide."


@with_rule_flags
def command(
    run: Annotated[
        Path, typer.Argument(help="A run folder, finished or not, or a Stable-Baselines3 .zip.")
    ],
    rules: dict[str, Any],
    out: Annotated[Path, typer.Option("--out", "-o", help="The file to write.")] = Path("cpu.onnx"),
    sample: Annotated[
        bool | None,
        typer.Option(
            "--sample/--best",
            help="Draw moves, or take the best. By default a model plays as it was trained.",
        ),
    ] = None,
    game: Annotated[str | None, typer.Option("--game", help=_CHECKED)] = None,
    memory: Annotated[str | None, typer.Option("--memory", help=_CHECKED)] = None,
    encoding: Annotated[str | None, typer.Option("--encoding", help=_CHECKED)] = None,
    trust: TrustFlag = False,
) -> None:
    """Export a run's newest checkpoint, or a Stable-Baselines3 model, as one ONNX file.

    A .zip does not record its table, so name that with the rule flags.
    """
    if out.suffix.lower() != ".onnx":  # This also protects the run's other files from a typo.
        raise InputError(f"the file to write must end in .onnx, unlike {out}")
    with trusting(trust):
        if run.suffix.lower() == ".zip" and not run.is_dir():
            require_trust(run)  # Asking this early saves the wait for torch.
            from pigpen.train import export

            export(run, out, game, memory, sample, encoding=encoding, **rules)
        elif rules or game or memory or encoding:
            raise InputError("a run records its game, rules, memory and encoding; leave them out")
        else:
            from pigpen.train.runs.export import export_run
            from pigpen.train.runs.folder import RunFolder

            export_run(RunFolder(run), out, sample)
    echo(f"Exported {out}")
