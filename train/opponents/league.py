"""The training environments: each game draws its own rules and opponents."""

import copy
from ast import literal_eval
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from pigpen.agents.agent import Agent
from pigpen.agents.exported import ExportedAgent, softmax_weights
from pigpen.envs.batch.single_agent import Outcome, SingleAgentBatch
from pigpen.envs.config import Config
from pigpen.games.chance import MAX_SEED
from pigpen.train.networks import masked
from pigpen.train.recipes.schema import Recipe
from pigpen.train.vec_env import SingleAgentVecEnv

SELVES = "earlier selves"
_TRAINING_DEALS = 0  # The arena uses other streams of a seed, so it never plays these deals.
_RECENT_GAMES = 4000  # The window, in games, of the moving average reward against an opponent.
_ROWS_AT_ONCE = 2048
_KINDS = _PLAIN, _EXPORTED, _SELF = range(3)  # of opponents


class FrozenSelf(Agent):
    """A frozen snapshot of the learner, for self-play."""

    def __init__(self, config: Config, network: nn.Module) -> None:
        super().__init__(SELVES, config.game, config.memory)
        self.network = copy.deepcopy(network).requires_grad_(False).eval()
        self._relative = config.relative

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if self._relative is None:
            return self._own_weights(observations, masks)
        *relabelled, real_actions = self._relative.from_cards(observations, masks)
        weights = np.empty(masks.shape, np.float32)
        np.put_along_axis(weights, real_actions, self._own_weights(*relabelled), axis=1)
        return weights

    @torch.inference_mode()
    def _own_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        device = next(self.network.parameters()).device
        parts = torch.as_tensor(observations, device=device).split(_ROWS_AT_ONCE)
        logits = torch.cat([self.network(part)[0] for part in parts]).cpu()
        return softmax_weights(masked(logits, torch.as_tensor(masks)).numpy(), masks)


