"""From a self-play algorithm of one's own to a figure of its exploitability over three seeds.

    python examples/self_play.py

One network moves all three seats, and learns by PPO. It needs the `train` extra.
"""

import copy

import torch
from torch import nn
from torch.distributions import Categorical

import pigpen

TABLE = {"players": 3, "suits": 2, "ranks": 4}
UPDATES, UPDATES_PER_CHECKPOINT = 80, 16
GAMES, ROLLOUT_STEPS, MINIBATCHES = 1000, 16, 8
LEARNING_RATE, CLIP = 3e-3, 0.2
FIRST_ENTROPY_BONUS, LAST_ENTROPY_BONUS = 0.4, 0.08


class Network(nn.Module):
    memory = "perfect"  # This tells Pigpen which observations it takes.

    def __init__(self, inputs, actions):
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU())
        self.actor, self.critic = nn.Linear(64, actions), nn.Linear(64, 1)

    def forward(self, observations):
        """The logits of the actions, and the value."""
        hidden = self.trunk(observations)
        return self.actor(hidden), self.critic(hidden)[:, 0]


def policy_and_values(network, observations, masks):
    logits, values = network(observations)
    return Categorical(logits=logits.masked_fill(masks == 0, -1e9), validate_args=False), values


@torch.no_grad()
def play(batch, step, network):
    """Play one rollout from `step` on. Return its turns, and the step from which to go on."""
    trajectories, history = pigpen.Trajectories(gae_lambda=0.9), []
    for _ in range(ROLLOUT_STEPS):
        observations, masks = torch.tensor(step.observations), torch.tensor(step.masks)
        policy, values = policy_and_values(network, observations, masks)
        actions = policy.sample()
        history.append((observations, masks, actions, policy.log_prob(actions)))
        trajectories.add(step, values)
        step = batch.step(actions.numpy())
    _, last_values = network(torch.tensor(step.observations))
    advantages, returns, _ = trajectories.finish(step, last_values)
    turns = [torch.cat(column) for column in zip(*history, strict=True)]
    return [*turns, torch.tensor(advantages), torch.tensor(returns)], step


def learn(network, optimizer, turns, entropy_bonus):
    """Go once through a rollout's turns, with PPO's clipped loss."""
    observations, masks, actions, old_log_probs, advantages, returns = turns
    advantages = advantages / advantages.std()
    for rows in torch.randperm(len(actions)).chunk(MINIBATCHES):
        policy, values = policy_and_values(network, observations[rows], masks[rows])
        ratios = (policy.log_prob(actions[rows]) - old_log_probs[rows]).exp()
        clipped = ratios.clamp(1 - CLIP, 1 + CLIP)
        gains = torch.minimum(ratios * advantages[rows], clipped * advantages[rows])
        loss = (values - returns[rows]) ** 2 - gains - entropy_bonus * policy.entropy()
        optimizer.zero_grad()
        loss.mean().backward()
        optimizer.step()


def train(seed):
    """One run. It returns copies of its network, by the steps that they were trained for."""
    torch.manual_seed(seed)
    options = {"memory": Network.memory, "reward": "win", "skip_forced": True}
    batch = pigpen.make_batch("buta", GAMES, **options, **TABLE)
    network = Network(batch.observation_space.shape[0], int(batch.action_space.n))
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, UPDATES)
    step, checkpoints = batch.reset(seed=seed), {0: copy.deepcopy(network)}
    bonuses = torch.linspace(FIRST_ENTROPY_BONUS, LAST_ENTROPY_BONUS, UPDATES)
    for update, entropy_bonus in enumerate(bonuses, start=1):
        turns, step = play(batch, step, network)
        learn(network, optimizer, turns, entropy_bonus)
        schedule.step()
        if update % UPDATES_PER_CHECKPOINT == 0:
            checkpoints[update * ROLLOUT_STEPS * GAMES] = copy.deepcopy(network)
    return checkpoints


if __name__ == "__main__":
    methods = {"Self-play": [train(seed) for seed in range(3)], "safe": "safe"}
    result = pigpen.compare(methods, measure="exploitability", out="runs/self-play", **TABLE)
    (curve,) = (one for one in result["curves"] if one["method"] == "Self-play")
    for steps, mean in zip(curve["steps"], curve["mean"], strict=True):
        print(f"{steps:>9,} steps: {100 * mean:5.2f} points")
