"""Record the champion's games as a Minari dataset, and train an agent by imitating them.

    python examples/minari_imitation.py FOLDER

It needs the `train` extra and `minari[hdf5]`. The dataset and the CPU go into FOLDER, and a
dataset that is already there is used again.
"""

import argparse
import os
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import gymnasium
import minari
import numpy as np
import torch
from minari.data_collector import EpisodeBuffer
from torch import nn

import pigpen
import pigpen.train

TABLES = {"buta": {"players": 2, "opponents": "safe"}, "pig": {"players": 4, "opponents": "greedy"}}
BATCH_SIZE = 256


def record(game: str, games: int, dataset_id: str) -> None:
    """Play all the games at once. Minari's `DataCollector` would play one, and needs JAX."""
    champion = pigpen.load_agent("champion", game)
    env_id, options = champion.game.env_id, {"memory": champion.memory, **TABLES[game]}
    envs = gymnasium.make_vec(env_id, games, **options)
    observations, info = envs.reset(seed=list(range(games)))
    masks = info["action_mask"]
    playing = np.ones(games, bool)
    # An episode has one more observation and mask than it has actions.
    seen = [[(observations[row].copy(), masks[row].copy())] for row in range(games)]
    steps = [[] for _ in range(games)]
    while playing.any():
        # A finished game starts again by itself. That one is not recorded, so any move will do.
        actions = masks.argmax(axis=1)
        actions[playing] = champion.act(observations[playing], masks[playing])
        observations, rewards, terminated, truncated, info = envs.step(actions)
        masks = info["action_mask"]
        for row in np.flatnonzero(playing):
            seen[row].append((observations[row].copy(), masks[row].copy()))
            steps[row].append((actions[row], rewards[row], terminated[row], truncated[row]))
        playing &= ~(terminated | truncated)

    env = gymnasium.make(env_id, **options)
    with warnings.catch_warnings():
        # Minari asks for an author and a link to the code, which are yours to give.
        warnings.filterwarnings("ignore", "`(author|author_email|code_permalink)` is set to None")
        minari.create_dataset_from_buffers(
            dataset_id,
            [episode(seed, seen[seed], steps[seed]) for seed in range(games)],
            env=env,
            eval_env=env,
            algorithm_name="Pigpen's champion",
            description=f"The champion's games of {champion.game.title}, with masks in the infos.",
        )


def episode(seed: int, seen: list, steps: list) -> EpisodeBuffer:
    """One game, from its `(observation, mask)` pairs and the outcomes of its steps."""
    observations, masks = map(np.array, zip(*seen, strict=True))
    actions, rewards, terminations, truncations = map(np.array, zip(*steps, strict=True))
    return EpisodeBuffer(
        seed=seed,
        observations=observations,
        actions=actions,
        rewards=rewards,
        terminations=terminations,
        truncations=truncations,
        infos={"action_mask": masks},
    )


def imitate(dataset: minari.MinariDataset, epochs: int) -> nn.Module:
    """Behaviour cloning: make each recorded move likely among the legal ones."""
    turns = [(one.observations[:-1], one.infos["action_mask"][:-1], one.actions) for one in dataset]
    observations, masks, actions = (
        torch.from_numpy(np.concatenate(part)) for part in zip(*turns, strict=True)
    )
    network = nn.Sequential(
        nn.Linear(observations.shape[1], 128), nn.ReLU(), nn.Linear(128, masks.shape[1])
    )
    optimizer = torch.optim.Adam(network.parameters(), lr=3e-3)
    for _ in range(epochs):
        for rows in torch.randperm(len(actions)).split(BATCH_SIZE):
            logits = network(observations[rows]).masked_fill(masks[rows] == 0, -1e9)
            optimizer.zero_grad()
            nn.functional.cross_entropy(logits, actions[rows]).backward()
            optimizer.step()
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Record the champion's games, and imitate them.")
    parser.add_argument("folder", type=Path, help="where the dataset and the CPU go")
    parser.add_argument("--game", choices=TABLES, default="buta")
    parser.add_argument("--games", type=int, default=500, help="how many to record")
    parser.add_argument("--epochs", type=int, default=10)
    options = parser.parse_args()
    game, folder = options.game, options.folder.resolve()
    dataset_id = f"{game}_champion_games-v0"

    # Minari keeps its datasets in the home folder unless this variable names another.
    if not (folder / dataset_id).exists():
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as draft:  # An interrupted recording leaves nothing.
            os.environ["MINARI_DATASETS_PATH"] = draft
            record(game, options.games, dataset_id)
            Path(draft, dataset_id).rename(folder / dataset_id)
    os.environ["MINARI_DATASETS_PATH"] = str(folder)
    dataset = minari.load_dataset(dataset_id)
    print(f"{folder / dataset_id} has {len(dataset):,} games and {dataset.total_steps:,} moves")

    torch.manual_seed(0)
    cpu, table = folder / f"{game}_imitator.onnx", TABLES[game]
    pigpen.train.export(imitate(dataset, options.epochs), cpu, env=dataset.recover_environment())
    for name, agent in (cpu.name, cpu), ("champion", "champion"):
        # This seed's deals are not those of the dataset.
        result = pigpen.evaluate(
            agent, game, table["opponents"], games=1000, seed=2**40, players=table["players"]
        )
        print(f"{name} wins {result['win_rate']:.1%} against {table['opponents']}")