class League(SingleAgentVecEnv):
    """The training games. Without a `league` section, opponents are drawn evenly for each seat."""

    def __init__(self, recipe: Recipe, opponents: Sequence[Agent], size: int) -> None:
        config = recipe.config()
        lineup = [0] * (config.table.players - 1)
        super().__init__(SingleAgentBatch(config, size, opponents, lineup))
        self.batch.max_forced_turns = recipe.forced_turns
        self.settings, self.fixed = recipe.league, list(opponents)
        self.selves: list[FrozenSelf] = []
        self.rng = np.random.default_rng([recipe.seed, _TRAINING_DEALS])
        tables = recipe.tables()
        self._tables = np.zeros(len(tables), config.game.state)
        for index, table in enumerate(tables):
            table.write(self._tables[index : index + 1])
        # By opponent: recent games, and the learner's reward in them.
        self._standings = np.zeros(
            (len(self.fixed) + (recipe.league.pool if recipe.league else 0), 2)
        )
        # By opponent, since the last report: games, win shares, rewards and truncations.
        self._results = np.zeros((len(self._standings), 4))

    def reset(self) -> np.ndarray:
        """Deal the first games. Later calls leave them be, so that a resumed run can go on."""
        if not self.batch.engine.started:
            self.restart(self.batch.engine.all_rows())
        return self.batch.observe()[0]

    def play(self, actions: np.ndarray) -> tuple[Outcome, np.ndarray]:
        outcome, done = super().play(actions)
        if (ended := np.flatnonzero(done)).size:
            self._record(ended, outcome.truncated)
        # A truncated game is a draw. Were it passed on as a time limit, PPO would bootstrap it.
        rewards, never = outcome.rewards - self.overtime_costs(), np.zeros_like(done)
        return outcome._replace(rewards=rewards, terminated=done, truncated=never), done

    def restart(self, rows: np.ndarray) -> None:
        self.returns[rows], self.lengths[rows] = 0, 0
        if not len(rows):
            return
        states, lineup = self.batch.engine.states, self.batch.lineup.seats
        states[rows] = self._tables[self.rng.integers(len(self._tables), size=len(rows))]
        states["seed"][rows] = self.rng.integers(MAX_SEED, size=len(rows))
        odds = self.odds()
        drawn = self.rng.choice(len(odds), (len(rows), lineup.shape[1] - 1), p=odds)
        mixed = self.rng.random((len(rows), 1)) < (
            self.settings.mixed_tables if self.settings else 1
        )
        lineup[rows, 1:] = np.where(mixed, drawn, drawn[:, :1])
        self.batch.engine.started = True  # This makes `reset` use the seeds just drawn.
        self.batch.reset(rows)

    def odds(self) -> np.ndarray:
        """The probability of drawing each opponent: the fixed ones, then the earlier selves."""
        fixed, selves = len(self.fixed), len(self.selves)
        if self.settings is None:
            return np.full(fixed, 1 / fixed)
        share = self.settings.self_play if selves else 0
        scores = self._scores()
        factors = np.where(self._opponent_kinds() == _EXPORTED, self.settings.exported_odds, 1)
        among_fixed = _worst_first(scores[:fixed], factors[:fixed])
        among_selves = _worst_first(scores[fixed:], factors[fixed:])
        return np.concatenate([(1 - share) * among_fixed, share * among_selves])

    def overtime_costs(self) -> np.ndarray | float:
        """Each game's penalty for the last step, if it runs long against an earlier self."""
        if self.settings is None:
            return 0.0
        late = self.lengths > self.settings.overtime_after
        return np.where((self._next_seat_kinds() == _SELF) & late, self.settings.overtime_cost, 0.0)

    def kinds(self) -> np.ndarray:
        """A label for each game, which combines its player count and its kind of opponent."""
        kinds: np.ndarray = (
            len(_KINDS) * self.batch.engine.states["players"] + self._next_seat_kinds()
        )
        return kinds

    def freeze(self, network: nn.Module) -> None:
        """Add the learner to the pool, in place of the self it beats best if the pool is full."""
        assert self.settings is not None
        frozen = FrozenSelf(self.config, network)
        if len(self.selves) < self.settings.pool:
            self.selves.append(frozen)
        else:
            slot = int(self._scores()[len(self.fixed) :].argmax())
            self.selves[slot] = frozen
            self._standings[len(self.fixed) + slot] = 0
        self.batch.lineup.agents = [*self.fixed, *self.selves]

    def _record(self, rows: np.ndarray, truncated: np.ndarray) -> None:
        """Count finished games, each shared among the opponents at its table."""
        others = self.batch.engine.states["players"][rows, None] - 1
        seats = self.batch.lineup.seats[rows, 1:]
        weights = (np.arange(seats.shape[1]) < others) / others
        wins = self.batch.engine.win_shares(rows)[:, 0]
        facts = np.stack([np.ones(len(rows)), wins, self.returns[rows], truncated[rows]], axis=1)
        totals = np.zeros_like(self._results)
        np.add.at(totals, seats, weights[:, :, None] * facts[:, None])
        self._results += totals
        self._standings *= np.exp(-totals[:, :1] / _RECENT_GAMES)
        self._standings += totals[:, [0, 2]]

    def report(self) -> dict[str, float | None]:
        """Results since the last report. The first three are against the fixed opponents."""
        fixed, everyone = self._results[: len(self.fixed)], self._results.sum(axis=0)
        names = np.array([agent.name for agent in self.fixed])
        groups = {str(name): fixed[names == name] for name in names}
        if self.settings:
            groups[SELVES] = self._results[len(self.fixed) :]

        def mean(results: np.ndarray, column: int) -> float | None:
            games = results[:, 0].sum()
            return float(results[:, column].sum() / games) if games else None

        report = {
            "win_rate": mean(fixed, 1),
            "mean_reward": mean(fixed, 2),
            "truncated": mean(everyone[None], 3),
            **{f"win_rate/{name}": mean(results, 1) for name, results in groups.items()},
        }
        self._results[:] = 0
        return report

    def snapshot(self) -> dict[str, Any]:
        """All that `restore` needs, as tensors and plain data."""
        return {
            "rng": self.rng.bit_generator.state,
            "selves": [frozen.network.state_dict() for frozen in self.selves],
            "state_layout": str(self.config.game.state),
            "arrays": {name: torch.tensor(array) for name, array in self._arrays().items()},
        }

    def restore(self, snapshot: dict[str, Any], network: nn.Module) -> None:
        self.rng.bit_generator.state = snapshot["rng"]
        for weights in snapshot["selves"]:
            self.freeze(network)
            self.selves[-1].network.load_state_dict(weights)
        stored = {name: array.numpy() for name, array in snapshot["arrays"].items()}
        for name, array in self._arrays().items():
            if name != "states":
                array[:] = stored[name]
        # A later version may have added fields to the state. They keep the table's values.
        states = self.batch.engine.states
        games = stored["states"].view(np.dtype(literal_eval(snapshot["state_layout"])))
        for name in games.dtype.names:
            states[name] = games[name]
        self.batch.engine.started = True
        self.batch.lineup.begin(self.batch.engine.all_rows())

    def _arrays(self) -> dict[str, np.ndarray]:
        return {
            "states": self.batch.engine.states.view(np.uint8),
            "lineup": self.batch.lineup.seats,
            "returns": self.returns,
            "lengths": self.lengths,
            "standings": self._standings,
            "results": self._results,
        }

    def _opponent_kinds(self) -> np.ndarray:
        fixed = [_EXPORTED if isinstance(agent, ExportedAgent) else _PLAIN for agent in self.fixed]
        return np.array(fixed + [_SELF] * len(self.selves))

    def _next_seat_kinds(self) -> np.ndarray:
        """For each game, the kind of opponent in the seat after the learner's."""
        kinds: np.ndarray = self._opponent_kinds()[self.batch.lineup.seats[:, 1]]
        return kinds

    def _scores(self) -> np.ndarray:
        games, rewards = self._standings[: len(self.fixed) + len(self.selves)].T
        scores: np.ndarray = rewards / np.maximum(games, 1)
        return scores


def _worst_first(scores: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Odds that fall with the learner's score. They use ranks, so rewards may have any scale."""
    odds = factors / (2 + (scores[None] < scores[:, None]).sum(axis=1))
    shares: np.ndarray = odds / odds.sum()
    return shares
