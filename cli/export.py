"""`pigpen export`."""

from pathlib import Path
from typing import Annotated

import typer

from pigpen.cli.output import echo
from pigpen.core.errors import InputError


def command(
    run: Annotated[
        Path, typer.Argument(help="A run folder, finished or not, or a Stable-Baselines3 .zip.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="The file to write.")] = Path("cpu.onnx"),
    sample: Annotated[
        bool | None,
        typer.Option(
            "--sample/--best",
            help="Draw moves, or take the best. By default a run plays as trained.",
        ),
    ] = None,
) -> None:
    """Export a run's newest checkpoint, or a Stable-Baselines3 model, as one ONNX file."""
    from pigpen.train.exporting.onnx_file import export
    from pigpen.train.runs.export import export_run
    from pigpen.train.runs.folder import RunFolder

    if out.suffix.lower() != ".onnx":  # This also protects the run's other files from a typo.
        raise InputError(f"the file to write must end in .onnx, unlike {out}")
    if run.suffix.lower() == ".zip" and not run.is_dir():
        export(run, out, sample=bool(sample))
    else:
        export_run(RunFolder(run), out, sample)
    echo(f"Exported {out}")
