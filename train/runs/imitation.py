"""Starting from an agent whose weights do not fit: the network learns to move as it does."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from pigpen.agents.agent import Agent
from pigpen.agents.exported import ExportedAgent
from pigpen.train.algos.distribution import MaskedDistribution, to_numpy
from pigpen.train.algos.recipe import PolicyRecipe
from pigpen.train.networks.recurrent import Recurrent, initial_state, step
from pigpen.train.opponents.league import League

STEPS = 400_000
_GAMES = 256
_LEARNING_RATE = 5e-3


def imitate(
    network: nn.Module, teacher: Agent, recipe: PolicyRecipe, opponents: Sequence[Agent]
) -> None:
    """Train `network` towards the teacher's probabilities, and its values if it has any.

    The network makes the moves, so that it also learns the positions that its errors lead to.
    """
    forced_turns = 0 if isinstance(network, Recurrent) else recipe.forced_turns
    games = League(recipe.config(), opponents, _GAMES, seed=recipe.seed, forced_turns=forced_turns)
    state = initial_state(network, _GAMES)
    optimizer = torch.optim.Adam(network.parameters(), _LEARNING_RATE)
    updates = math.ceil((recipe.imitation_steps or STEPS) / _GAMES)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, updates)
    critic = _as_critic(teacher, games.config.reward)
    rows, encoding = games.engine.all_rows(), games.config.encoder
    for _ in range(updates):
        games.reset(rows)
        seen = games.engine.observe(rows, np.zeros_like(rows), teacher.memory)
        probs = encoding.own_weights(teacher.probabilities(*seen), games.real_actions())
        observations, masks = map(torch.tensor, games.observe())
        logits, values, state = step(network, observations, state)
        log_probs = logits.masked_fill(masks == 0, -1e9).log_softmax(dim=1)
        targets = log_probs.new_tensor(probs) * masks
        loss = -(targets * log_probs).sum(dim=1).mean()
        if critic:
            loss = loss + nn.functional.mse_loss(values, values.new_tensor(critic.values(*seen)))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        distribution = MaskedDistribution(to_numpy(logits), masks.numpy())
        ended = games.step(distribution.draw(torch.rand(_GAMES).numpy())).terminated
        state = state.detach().masked_fill(torch.from_numpy(ended)[:, None], 0)


def _as_critic(teacher: Agent, reward: str) -> ExportedAgent | None:
    """The teacher, if it has values and they are of the reward that the run learns from."""
    if not isinstance(teacher, ExportedAgent) or not teacher.has_values:
        return None
    return teacher if teacher.metadata.reward == reward else None
