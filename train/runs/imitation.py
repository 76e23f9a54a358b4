"""Starting from an agent whose weights do not fit: the network learns to move as it does."""

from collections.abc import Sequence

import torch
from torch import nn

from pigpen.agents.agent import Agent
from pigpen.agents.exported import ExportedAgent
from pigpen.train.algos.distribution import MaskedDistribution, to_numpy
from pigpen.train.networks.recurrent import Recurrent, blank_state, step
from pigpen.train.opponents.league import League
from pigpen.train.recipes.schema import PolicyRecipe

STEPS = 400_000
_GAMES = 256
_LEARNING_RATE = 5e-3


def imitate(
    network: nn.Module, teacher: Agent, recipe: PolicyRecipe, opponents: Sequence[Agent]
) -> None:
    """The network makes the moves, so that it also learns the positions that its errors lead to."""
    games, state = League(recipe, opponents, _GAMES), blank_state(network, _GAMES)
    if isinstance(network, Recurrent):
        games.max_forced_turns = 0
    optimizer = torch.optim.Adam(network.parameters(), _LEARNING_RATE)
    updates = -(-(recipe.imitation_steps or STEPS) // _GAMES)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, updates)
    # Its values are worth learning only if they are of the recipe's reward.
    critic = teacher if isinstance(teacher, ExportedAgent) and teacher.has_values else None
    critic = critic if critic and critic.metadata.reward == games.config.reward else None
    rows, encoding = games.engine.all_rows(), games.config.encoder
    for _ in range(updates):
        games.reset(rows)
        seen = games.engine.observe(rows, 0 * rows, teacher.memory)
        probs = encoding.own_weights(teacher.probabilities(*seen), games.real_actions())
        observations, masks = map(torch.tensor, games.observe())
        logits, values, state = step(network, observations, state)
        log_probs = logits.masked_fill(masks == 0, -1e9).log_softmax(dim=1)
        loss = -(log_probs.new_tensor(probs) * masks * log_probs).sum(dim=1).mean()
        if critic:
            loss = loss + nn.functional.mse_loss(values, values.new_tensor(critic.values(*seen)))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        moves = MaskedDistribution(to_numpy(logits), masks.numpy())
        ended = games.step(moves.draw(torch.rand(_GAMES).numpy())).terminated
        state = state.detach().masked_fill(torch.from_numpy(ended)[:, None], 0)
