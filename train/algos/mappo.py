"""Self-play for Pig by multi-agent PPO (MAPPO): one policy in every seat, and a central critic.

Every decision of every seat is a sample. Looking or sorting changes the odds of losing a deal by a
point or two, which the luck of the deal would drown. So a critic that sees all hands and noses
judges each decision by the next few ticks. The policy sees only its seat's observation, and only
the policy is exported.

Good play does not by itself punish bad play, so built-in CPUs hold all seats but one in some games.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pigpen.train.distribution import draw_actions, entropy_of, masked_log_probs, spread_by_kind
from pigpen.train.networks import Critic, build_network
from pigpen.train.pig_games import PigGames, Turns
from pigpen.train.recipes.schema import Recipe
from pigpen.train.runs.logs import Row

_CRITIC_WIDTHS = 48, 32
_MAX_GRAD_NORM = 0.5
_LOSSES = "train/policy_gradient_loss", "train/value_loss", "train/entropy_loss"


class Tick(NamedTuple):
    """The decisions of one tick, in all games, and what came of them."""

    turns: Turns
    observations: Tensor
    masks: Tensor
    hidden: Tensor  # what the critic sees
    actions: Tensor
    log_probs: Tensor
    values: np.ndarray
    rewards: np.ndarray  # (games, seats)
    deal_over: np.ndarray  # (games,)


class Mappo:
    def __init__(self, recipe: Recipe) -> None:
        self.settings, self.games = recipe.mappo, PigGames(recipe)
        self.policy = build_network(recipe.config(), recipe.network)
        self.critic = Critic(self.games.hidden_size, *_CRITIC_WIDTHS)
        self.network = nn.ModuleDict({"policy": self.policy, "critic": self.critic})
        self.optimizer = torch.optim.Adam(self.network.parameters(), eps=1e-5, fused=True)
        self._losses: list[list[float]] = []

    def update(self, progress: float, rng: np.random.Generator) -> int:
        settings = self.settings
        with torch.no_grad():
            rollout = [self._play_tick(rng) for _ in range(settings.n_steps)]
            returns = self._lambda_returns(rollout)

        # A seat at a large table has little at stake in a tick, so each size is scaled on its own.
        advantages = np.concatenate(returns) - np.concatenate([tick.values for tick in rollout])
        sizes = np.concatenate([tick.turns.table_sizes for tick in rollout])
        advantages /= spread_by_kind(advantages, sizes)
        by_tick = torch.from_numpy(advantages).split([len(tick.values) for tick in rollout])

        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * (1 - progress)
        ent_coef = settings.ent_coef * (1 - progress)
        # A minibatch is one tick of all games, so it needs no copying.
        for index in rng.permutation(settings.n_steps):
            if len(returns[index]):
                self._learn(rollout[index], by_tick[index], torch.tensor(returns[index]), ent_coef)
        return len(advantages)

    def _play_tick(self, rng: np.random.Generator) -> Tick:
        turns = self.games.turns()
        observations, masks = map(torch.from_numpy, self.games.observe(turns))
        hidden = torch.from_numpy(self.games.hidden(turns))
        log_probs = masked_log_probs(self.policy(observations)[0], masks)
        actions = draw_actions(log_probs, torch.from_numpy(rng.random(len(masks), np.float32)))
        chosen = log_probs.gather(1, actions[:, None])[:, 0]
        outcome = self.games.step(turns, actions.numpy())
        values = self.critic(hidden).numpy()
        return Tick(turns, observations, masks, hidden, actions, chosen, values, *outcome)

    def _lambda_returns(self, rollout: list[Tick]) -> list[np.ndarray]:
        """The return of each decision. It ends with its deal, since the next is dealt afresh."""
        ahead = self.games.rewards_if_safe()  # by game and seat: the return from here on
        at_risk = self.games.untouched()
        values = self.critic(torch.from_numpy(self.games.hidden(at_risk)))
        ahead[at_risk.games, at_risk.seats] = values.numpy()
        returns, gae_lambda = [], self.settings.gae_lambda
        for tick in reversed(rollout):
            deciders = tick.turns.games, tick.turns.seats
            ahead[tick.deal_over] = tick.rewards[tick.deal_over]
            returns.append(ahead[deciders])
            ahead[deciders] = gae_lambda * returns[-1] + (1 - gae_lambda) * tick.values
        return returns[::-1]

    def _learn(self, tick: Tick, advantages: Tensor, returns: Tensor, ent_coef: float) -> None:
        logits, own_values = self.policy(tick.observations)
        log_probs = masked_log_probs(logits, tick.masks)
        ratios = (log_probs.gather(1, tick.actions[:, None])[:, 0] - tick.log_probs).exp()
        clipped = ratios.clamp(1 - self.settings.clip, 1 + self.settings.clip)
        policy_loss = -torch.minimum(ratios * advantages, clipped * advantages).mean()
        entropy_loss = -entropy_of(log_probs).mean()
        value_loss = nn.functional.mse_loss(self.critic(tick.hidden), returns)
        # The policy's own value judges nothing here. It becomes the exported CPU's `value`.
        own_value_loss = nn.functional.mse_loss(own_values, returns)

        self.optimizer.zero_grad()
        loss = policy_loss + ent_coef * entropy_loss + value_loss + own_value_loss
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), _MAX_GRAD_NORM, foreach=True)
        self.optimizer.step()
        self._losses.append([one.item() for one in (policy_loss, value_loss, entropy_loss)])

    def report(self) -> Row:
        losses, self._losses = np.mean(self._losses, axis=0).tolist(), []
        return self.games.report() | dict(zip(_LOSSES, losses, strict=True))

    def snapshot(self) -> dict[str, Any]:
        optimizer = self.optimizer.state_dict()
        return {"games": self.games.snapshot(), "optimizer": optimizer, "losses": self._losses}

    def restore(self, snapshot: dict[str, Any]) -> None:
        self.games.restore(snapshot["games"])
        self.optimizer.load_state_dict(snapshot["optimizer"])
        self._losses = snapshot["losses"]

    def player(self) -> nn.Module:
        return self.policy
