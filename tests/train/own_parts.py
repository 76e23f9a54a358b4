"""A user's own network and reward shaping, for recipes to name."""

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
