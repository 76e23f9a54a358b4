"""Training games that each draw their own opponents, earlier selves among them."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import nn

from pigpen.agents.agent import Agent
from pigpen.core.validation import Count, Settings
from pigpen.envs.batch.single_agent import Outcome
from pigpen.envs.config import Config
from pigpen.games.chance import MAX_SEED
from pigpen.train.opponents.seating import TRAINING_DEALS, Seating
from pigpen.train.opponents.tally import GAMES, REWARDS, Tally

SELVES = "earlier selves"
_RECENT_GAMES = 4000  # The window, in games, of the moving average reward against an opponent.
_ROWS_AT_ONCE = 2048


class LeagueSettings(Settings):
    """The section `[league]` of a recipe."""

    self_play: float = Field(
        0.7, ge=0, le=1, description="The share of opponents that are earlier selves."
    )
    pool: Count = Field(
        4,
        ge=1,
        le=64,
        description="How many earlier selves are kept. A new one replaces the one that the learner "
        "beats best. A small pool trains faster.",
    )
    snapshot_steps: Count = Field(1_000_000, ge=1, description="The steps between two new selves.")
    mixed_tables: float = Field(
        0.0,
        ge=0,
        le=1,
        description="The share of games in which every seat draws its own opponent. In the rest, "
        "one opponent holds all other seats.",
    )


class FrozenSelf(Agent):
    """The learner as it once was."""

    def __init__(self, config: Config, network: nn.Module) -> None:
        super().__init__(SELVES, config.game, config.memory)
        self.network = copy.deepcopy(network).requires_grad_(False).eval()
        self._encoding = config.encoder

    @torch.inference_mode()
    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        seen, legal, real_actions = self._encoding.from_cards(observations, masks)
        device = next(self.network.parameters()).device
        parts = torch.as_tensor(seen, device=device).split(_ROWS_AT_ONCE)
        logits = torch.cat([self.network(part)[0] for part in parts]).cpu()
        weights = logits.masked_fill(torch.as_tensor(legal) == 0, -1e9).softmax(dim=1).numpy()
        return self._encoding.real_weights(weights, real_actions)


class League(Seating):
    """Each new game draws its opponents from the fixed ones and the learner's earlier selves.

    Without `settings` there are no selves, and each seat draws a fixed opponent evenly.
    """

    def __init__(
        self,
        config: Config,
        opponents: Sequence[Agent],
        size: int,
        *,
        seed: int,
        forced_turns: int,
        settings: LeagueSettings | None = None,
    ) -> None:
        pool = [SELVES] * settings.pool if settings else []
        tally = Tally([opponent.name for opponent in opponents], pool)
        super().__init__(config, opponents, size, tally, forced_turns)
        self.settings, self.fixed = settings, list(opponents)
        self.selves: list[FrozenSelf] = []
        self.rng = np.random.default_rng([seed, TRAINING_DEALS])
        self.lengths = np.zeros(size, np.int64)  # These count the steps of each game in progress.
        # Each opponent's row holds its recent games, and the learner's reward in them.
        self._standings = np.zeros((len(tally.sums), 2))

    def _before_dealing(self, rows: np.ndarray) -> None:
        odds, other_seats = self.odds(), self.config.table.players - 1
        seeds = self.rng.integers(MAX_SEED, size=len(rows))
        drawn = self.rng.choice(len(odds), (len(rows), other_seats), p=odds)
        mixed_share = self.settings.mixed_tables if self.settings else 1
        is_mixed = self.rng.random((len(rows), 1)) < mixed_share
        self.seat(rows, np.where(is_mixed, drawn, drawn[:, :1]), seeds)
        self.lengths[rows] = 0

    def step(self, actions: Any, restart: np.ndarray | None = None) -> Outcome:
        self.lengths += 1
        return super().step(actions, restart)

    def odds(self) -> np.ndarray:
        """The probability of drawing each opponent: the fixed ones, then the earlier selves."""
        fixed = len(self.fixed)
        if self.settings is None:
            return np.full(fixed, 1 / fixed)
        share = self.settings.self_play if self.selves else 0
        scores = self._scores()
        among_fixed, among_selves = _odds_by_rank(scores[:fixed]), _odds_by_rank(scores[fixed:])
        return np.concatenate([(1 - share) * among_fixed, share * among_selves])

    def freeze(self, network: nn.Module) -> None:
        """Add the learner to the pool, in place of the self it beats best if the pool is full."""
        assert self.settings is not None
        frozen = FrozenSelf(self.config, network)
        if len(self.selves) < self.settings.pool:
            self.selves.append(frozen)
        else:
            weakest = int(self._scores()[len(self.fixed) :].argmax())
            self.selves[weakest] = frozen
            self._standings[len(self.fixed) + weakest] = 0
        self.lineup.agents = [*self.fixed, *self.selves]

    def _record(self, results: np.ndarray) -> None:
        super()._record(results)
        self._standings *= np.exp(-results[:, [GAMES]] / _RECENT_GAMES)
        self._standings += results[:, [GAMES, REWARDS]]

    def _scores(self) -> np.ndarray:
        """The learner's recent mean reward against each opponent."""
        games, rewards = self._standings[: len(self.fixed) + len(self.selves)].T
        scores: np.ndarray = rewards / np.maximum(games, 1)
        return scores

    def snapshot(self) -> dict[str, Any]:
        return super().snapshot() | {
            "rng": self.rng.bit_generator.state,
            "standings": self._standings.tolist(),
            "lineup": torch.tensor(self.lineup.seats),
            "lengths": torch.tensor(self.lengths),
            "selves": [frozen.network.state_dict() for frozen in self.selves],
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        # A league with selves begins with one, whose network is the pattern for the stored ones.
        initial, self.selves = self.selves, []
        for weights in snapshot["selves"]:
            self.freeze(initial[0].network)
            self.selves[-1].network.load_state_dict(weights)
        self.lineup.seats[:] = np.asarray(snapshot["lineup"])
        if self.lineup.seats.max() >= len(self.lineup.agents):
            raise ValueError("its games have other opponents")
        self.rng.bit_generator.state = snapshot["rng"]
        self._standings[:] = snapshot["standings"]
        self.lengths[:] = np.asarray(snapshot["lengths"])
        super().restore(snapshot)


def _odds_by_rank(scores: np.ndarray) -> np.ndarray:
    """Odds of 1/2, 1/3, 1/4 and so on from the lowest score upwards, scaled to add up to 1.

    They depend only on the ranks, so the rewards may have any scale.
    """
    lower_scores = (scores[None] < scores[:, None]).sum(axis=1)
    odds = 1 / (2 + lower_scores)
    shares: np.ndarray = odds / odds.sum()
    return shares
