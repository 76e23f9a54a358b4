"""The two jobs of a sweep, training and measuring. Files go in and come out as bytes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pigpen.agents.exported import MAX_BYTES, ExportedAgent
from pigpen.arena.bench import evaluate
from pigpen.arena.entrants import EXPORTED, Entrant
from pigpen.arena.stats.scorecard import void_rate
from pigpen.core.errors import InputError, brief
from pigpen.core.files import read_bytes, write_atomically
from pigpen.train.loop import train_run
from pigpen.train.recipes.schema import Recipe
from pigpen.train.runs.folder import RunFolder
from pigpen.train.runs.starting import start_run

Files = Mapping[str, bytes]  # by path within a run folder

_FIGURES = ("games", "win_rate", "win_rate_ci", "illegal_actions", "truncated")


def train_one(
    recipe: Recipe, changes: dict[str, Any], opponents: Sequence[Entrant], start: Files
) -> Files:
    """Train in a scratch folder, and return the run. `start` is the run to start from, if any."""
    with TemporaryDirectory(prefix="pigpen-sweep-") as name:
        scratch = Path(name)
        names = [one.install(scratch / f"{index}.onnx") for index, one in enumerate(opponents)]
        here = recipe.changed({"opponents": names})
        if start:
            unpack_run(start, scratch / "start")
            here = here.changed({"start_from": str(scratch / "start")})
        run = start_run(here, scratch / "run", changes)
        # The run now has its own copies of the exported opponents, so they get their names back.
        for index, one in enumerate(opponents):
            names[index] = one.name if one.kind == EXPORTED else names[index]
        run.save_recipe(here.changed({"opponents": names}))
        train_run(run)
        run.save_recipe(recipe)
        return pack_run(run)


def measure_one(
    model: bytes, game: str, rules: dict[str, Any], vs: Sequence[Entrant], games: int
) -> dict[str, Any]:
    agent = ExportedAgent("the trained CPU", model)
    result = evaluate(agent, game, vs=[one.load() for one in vs], games=games, seed=0, **rules)
    return {name: result[name] for name in _FIGURES} | {"void_rate": void_rate([result])}


def pack_run(run: RunFolder) -> Files:
    """A run's files, with only the last of its checkpoints."""
    earlier = sorted(run.path.glob("checkpoints/*.pt"))[:-1]
    return {
        path.relative_to(run.path).as_posix(): read_bytes(path, MAX_BYTES)
        for path in sorted(run.path.rglob("[!.]*"))
        if path.is_file() and path not in earlier
    }


def unpack_run(files: Files, folder: Path) -> None:
    """Make the folder whole or not at all. An existing one is kept: it may be trained further."""
    if folder.exists():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        draft = Path(scratch, "run").resolve()
        for name, content in files.items():
            if not (draft / name).resolve().is_relative_to(draft):
                raise InputError(f"a run came back with a file outside its folder: {brief(name)}")
            write_atomically(draft / name, content)
        draft.rename(folder)
