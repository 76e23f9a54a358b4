"""Train the entries of the memory benchmark, and rewrite their table in docs/memory.md."""

import argparse
import json
import statistics
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import torch
from sb3_contrib import RecurrentPPO

import pigpen
import pigpen.train
from pigpen.arena.buta.exact.memory_suite import MemorySuite
from pigpen.core.files import write_atomically
from pigpen.core.markdown import markdown_table, rewrite_section
from pigpen.train.recipes.loading import load_recipe

RECIPE = "buta-memory"
SEEDS = [0, 1, 2]
SUITE = MemorySuite()
RESULTS = Path(__file__).with_suffix(".json")
PAGE = Path(__file__).parents[1] / "docs" / "memory.md"
_FIGURES = (
    "model_hash",
    "win_rate",
    "win_rate_ci",
    "regret_per_game",
    "regret_per_game_ci",
    "truncated",
)
_NO_STATE = {"network.kind": "shared"}
_STOCK: dict[str, Any] = {
    "n_steps": 32,
    "batch_size": 1024,
    "n_epochs": 1,
    "learning_rate": 3e-3,
    "gamma": 1,
    "gae_lambda": 0.9,
    "ent_coef": 0.01,
    "policy_kwargs": {
        "lstm_hidden_size": 64,
        "net_arch": [64],
        "shared_lstm": True,
        "enable_critic_lstm": False,
    },
}


class Entry(NamedTuple):
    title: str
    changes: dict[str, Any]  # what differs from the recipe
    stock: bool = False  # whether sb3-contrib's RecurrentPPO trains it


ENTRIES = {
    "table": Entry('No memory: `"table"`', _NO_STATE | {"memory": "table"}),
    "recent": Entry('No memory: `"recent"` without a state', _NO_STATE),
    "counts": Entry("Told the counts", _NO_STATE | {"memory": "perfect"}),
    "gru": Entry("`buta-memory`", {}),
    "stock": Entry("Stock `RecurrentPPO`", {"steps": 2_000_000}, stock=True),
    "gru-8": Entry("`buta-memory` on 4 by 8", {"table.ranks": 8}),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.memory", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(ENTRIES)}; by default all")
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(ENTRIES):
        parser.error(f"there is no entry {', '.join(unknown)}")
    torch.set_num_threads(1)
    for name in arguments.names or ENTRIES:
        for seed in arguments.seeds:
            run = measure(ENTRIES[name], seed)
            print(f"{name}, seed {seed}: {run}", flush=True)
            # Several of these commands may run side by side.
            with filelock.FileLock(Path(tempfile.gettempdir(), "pigpen-memory.lock")):
                results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
                results.setdefault(name, {})[str(seed)] = run
                write_atomically(RESULTS, json.dumps(results, indent=1, sort_keys=True) + "\n")
                rewrite_section(PAGE, "memory", table(results))


def measure(entry: Entry, seed: int) -> dict[str, Any]:
    """Train, and play the suite's games on the deck of the training."""
    recipe, began = load_recipe(RECIPE, entry.changes), time.process_time()
    ranks = recipe.table["ranks"]
    with tempfile.TemporaryDirectory() as folder:
        if entry.stock:
            agent: Any = _recurrent_ppo(recipe, seed)
        else:
            agent = pigpen.train.train(RECIPE, folder, seed, changes=entry.changes, games=2)
        seconds = time.process_time() - began
        (deck,) = [one for one in SUITE.pairings if one.table.options()["ranks"] == ranks]
        result = pigpen.solve(
            agent=agent,
            vs=deck.opponent,
            games=deck.games,
            seed=deck.seed,
            max_turns=SUITE.max_turns,
        )
    figures = {key: value for key, value in result.items() if key in _FIGURES}
    return {"suite": SUITE.name, "steps": recipe.steps, "seconds": round(seconds), **figures}


def _recurrent_ppo(recipe: Any, seed: int) -> RecurrentPPO:
    options = {"encoding": recipe.encoding, "memory": recipe.memory, "opponents": "perfect"}
    env = pigpen.train.make_vec_env(recipe.game, 256, **options, **recipe.table)
    with warnings.catch_warnings(action="ignore"):  # It has no masks.
        return RecurrentPPO("MlpLstmPolicy", env, seed=seed, **_STOCK).learn(recipe.steps)


def table(results: dict[str, dict[str, Any]]) -> str:
    rows = []
    for name, entry in ENTRIES.items():
        if name not in results:
            continue
        runs = [run for _, run in sorted(results[name].items())]
        rows.append(
            [
                entry.title,
                f"{runs[0]['steps'] / 1e6:g} million",
                f"{max(run['seconds'] for run in runs) / 60:.1f}",
                f"**{statistics.median(run['win_rate'] for run in runs):.1%}**",
                _each_seed(runs, "win_rate"),
                _each_seed(runs, "regret_per_game"),
                ", ".join(sorted({f"`{run['suite']}`" for run in runs})),
            ]
        )
    titles = "Entry", "Steps", "Minutes", "Median", "Wins of each seed, %", "Regret a game, points"
    return markdown_table([*titles, "Games of"], rows)


def _each_seed(runs: list[dict[str, Any]], figure: str) -> str:
    """Each seed's figure in percent, and the widest margin of their intervals."""
    margin = max(abs(end - run[figure]) for run in runs for end in run[f"{figure}_ci"])
    return ", ".join(f"{100 * run[figure]:.1f}" for run in runs) + f" (±{100 * margin:.1f})"


if __name__ == "__main__":
    main()
