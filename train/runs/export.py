"""Exporting a run."""

import torch
from torch import Tensor, nn

from pigpen.core.files import PathLike, write_atomically
from pigpen.train.algos.registry import SELF_PLAY
from pigpen.train.exporting.onnx_file import convert
from pigpen.train.networks import build_network
from pigpen.train.recipes.schema import Recipe
from pigpen.train.runs.folder import RunFolder, library_versions


def export_run(run: RunFolder, path: PathLike, sample: bool | None = None) -> None:
    """Export the newest checkpoint of a run."""
    recipe = run.recipe()
    config, (weights, steps) = recipe.config(), run.weights()
    with torch.random.fork_rng(devices=[]):
        player = _trained_player(recipe, weights)
    content = convert(
        player,
        config,
        list(dict.fromkeys(recipe.tables())),
        sample=recipe.sample if sample is None else sample,
        reward=config.reward,
        training={"steps": steps, "seed": recipe.seed, "versions": library_versions()},
    )
    write_atomically(path, content)


def _trained_player(recipe: Recipe, weights: dict[str, Tensor]) -> nn.Module:
    if recipe.algorithm in SELF_PLAY:
        algorithm = SELF_PLAY[recipe.algorithm](recipe)
        algorithm.network.load_state_dict(weights)
        return algorithm.player()
    network = build_network(recipe.config(), recipe.network)
    network.load_state_dict(weights)
    return network
