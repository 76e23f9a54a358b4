"""The user's own network that the run `own-network` names."""

from torch import nn


class Network(nn.Module):
    def __init__(self, observation_space, action_space, width):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(*observation_space.shape, width), nn.Tanh())
        self.logits, self.value = nn.Linear(width, action_space.n), nn.Linear(width, 1)

    def forward(self, observations):
        summary = self.body(observations)
        return self.logits(summary), self.value(summary)
