"""PPO in one file, as CleanRL writes it, on Gymnasium's `make_vec`. It needs the `train` extra.

python examples/vector_ppo.py
"""

import argparse
from typing import NamedTuple

import gymnasium
import numpy as np
import torch
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from torch import nn

import pigpen
import pigpen.train

N_STEPS, EPOCHS, MINIBATCHES = 32, 4, 4
GAMMA, GAE_LAMBDA, CLIP_RANGE, ENT_COEF = 0.99, 0.8, 0.2, 0.01


class Network(nn.Sequential):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__(nn.Linear(inputs, 128), nn.Tanh(), nn.Linear(128, actions + 1))

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits of the actions, and the value."""
        outputs = super().forward(observations.float())
        return outputs[:, :-1], outputs[:, -1]

    def policy(self, observations: torch.Tensor, masks: torch.Tensor):
        logits, values = self(observations)
        logits = torch.where(masks != 0, logits, -1e9)
        return torch.distributions.Categorical(logits=logits, validate_args=False), values


class Steps(NamedTuple):
    """What is stored of one step of every game, or of many steps."""

    observations: torch.Tensor
    masks: torch.Tensor
    actions: torch.Tensor
    log_probs: torch.Tensor
    values: torch.Tensor
    rewards: torch.Tensor
    terminated: torch.Tensor
    restarts: torch.Tensor  # The step after a game's end only starts the next game.


def train(envs: gymnasium.vector.VectorEnv, steps: int) -> Network:
    network = Network(envs.single_observation_space.shape[0], int(envs.single_action_space.n))
    optimizer = torch.optim.Adam(network.parameters(), lr=3e-3)
    observations, info = envs.reset(seed=0)
    ended = np.zeros(envs.num_envs, bool)
    for _ in range(max(steps // (N_STEPS * envs.num_envs), 1)):
        history = []
        with torch.no_grad():
            for _ in range(N_STEPS):
                seen, masks = torch.tensor(observations), torch.tensor(info["action_mask"])
                policy, values = network.policy(seen, masks)
                actions = policy.sample()
                observations, rewards, terminated, truncated, info = envs.step(actions.numpy())
                step = Steps(
                    observations=seen,
                    masks=masks,
                    actions=actions,
                    log_probs=policy.log_prob(actions),
                    values=values,
                    rewards=torch.tensor(rewards, dtype=torch.float32),
                    terminated=torch.tensor(terminated),
                    restarts=torch.tensor(ended),
                )
                history.append(step)
                ended = terminated | truncated
            _, last_values = network(torch.tensor(observations))
        rollout = Steps(*map(torch.stack, zip(*history, strict=True)))

        # Nothing is learnt from the steps that only restart a game.
        advantages = estimate_advantages(rollout, last_values)[~rollout.restarts]
        samples = Steps(*(field[~rollout.restarts] for field in rollout))
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(advantages)).chunk(MINIBATCHES):
                minibatch = Steps(*(field[rows] for field in samples))
                optimizer.zero_grad()
                loss(network, minibatch, advantages[rows]).backward()
                optimizer.step()
    return network


def estimate_advantages(rollout: Steps, last_values: torch.Tensor) -> torch.Tensor:
    """Generalised advantage estimation, backwards through the rollout."""
    advantages = torch.zeros_like(rollout.values)
    next_values, next_advantages = last_values, torch.zeros_like(last_values)
    for t in reversed(range(N_STEPS)):
        next_values = torch.where(rollout.terminated[t], 0, next_values)
        delta = rollout.rewards[t] + GAMMA * next_values - rollout.values[t]
        estimate = delta + GAMMA * GAE_LAMBDA * next_advantages
        advantages[t] = torch.where(rollout.restarts[t], 0, estimate)
        next_values, next_advantages = rollout.values[t], advantages[t]
    return advantages


def loss(network: Network, batch: Steps, advantages: torch.Tensor) -> torch.Tensor:
    policy, values = network.policy(batch.observations, batch.masks)
    returns = advantages + batch.values
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    ratio = (policy.log_prob(batch.actions) - batch.log_probs).exp()
    gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP_RANGE, 1 + CLIP_RANGE) * advantages)
    return (0.5 * (values - returns) ** 2 - gain - ENT_COEF * policy.entropy()).mean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train with PPO, export and measure a CPU.")
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--out", default="vector_ppo.onnx")
    options = parser.parse_args()

    torch.manual_seed(0)
    envs = RecordEpisodeStatistics(gymnasium.make_vec("pigpen/buta-v1", 128, players=2))
    pigpen.train.export(train(envs, options.steps), options.out, env=envs)
    result = pigpen.evaluate(options.out, vs="safe", games=4000)
    print(f"{options.out} wins {result['win_rate']:.1%} against safe")
