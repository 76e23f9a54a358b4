"""A self-play trainer of one's own on `make_batch`: one network moves every seat.

    python examples/self_play.py

It is a plain actor-critic that learns from each game's result. It needs the `train` extra.
"""

import argparse

import numpy as np
import torch
from torch import nn

import pigpen
import pigpen.train

TABLE = {"players": 2, "suits": 3, "ranks": 3, "max_turns": 60}
GAMES = 512


class Network(nn.Module):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, actions + 1))

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = self.layers(observations)
        return outputs[:, :-1], outputs[:, -1]


def play_and_learn(batch, network: Network, optimizer: torch.optim.Optimizer, seed: int) -> None:
    """Play every game once. Each turn is credited with the result of the seat that took it."""
    step, turns = batch.reset(seed=seed), []
    results, running = np.zeros((GAMES, batch.players), np.float32), np.ones(GAMES, bool)
    while running.any():
        logits, values = network(torch.as_tensor(step.observations))
        logits = logits.masked_fill(torch.as_tensor(step.masks) == 0, -1e9)
        policy = torch.distributions.Categorical(logits=logits, validate_args=False)
        actions = policy.sample()
        # A finished game starts again by itself, so leave out the turns of those.
        keep = running[step.games]
        parts = step.games, step.seats, policy.log_prob(actions), policy.entropy(), values
        turns.append([torch.as_tensor(part)[keep] for part in parts])
        step = batch.step(actions.numpy())
        results[running] += step.rewards[running]
        running &= ~step.done

    games, seats, log_probs, entropies, values = map(torch.cat, zip(*turns, strict=True))
    surprises = torch.as_tensor(results)[games, seats] - values
    loss = -log_probs * surprises.detach() + 0.5 * surprises**2 - 0.01 * entropies
    optimizer.zero_grad()
    loss.mean().backward()
    optimizer.step()


def main() -> None:
    parser = argparse.ArgumentParser(description="Train by self-play, export and measure a CPU.")
    parser.add_argument("--updates", type=int, default=300)
    parser.add_argument("--out", default="self_play.onnx")
    options = parser.parse_args()

    torch.manual_seed(0)
    batch = pigpen.make_batch("buta", num_envs=GAMES, **TABLE)
    network = Network(batch.observation_space.shape[0], int(batch.action_space.n))
    optimizer = torch.optim.Adam(network.parameters(), lr=1e-2)
    for update in range(options.updates):
        play_and_learn(batch, network, optimizer, seed=update)

    pigpen.train.export(network, options.out, game="buta", **TABLE)
    result = pigpen.evaluate(options.out, vs="random", games=4000, **TABLE)
    print(f"{options.out} wins {result['win_rate']:.1%} against random")


if __name__ == "__main__":
    main()
