"""The part that times Pigpen's trainers, beside stock MaskablePPO and the bare network."""

import statistics
import tempfile
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

import pigpen.train
from benchmarks.speed.stepping import keep_to_one_core, race
from benchmarks.speed.subjects import BATCH, Subject, timed
from pigpen.train.algos.base import Setup
from pigpen.train.algos.recipe import Recipe
from pigpen.train.recipes.loading import parse_recipe
from pigpen.train.runs.folder import load_opponents

PLAYERS = {"buta": 2, "pig": 4}
N_STEPS = 16
_SIZES = {"n_envs": BATCH, "n_steps": N_STEPS}
# All of them play through every forced turn, as `make_vec_env` does.
_SETTINGS: dict[str, dict[str, Any]] = {
    "ppo": {"ppo": _SIZES | {"batch_size": BATCH}, "forced_turns": 10**9, "device": "cpu"},
    "mappo": {
        "mappo": _SIZES | {"self_play": 0, "central_critic": False},
        "forced_turns": 10**9,
        "device": "cpu",
    },
    "td": {"td": {"n_envs": BATCH, "widths": [64, 64]}, "memory": "perfect", "reward": "win"},
}
_EXPORTS = 3


def training(seconds: float) -> dict[str, Any]:
    torch.set_flush_denormal(True)  # The training loop does this too.
    gains = {}
    for game in PLAYERS:
        subjects = {str(threads): trainer(game, "mappo", threads) for threads in (1, 2)}
        rates = race(subjects, 2 * seconds)
        gains[game] = rates["2"] / rates["1"]

    keep_to_one_core()
    found = {}
    for game in PLAYERS:
        model = stock_model(game)
        subjects = {"stock": _stock(model), "network": bare_network(game)}
        algorithms = ["ppo", "mappo", "td"] if game == "buta" else ["ppo", "mappo"]
        rates = race(subjects | {name: trainer(game, name) for name in algorithms}, 2 * seconds)
        rates["mappo 2 threads"] = rates["mappo"] * gains[game]
        found[game] = rates | {"export": _export_seconds(model)}
    return found


def _recipe(game: str, algorithm: str, threads: int = 1) -> Recipe:
    usual = {"game": game, "algorithm": algorithm, "steps": 10**9, "threads": threads}
    return parse_recipe(usual | {"table": {"players": PLAYERS[game]}} | _SETTINGS[algorithm])


def trainer(game: str, name: str, threads: int = 1) -> Subject:
    recipe, rng = _recipe(game, name, threads), np.random.default_rng(0)
    setup = Setup(load_opponents(recipe), Logger(None, []))
    algorithm = recipe.make_algorithm(recipe.make_network(), setup)

    def update() -> int:
        torch.set_num_threads(threads)
        return algorithm.update(0, rng)

    return timed(recipe.config().encoder.size, update)


def stock_model(game: str) -> MaskablePPO:
    env = pigpen.train.make_vec_env(game, BATCH, players=PLAYERS[game])
    settings: dict[str, Any] = {"n_steps": N_STEPS, "batch_size": BATCH, "n_epochs": 1}
    model = MaskablePPO("MlpPolicy", env, seed=0, device="cpu", **settings)
    model.set_logger(Logger(None, []))
    return model


def _stock(model: MaskablePPO) -> Subject:
    def update() -> int:
        torch.set_num_threads(1)
        model.learn(BATCH * N_STEPS, reset_num_timesteps=False)
        return BATCH * N_STEPS

    return timed(0, update)


def bare_network(game: str) -> Subject:
    """What no trainer can avoid: a pass to act, and a pass, its gradient and Adam to learn."""
    recipe = _recipe(game, "ppo")
    network = recipe.make_network()
    optimizer = torch.optim.Adam(network.parameters(), 1e-5, fused=True)
    rollout = torch.rand(N_STEPS, BATCH, recipe.config().encoder.size)
    slopes = [torch.randn_like(output) for output in network(rollout[0])]

    def update() -> int:
        torch.set_num_threads(1)
        with torch.no_grad():
            for observations in rollout:
                network(observations)
        for observations in rollout:
            optimizer.zero_grad()
            torch.autograd.backward(network(observations), slopes)
            optimizer.step()
        return BATCH * N_STEPS

    return timed(rollout.shape[-1], update)


def _export_seconds(model: MaskablePPO) -> float:
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(_EXPORTS):
            began = perf_counter()
            pigpen.train.export(model, Path(folder, "cpu.onnx"))
            times.append(perf_counter() - began)
    return statistics.median(times)
