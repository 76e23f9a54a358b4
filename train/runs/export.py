"""Exporting a run."""

from pathlib import Path

from pigpen.core.files import PathLike, write_atomically
from pigpen.train.exporting.onnx_file import convert
from pigpen.train.runs.folder import RunFolder, library_versions


def export_run(run: RunFolder, path: PathLike | None = None, sample: bool | None = None) -> Path:
    """Export the newest checkpoint, and return the path of the file.

    Without a `path` the file goes into the run's own folder. The CPU counts as trained at those of
    the recipe's tables where the run has played.
    """
    recipe, checkpoint = run.recipe(), run.checkpoint()
    config, tables, steps = recipe.config(), recipe.tables(), checkpoint["steps"]
    content = convert(
        recipe.player(run.network(checkpoint)),
        config,
        list(dict.fromkeys(tables[index] for index in checkpoint["tables"])),
        sample=recipe.sample if sample is None else sample,
        reward=config.reward,
        training={"steps": steps, "seed": recipe.seed, "versions": library_versions()},
    )
    if path is None:
        # A folder with a `cpu.onnx` passes for a finished run, in a comparison for example.
        is_finished = run.export.exists() or steps >= recipe.steps
        path = run.export if is_finished else run.path / f"cpu-{steps}.onnx"
    write_atomically(path, content)
    return Path(path)
