"""Runs small enough for tests."""

import torch

from pigpen.train.loop import train_run
from pigpen.train.recipes.loading import load_recipe
from pigpen.train.runs.starting import start_run

TINY = {
    "steps": 2048,
    "checkpoint_steps": 512,
    "threads": 1,
    "ppo.n_envs": 32,
    "ppo.n_steps": 16,
    "ppo.batch_size": 256,
    "network.width": 8,
    "network.item_width": 4,
}
LEAGUE = {"league.snapshot_steps": 512, "league.pool": 2}
TINY_MAPPO = {key.replace("ppo.", "mappo."): TINY[key] for key in TINY if key != "ppo.batch_size"}


def flags(changes):
    return [word for key, value in changes.items() for word in ("--set", f"{key}={value}")]


def tiny_run(folder, recipe="buta-duel", **changes):
    changes = (TINY_MAPPO if load_recipe(recipe).algorithm == "mappo" else TINY) | changes
    return start_run(load_recipe(recipe, changes), folder, changes)


def trained(folder, *arguments, **changes):
    run = tiny_run(folder, *arguments, **changes)
    train_run(run)
    return run


def interrupt_at(steps):
    def watch(row):
        if row["steps"] >= steps:
            raise KeyboardInterrupt

    return watch


def same_weights(one, other):
    first, second = one.checkpoint(), other.checkpoint()
    pairs = zip(first["network"].values(), second["network"].values(), strict=True)
    return first["steps"] == second["steps"] and all(torch.equal(*pair) for pair in pairs)
