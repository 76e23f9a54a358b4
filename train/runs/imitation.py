"""Starting from an agent whose weights do not fit: the network learns to move as it does."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from pigpen.agents.agent import Agent
from pigpen.agents.exported import ExportedAgent
from pigpen.train.distribution import draw_actions, masked_log_probs
from pigpen.train.opponents.league import League
from pigpen.train.recipes.schema import Recipe

STEPS = 400_000
_GAMES = 256
_LEARNING_RATE = 5e-3


def imitate(network: nn.Module, teacher: Agent, recipe: Recipe, opponents: Sequence[Agent]) -> None:
    """The network makes the moves, so that it also learns the positions that its errors lead to."""
    games, device = League(recipe, opponents, _GAMES), next(network.parameters()).device
    optimizer = torch.optim.Adam(network.parameters(), _LEARNING_RATE)
    updates = -(-(recipe.imitation_steps or STEPS) // _GAMES)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, updates)
    # Its values are worth learning only if they are of the recipe's reward.
    critic = teacher if isinstance(teacher, ExportedAgent) and teacher.has_values else None
    critic = critic if critic and critic.metadata.reward == games.config.reward else None
    rows, observations = np.arange(_GAMES), games.reset()
    for _ in range(updates):
        seen = games.batch.engine.observe(rows, 0 * rows, teacher.memory)
        probs = np.take_along_axis(teacher.probabilities(*seen), games.real_actions(), axis=1)
        logits, values = network(torch.as_tensor(observations, device=device))
        log_probs = masked_log_probs(logits, torch.as_tensor(games.action_masks(), device=device))
        loss = -(log_probs.new_tensor(probs) * log_probs).sum(dim=1).mean()
        if critic:
            loss = loss + nn.functional.mse_loss(values, values.new_tensor(critic.values(*seen)))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        actions = draw_actions(log_probs.detach().cpu(), torch.rand(_GAMES))
        observations = np.asarray(games.step(actions.numpy())[0])
