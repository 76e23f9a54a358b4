"""An exported model as the search's source of priors and values."""

from functools import cached_property

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.exported import ExportedAgent, softmax_weights
from pigpen.core.errors import InputError
from pigpen.envs.batch.all_seats import Batch
from pigpen.envs.config import Config
from pigpen.games.cards import CARDS
from pigpen.solver.buta.states import observe_movers, require_no_history

_SAMPLE_GAMES, _SAMPLE_TURNS = 32, 250


class Guide:
    """Values are scaled so that a win is worth 1 more than a loss."""

    def __init__(self, model: Agent) -> None:
        require_no_history(model, "search")
        if not (isinstance(model, ExportedAgent) and model.has_values):
            raise InputError(f"search needs an exported model with values, and {model.name} is not")
        reward = model.metadata.reward or model.game.rewards[0]
        if reward not in ("win", "place"):
            raise InputError(
                f"search needs a model trained with reward 'win' or 'place', not {reward!r}"
            )
        self.model, self.by_place = model, reward == "place"

    def ask(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mover's priors and value in each of these running games."""
        observations, masks = observe_movers(states, self.model.memory)
        # onnxruntime rounds differently for a single row, or a single card among all the hands.
        # That could tip a tie in the tree, and make a move depend on the rest of the batch.
        copies = 2 if 1 in (len(masks), masks.sum() - len(masks)) else 1
        inputs = (np.tile(part, (copies, 1)) for part in (observations, masks))
        outputs = self.model.run(["logits", "value"], *inputs)
        logits, values = (part[: len(masks)] for part in outputs)
        priors = softmax_weights(logits, masks)
        return priors / priors.sum(axis=1, keepdims=True), values / 2 if self.by_place else values

    def optimism(self, states: np.ndarray) -> np.ndarray:
        """How much the model overrates whoever is to move at about these two-player positions.

        One that has trained against weaker players expects to win from either side. The search
        takes one side's value for the other's loss, so it has to allow for that.
        """
        offsets, duels = np.zeros(len(states), np.float32), states["players"] == 2
        if duels.any():
            offsets[duels] = self._optimism_by_tail[np.bitwise_count(states["tail"][duels])]
        return offsets

    @cached_property
    def _optimism_by_tail(self) -> np.ndarray:
        """In self-play, the values before and after a change of turn ought to cancel out."""
        game, known = self.model.game, self.model.trained_tables()
        table = (known[0] if known else game.rules.parse({})).changed({"players": 2})
        batch = Batch(Config(game, table, self.model.memory, "win"), _SAMPLE_GAMES)
        step, rng, turns = batch.reset(seed=0), np.random.default_rng(0), []
        for _ in range(_SAMPLE_TURNS):
            states = batch.engine.states
            priors, values = self.ask(states)
            turns.append((values, step.seats, np.bitwise_count(states["tail"]), step.done))
            step = batch.step((priors / rng.exponential(size=priors.shape)).argmax(axis=1))
        values, seats, tails, new_game = map(np.array, zip(*turns, strict=True))
        passed = (seats[:-1] != seats[1:]) & ~new_game[1:]
        sizes, excess = tails[:-1][passed], (values[:-1] + values[1:])[passed] / 2
        met = np.unique(sizes)
        means = np.bincount(sizes, excess)[met] / np.bincount(sizes)[met]
        return np.asarray(np.interp(np.arange(CARDS + 1), met, means))
