"""PPO in one file, as CleanRL writes it, on Gymnasium's `make_vec`. It needs the `train` extra.

python examples/vector_ppo.py
"""

import argparse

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
        outputs = super().forward(observations)
        return outputs[:, :-1], outputs[:, -1]

    def policy(self, observations: torch.Tensor, masks: torch.Tensor):
        logits, values = self(observations)
        logits = torch.where(masks != 0, logits, -1e9)
        return torch.distributions.Categorical(logits=logits, validate_args=False), values


def tensors(*arrays: np.ndarray) -> list[torch.Tensor]:
    return [torch.tensor(array, dtype=torch.float32) for array in arrays]


def train(envs: gymnasium.vector.VectorEnv, steps: int) -> Network:
    network = Network(envs.single_observation_space.shape[0], int(envs.single_action_space.n))
    optimizer = torch.optim.Adam(network.parameters(), lr=3e-3)
    observations, info = envs.reset(seed=0)
    ended = np.zeros(envs.num_envs, bool)
    for _ in range(max(steps // (N_STEPS * envs.num_envs), 1)):
        rollout = []
        with torch.no_grad():
            for _ in range(N_STEPS):
                seen, masks, playing = tensors(observations, info["action_mask"], ~ended)
                policy, values = network.policy(seen, masks)
                actions = policy.sample()
                observations, rewards, terminated, truncated, info = envs.step(actions.numpy())
                ended = terminated | truncated
                outcome = tensors(rewards, ~terminated)
                rollout.append([seen, masks, actions, policy.log_prob(actions), values])
                rollout[-1] += [playing, *outcome]
            next_values = network(*tensors(observations))[1]
        *turns, values, playing, rewards, goes_on = map(torch.stack, zip(*rollout, strict=True))

        # The step after a game's end only restarts it, so nothing is learnt from that step.
        advantages, running = torch.zeros_like(values), 0.0
        for t in reversed(range(N_STEPS)):
            delta = rewards[t] + GAMMA * goes_on[t] * next_values - values[t]
            advantages[t] = running = playing[t] * (delta + GAMMA * GAE_LAMBDA * running)
            next_values = values[t]
        batch = [part[playing == 1] for part in (*turns, advantages, advantages + values)]
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(batch[0])).chunk(MINIBATCHES):
                optimizer.zero_grad()
                loss(network, *(part[rows] for part in batch)).backward()
                optimizer.step()
    return network


def loss(network, seen, masks, actions, old_log_probs, advantages, returns) -> torch.Tensor:
    policy, values = network.policy(seen, masks)
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    ratio = (policy.log_prob(actions) - old_log_probs).exp()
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
