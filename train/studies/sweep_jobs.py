"""The two jobs of a sweep, training and measuring. Files go in and come out as bytes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pigpen.agents.agent import Agent
from pigpen.agents.exported import MAX_BYTES, ExportedAgent
from pigpen.arena.bench import evaluate
from pigpen.arena.entrants import Entrant
from pigpen.arena.stats.scorecard import void_rate
from pigpen.core.errors import InputError, brief
from pigpen.core.files import read_bytes, write_atomically
from pigpen.games.options import Rules
from pigpen.train.algos.recipe import PolicyRecipe, Recipe
from pigpen.train.loop import train_run
from pigpen.train.runs.folder import RunFolder
from pigpen.train.runs.script_code import script_code_installed
from pigpen.train.runs.starting import start_run

# The files of a run folder, by their paths within it.
Files = Mapping[str, bytes]
# What a recipe's `start_from` names: a run to go on from, or an agent to imitate.
Start = Files | Entrant | None

TRAINED = "the trained CPU"


def train_one(
    recipe: Recipe,
    changes: dict[str, Any],
    opponents: Sequence[Entrant],
    start: Start,
    script_code: dict[str, bytes],
) -> Files:
    """Train in a scratch folder, on what came with the job, and return the run.

    `opponents` are those of the training, and then those of the evaluation.
    """
    with TemporaryDirectory(prefix="pigpen-sweep-") as name, script_code_installed(script_code):
        scratch = Path(name)
        local_recipe = _with_local_files(recipe, opponents, start, scratch)
        run = _ScratchRun(start_run(local_recipe, scratch / "run", changes).path, opponents)
        train_run(run)
        run.save_recipe(recipe)
        return pack_run(run)


def _with_local_files(
    recipe: Recipe, opponents: Sequence[Entrant], start: Start, scratch: Path
) -> Recipe:
    """Put what came with the job into `scratch`, and make the recipe name it there."""
    changes: dict[str, Any] = {}
    if isinstance(start, Entrant):
        changes["start_from"] = start.install(scratch / "teacher.onnx")
    elif start:
        unpack_run(start, scratch / "start")
        changes["start_from"] = scratch / "start"
    names = [one.install(scratch / f"{index}.onnx") for index, one in enumerate(opponents)]
    in_training = len(recipe.opponent_names())
    if isinstance(recipe, PolicyRecipe):
        changes["opponents"] = names[:in_training]
    if recipe.evaluation:
        changes["evaluation.opponents"] = names[in_training:]
    return recipe.changed(changes)


class _ScratchRun(RunFolder):
    """Its recipe names scratch files, but its logs call the opponents by their real names."""

    def __init__(self, path: Path, opponents: Sequence[Entrant]) -> None:
        super().__init__(path)
        self._names = [one.name for one in opponents]

    def _load(self, names: Sequence[str], first: int, game: str, seed: int) -> list[Agent]:
        agents = super()._load(names, first, game, seed)
        for agent, name in zip(agents, self._names[first:], strict=False):
            agent.name = name
        return agents


def measure_one(model: bytes, table: Rules, vs: Sequence[Entrant], games: int) -> dict[str, Any]:
    """The figures of a `SweepRun`, for an exported CPU."""
    agent, loaded = ExportedAgent(TRAINED, model), {one: one.load() for one in set(vs)}
    result = evaluate(agent, vs=[loaded[one] for one in vs], games=games, **table.model_dump())
    return {
        "model_hash": agent.model_hash,
        "games": result["games"],
        "win_rate": result["win_rate"],
        "win_rate_ci": result["win_rate_ci"],
        "illegal_actions": result["illegal_actions"],
        "truncated": result["truncated"],
        "untrained": result["untrained"],
        "void_rate": void_rate([result]),
    }


def pack_run(run: RunFolder) -> Files:
    """A run's files, with only the last of its checkpoints."""
    earlier = run.checkpoint_files()[:-1]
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
