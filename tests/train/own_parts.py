"""A user's own networks, reward shaping and losses, for recipes to name."""

import numpy as np
import torch
from torch import nn

TRANSITIONS = []


class Network(nn.Module):
    def __init__(self, observation_space, action_space, width=4):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(*observation_space.shape, width), nn.Tanh())
        self.logits, self.value = nn.Linear(width, action_space.n), nn.Linear(width, 1)

    def forward(self, observations):
        summary = self.body(observations)
        return self.logits(summary), self.value(summary)


def flip_bonus(observations, actions, rewards, dones, next_observations):
    TRANSITIONS.append((observations, dones, next_observations))
    return actions == 54


def one_number(*transition):
    return 1.0


class Remembers(nn.Module):
    state_size = 3

    def __init__(self, observation_space, action_space):
        super().__init__()
        self.cell = nn.RNNCell(*observation_space.shape, self.state_size)
        self.logits, self.value = nn.Linear(3, action_space.n), nn.Linear(3, 1)

    def forward(self, observations, state):
        state = self.cell(observations, state)
        return self.logits(state), self.value(state), state


class Unexportable(Network):
    def forward(self, observations):
        logits, values = super().forward(observations)
        return logits * torch.from_numpy(np.ones(1) + observations.numpy().sum()).float(), values


def fails_at_length(*arguments):
    raise RuntimeError("a long preamble, " * 30 + "and at last the cause")


def pull_towards_uniform(batch):
    """A term that reaches the weights in each of the three possible ways."""
    legal_log_probs = torch.where(batch.masks, batch.log_probs, 0)
    squares = sum(weights.square().sum() for weights in batch.policy.parameters())
    values = batch.values * batch.observations.mean(dim=1)
    return -legal_log_probs.mean() + values.mean() + 0.01 * squares


def dislike_flips(batch):
    return 5 * batch.log_probs[:, -1].exp().mean()


def one_for_each_row(batch):
    return batch.values


def without_gradient(batch):
    return batch.returns.mean()


def not_a_number(batch):
    return batch.values.mean() * float("nan")
