"""A self-play trainer of one's own on `make_batch`: one network moves every seat.

    python examples/self_play.py

It is a plain actor-critic that learns from each game's result. It needs the `train` extra.
"""

import argparse
from typing import NamedTuple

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
        """The logits of the actions, and the value."""
        outputs = self.layers(observations)
        return outputs[:, :-1], outputs[:, -1]


class Turns(NamedTuple):
    """Many turns, with one entry for each in every field."""

    games: torch.Tensor
    seats: torch.Tensor
    log_probs: torch.Tensor
    entropies: torch.Tensor
    values: torch.Tensor


def play(batch, network: Network, seed: int) -> tuple[Turns, torch.Tensor]:
    """Play every game once. Return all the turns, and each seat's result in each game."""
    step = batch.reset(seed=seed)
    results = np.zeros((GAMES, batch.players), np.float32)
    running = np.ones(GAMES, bool)
    history = []
    while running.any():
        logits, values = network(torch.as_tensor(step.observations))
        logits = logits.masked_fill(torch.as_tensor(step.masks) == 0, -1e9)
        policy = torch.distributions.Categorical(logits=logits, validate_args=False)
        actions = policy.sample()
        games, seats = torch.tensor(step.games), torch.tensor(step.seats)
        turns = Turns(games, seats, policy.log_prob(actions), policy.entropy(), values)
        # A finished game starts again by itself, and the turns of that new game are left out.
        keep = running[step.games]
        history.append([field[keep] for field in turns])

        step = batch.step(actions.numpy())
        results[running] += step.rewards[running]
        running &= ~step.done
    return Turns(*map(torch.cat, zip(*history, strict=True))), torch.as_tensor(results)


def learn(turns: Turns, results: torch.Tensor, optimizer: torch.optim.Optimizer) -> None:
    """Take one gradient step. Each turn is credited with the result of the seat that took it."""
    advantages = results[turns.games, turns.seats] - turns.values
    policy_loss = -turns.log_probs * advantages.detach()
    loss = policy_loss + 0.5 * advantages**2 - 0.01 * turns.entropies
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
        turns, results = play(batch, network, seed=update)
        learn(turns, results, optimizer)

    pigpen.train.export(network, options.out, game="buta", **TABLE)
    result = pigpen.evaluate(options.out, vs="random", games=4000, **TABLE)
    print(f"{options.out} wins {result['win_rate']:.1%} against random")


if __name__ == "__main__":
    main()
