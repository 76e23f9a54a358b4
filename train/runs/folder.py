"""A run folder: its recipe, its metadata and its checkpoints."""

import io
import json
import logging
import platform
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock
import tomli_w
import torch
from torch import nn

from pigpen.agents.agent import Agent
from pigpen.agents.exported import ExportedAgent
from pigpen.agents.loader import RUN_EXPORT, load_agent, load_file
from pigpen.core.errors import InputError, check_format
from pigpen.core.files import PathLike, folder_contents, read_json, write_atomically
from pigpen.core.migrations.runs import migrated_checkpoint
from pigpen.envs.registry import get_game
from pigpen.train.algos.recipe import Recipe
from pigpen.train.dotted_keys import as_toml
from pigpen.train.recipes.loading import MAX_BYTES, RUN_FACTS, RUN_RECIPE, load_recipe

FORMAT = 2
KEPT_CHECKPOINTS = 3

_LIBRARIES = ("pigpen", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib", "gymnasium")
_LOCK = ".lock"
# `run.json` has this name until the folder is complete, which marks a start that was cut short.
_DRAFT_FACTS = ".run.json.draft"
# A checkpoint is named after its steps. A file with any other name is the user's own.
_STEP_DIGITS = 13
_log = logging.getLogger("pigpen")


class RunFolder:
    """The files of one run, which need not exist yet. docs/formats/runs.md describes them."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.export = self.path / RUN_EXPORT

    @property
    def exists(self) -> bool:
        return (self.path / RUN_FACTS).is_file()

    def create(self, recipe: Recipe, opponents: Sequence[Agent], changes: dict[str, Any]) -> None:
        """Begin a run in a free folder. `changes` are those made to its recipe file.

        `opponents` are those of the training, and then those of the evaluation.
        """
        self.refuse_if_used(recipe)
        with self.locked():
            self.refuse_if_used(recipe)  # Another process may have been quicker.
            facts = {
                "format": FORMAT,
                "env_id": get_game(recipe.game).env_id,
                "seed": recipe.seed,
                "changes": as_toml(changes),
                "versions": {"python": platform.python_version(), **library_versions()},
            }
            draft = self.path / _DRAFT_FACTS
            write_atomically(draft, json.dumps(facts, indent=2, default=str) + "\n")
            (self.path / RUN_FACTS).unlink(missing_ok=True)
            with suppress(FileNotFoundError):  # An earlier attempt may have had other opponents.
                shutil.rmtree(self.path / "opponents")
            # A copy keeps the run going if the original is moved or trained further.
            for index, agent in enumerate(opponents):
                if isinstance(agent, ExportedAgent):
                    write_atomically(self._opponent_file(index), agent.content)
            self.save_recipe(recipe)
            draft.replace(self.path / RUN_FACTS)

    def is_free(self, recipe: Recipe) -> bool:
        """Whether `recipe` can start here with nothing lost.

        It can in a new or empty folder, in one that a failed start left incomplete, and in a run
        of the same recipe that failed before its first checkpoint.
        """
        if self.path.is_file():
            return False
        names = {item.name for item in folder_contents(self.path) if not item.match(".*.part")}
        names.discard(_LOCK)
        made_at_start = {_DRAFT_FACTS, RUN_FACTS, RUN_RECIPE, "opponents", "checkpoints"}
        if not names.issubset(made_at_start) or self.checkpoint_files():
            return False
        if not names or _DRAFT_FACTS in names:
            return True
        with suppress(InputError):
            return self.recipe() == recipe
        return False

    def refuse_if_used(self, recipe: Recipe) -> None:
        if self.is_free(recipe):
            return
        if self.exists:
            raise InputError(
                f"{self.path} already holds a run; add --resume to go on, or choose another --out"
            )
        raise InputError(f"{self.path} is not an empty folder; choose another --out")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from training here."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {self.path}: {error.strerror}") from error
        try:
            with filelock.FileLock(self.path / _LOCK, timeout=0):
                yield
        except filelock.Timeout:
            raise InputError(f"another process is training in {self.path}") from None

    def facts(self) -> dict[str, Any]:
        """The content of `run.json`, if this Pigpen can read the run."""
        if not self.exists:
            raise InputError(f"{self.path} is not a run folder: it has no run.json")
        facts = read_json(self.path / RUN_FACTS, MAX_BYTES)
        found = facts.get("format") if isinstance(facts, dict) else None
        check_format(f"the run in {self.path}", found, FORMAT)
        return dict(facts)

    def upgrade(self) -> None:
        """Mark an older folder before it gets checkpoints that its own release cannot read."""
        if (facts := self.facts())["format"] < FORMAT:
            facts |= {"format": FORMAT, "env_id": get_game(self.recipe().game).env_id}
            write_atomically(self.path / RUN_FACTS, json.dumps(facts, indent=2) + "\n")

    def recipe(self) -> Recipe:
        self.facts()  # This refuses a folder that is no run, or is too new.
        return load_recipe(self.path / RUN_RECIPE, quiet=True)

    def save_recipe(self, recipe: Recipe) -> None:
        write_atomically(self.path / RUN_RECIPE, tomli_w.dumps(recipe.plain()))

    def opponents(self, recipe: Recipe) -> list[Agent]:
        """The recipe's opponents, from this run's copies where it has them."""
        return self._load(recipe.opponent_names(), 0, recipe.game, recipe.seed)

    def evaluation_opponents(self, recipe: Recipe) -> list[Agent]:
        """The opponents of the evaluation. They are alike whatever the run's seed."""
        names, first = recipe.evaluation_opponent_names(), len(recipe.opponent_names())
        return self._load(names, first, recipe.game, 0)

    def _load(self, names: Sequence[str], first: int, game: str, seed: int) -> list[Agent]:
        """The agents of `names`, whose copies are numbered from `first` on."""
        agents = []
        for index, name in enumerate(names, first):
            copy = self._opponent_file(index)
            agents.append(load_file(copy, name) if copy.is_file() else load_agent(name, game, seed))
        return agents

    def save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Write a checkpoint, and delete all but the last few before it."""
        content, steps = io.BytesIO(), checkpoint["steps"]
        torch.save({"format": FORMAT, **checkpoint}, content)
        write_atomically(
            self.path / "checkpoints" / f"{steps:0{_STEP_DIGITS}}.pt", content.getvalue()
        )
        earlier = [path for path in self.checkpoint_files() if int(path.stem) <= steps]
        for stale in [*earlier[:-KEPT_CHECKPOINTS], *self.path.glob("checkpoints/.*.part")]:
            with suppress(PermissionError):  # Windows cannot delete a file that is open elsewhere.
                stale.unlink()

    def last_checkpoint(self) -> dict[str, Any] | None:
        """The newest checkpoint that is whole, or `None` if none has been written."""
        if (stored := self._newest_whole()) is None:
            return None
        recipe = self.recipe()
        check_format(f"the checkpoint in {self.path}", stored.get("format", 1), FORMAT)
        with self.blaming_recipe():
            checkpoint = migrated_checkpoint(stored, recipe.plain(), len(recipe.tables()))
            then, now = checkpoint["fixed"], recipe.fixed()
            if then:  # A checkpoint of format 1 does not say what it was made for.
                for key in then | now:
                    if then.get(key) != now.get(key):
                        raise ValueError(f"it was made for {key}={then.get(key)!r}")
        return checkpoint

    @contextmanager
    def blaming_recipe(self) -> Iterator[None]:
        """Blame the recipe for what goes wrong in loading a checkpoint that is whole."""
        try:
            yield
        except InputError:
            raise
        except (LookupError, RuntimeError, ValueError) as error:
            # A plain `ValueError` is one of ours, and is worded for the user.
            cause = error if type(error) is ValueError else "it has other networks or games"
            raise InputError(
                f"{self.path / RUN_RECIPE} no longer fits the run's checkpoint: {cause}; "
                "undo the edit, or begin a new run with start_from"
            ) from error

    def network(self, checkpoint: dict[str, Any]) -> nn.Module:
        """The recipe's network, with the weights of a checkpoint."""
        with torch.random.fork_rng(devices=[]):
            network = self.recipe().make_network()
        with self.blaming_recipe():
            network.load_state_dict(checkpoint["network"])
        return network

    def _newest_whole(self) -> dict[str, Any] | None:
        paths = self.checkpoint_files()
        for path in reversed(paths):
            try:
                with zipfile.ZipFile(path) as archive:
                    if archive.testzip() is None:  # `torch.load` does not verify checksums.
                        return dict(torch.load(path, map_location="cpu", weights_only=True))
            except Exception:  # A damaged file can raise almost any type of error.
                _log.debug("cannot load %s", path, exc_info=True)
            if path != paths[0]:
                _log.warning("%s is damaged; trying the checkpoint before it.", path)
        if paths:
            raise InputError(f"every checkpoint in {self.path} is damaged")
        return None

    def checkpoint(self) -> dict[str, Any]:
        """The newest checkpoint that is whole, of a run that must have one."""
        if (checkpoint := self.last_checkpoint()) is None:
            raise InputError(f"{self.path} has no checkpoint yet")
        return checkpoint

    def checkpoint_files(self) -> list[Path]:
        """The files of the checkpoints, from the oldest to the newest."""
        return sorted(self.path.glob(f"checkpoints/{'[0-9]' * _STEP_DIGITS}.pt"))

    def _opponent_file(self, index: int) -> Path:
        return self.path / "opponents" / f"{index}.onnx"


def load_opponents(recipe: Recipe) -> list[Agent]:
    """The recipe's opponents, from their original files."""
    return [load_agent(name, recipe.game, recipe.seed) for name in recipe.opponent_names()]


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}
