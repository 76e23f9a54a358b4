"""Exporting a run."""

from pigpen.core.files import PathLike, write_atomically
from pigpen.train.exporting.onnx_file import convert
from pigpen.train.runs.folder import RunFolder, library_versions


def export_run(run: RunFolder, path: PathLike, sample: bool | None = None) -> None:
    """Export the newest checkpoint, as trained at the tables where it has played."""
    recipe, checkpoint = run.recipe(), run.checkpoint()
    config, tables = recipe.config(), recipe.tables()
    content = convert(
        recipe.player(run.network(checkpoint)),
        config,
        list(dict.fromkeys(tables[index] for index in checkpoint["tables"])),
        sample=recipe.sample if sample is None else sample,
        reward=config.reward,
        training={
            "steps": checkpoint["steps"],
            "seed": recipe.seed,
            "versions": library_versions(),
        },
    )
    write_atomically(path, content)
