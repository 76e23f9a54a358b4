"""A recipe's `start_from`: weights are copied where they fit, and any other agent is imitated."""

from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import nn

from pigpen.agents.agent import Agent
from pigpen.agents.loader import RUN_EXPORT, load_agent, load_file
from pigpen.core.errors import InputError
from pigpen.train.algos.registry import SELF_PLAY
from pigpen.train.recipes.schema import Recipe
from pigpen.train.runs.export import export_run
from pigpen.train.runs.folder import RunFolder
from pigpen.train.runs.imitation import imitate

Weights = dict[str, torch.Tensor]
_POLICY = "policy"  # the part of MAPPO's networks that is like PPO's whole one


def start_network(network: nn.Module, run: RunFolder) -> None:
    """Give a new run's network what its recipe starts from, if anything."""
    recipe = run.recipe()
    if not recipe.start_from:
        return
    policy = network.get_submodule(_POLICY) if recipe.algorithm == "mappo" else network
    source = starting_point(recipe)
    if isinstance(source, Agent):
        imitate(policy, source, recipe, run.opponents(recipe))
    elif source.keys() == network.state_dict().keys():
        network.load_state_dict(source)
    else:
        policy.load_state_dict(source)


def starting_point(recipe: Recipe) -> Weights | Agent:
    name = str(recipe.start_from)
    source = RunFolder(Path(name).expanduser())
    if source.exists and (weights := _weights_that_fit(source, recipe)):
        return weights
    if recipe.algorithm == "td":
        raise InputError(
            f"cannot start from {name}: algorithm 'td' needs a run of its own, "
            "with the same td.widths and kinds of table"
        )
    if source.exists and not source.export.is_file():
        with TemporaryDirectory() as folder:
            export_run(source, Path(folder, RUN_EXPORT))
            return load_file(Path(folder), name)
    return teacher_named(name, recipe.game)


def teacher_named(name: str, game: str) -> Agent:
    try:
        teacher = load_agent(name, game)
    except InputError as error:
        raise InputError(f"start_from is not a run folder or an agent: {error}") from None
    if teacher.stateful:
        raise InputError(f"cannot start from {name}: a network cannot imitate its memory")
    return teacher


def _weights_that_fit(source: RunFolder, recipe: Recipe) -> Weights | None:
    theirs = source.recipe()
    game = theirs.config().game.name
    if game != recipe.config().game.name:
        raise InputError(f"cannot start from {source.path}: its game is {game}")
    if _architecture(theirs) != _architecture(recipe):
        return None
    weights, prefix = source.weights()[0], f"{_POLICY}."
    if (theirs.algorithm, recipe.algorithm) == ("mappo", "ppo"):
        return {key.removeprefix(prefix): weights[key] for key in weights if key.startswith(prefix)}
    return weights


def _architecture(recipe: Recipe) -> object:
    if recipe.algorithm != "td":
        return recipe.config().encoding, recipe.memory, recipe.network
    with torch.random.fork_rng(devices=[]):
        weights = SELF_PLAY[recipe.algorithm](recipe).network.state_dict()
    return {name: tensor.shape for name, tensor in weights.items()}
