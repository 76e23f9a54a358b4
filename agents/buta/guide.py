"""An exported model as the search's source of priors and values."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.exported import ExportedAgent, softmax_weights
from pigpen.core.errors import InputError
from pigpen.envs.batch.all_seats import Batch
from pigpen.envs.config import Config
from pigpen.games.cards import CARDS
from pigpen.solver.buta.states import observe_movers, require_no_history

_SAMPLE_GAMES, _SAMPLE_TURNS = 32, 250


class _SelfPlay(NamedTuple):
    """Turns of the model against itself. Each field is `(turns, games)`."""

    values: np.ndarray
    seats: np.ndarray
    tail_sizes: np.ndarray
    is_new_game: np.ndarray


class Guide:
    """A model that the search can ask. Values are scaled so that a win is 1 more than a loss."""

    def __init__(self, model: Agent) -> None:
        require_no_history(model, "search")
        if not (isinstance(model, ExportedAgent) and model.has_values):
            raise InputError(f"search needs an exported model with values, and {model.name} is not")
        reward = model.metadata.reward or model.game.rewards[0]
        if reward not in ("win", "place"):
            raise InputError(
                f"search needs a model trained with reward 'win' or 'place', not {reward!r}"
            )
        self.model = model
        self.by_place = reward == "place"

    def ask(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mover's priors and value in each of these running games."""
        observations, masks = observe_movers(states, self.model.memory)
        # onnxruntime rounds differently for a single row, or a single card among all the hands.
        # That could tip a tie in the tree, and make a move depend on the rest of the batch.
        cards_in_hands = masks.sum() - len(masks)  # Every mask also has the flip.
        copies = 2 if len(masks) == 1 or cards_in_hands == 1 else 1
        inputs = (np.tile(part, (copies, 1)) for part in (observations, masks))
        outputs = self.model.run(["logits", "value"], *inputs)
        logits, values = (part[: len(masks)] for part in outputs)
        priors = softmax_weights(logits, masks)
        if self.by_place:  # That reward runs from -1 to 1.
            values = values / 2
        return priors / priors.sum(axis=1, keepdims=True), values

    def optimism(self, states: np.ndarray) -> np.ndarray:
        """How much the model overrates whoever is to move at about these two-player positions.

        One that has trained against weaker players expects to win from either side. The search
        takes one side's value for the other's loss, so it has to allow for that.
        """
        offsets = np.zeros(len(states), np.float32)
        duels = states["players"] == 2
        if duels.any():
            offsets[duels] = self._optimism_by_tail[np.bitwise_count(states["tail"][duels])]
        return offsets

    @cached_property
    def _optimism_by_tail(self) -> np.ndarray:
        """The mean optimism for each size of the tail.

        In self-play, the values before and after a change of turn ought to cancel out. Their mean
        is what each side overrates itself by.
        """
        play = self._self_play()
        turn_passed = (play.seats[:-1] != play.seats[1:]) & ~play.is_new_game[1:]
        tail_sizes = play.tail_sizes[:-1][turn_passed]
        excess = (play.values[:-1] + play.values[1:])[turn_passed] / 2
        sizes_met = np.unique(tail_sizes)
        means = np.bincount(tail_sizes, excess)[sizes_met] / np.bincount(tail_sizes)[sizes_met]
        return np.asarray(np.interp(np.arange(CARDS + 1), sizes_met, means))

    def _self_play(self) -> _SelfPlay:
        """Play some duels at the model's first table, the same ones every time."""
        game, trained = self.model.game, self.model.trained_tables()
        table = trained[0] if trained else game.rules.parse({})
        config = Config(game, table.changed({"players": 2}), self.model.memory, "win")
        batch = Batch(config, _SAMPLE_GAMES)
        step, rng = batch.reset(seed=0), np.random.default_rng(0)
        turns = []
        for _ in range(_SAMPLE_TURNS):
            states = batch.engine.states
            priors, values = self.ask(states)
            turns.append((values, step.seats, np.bitwise_count(states["tail"]), step.done))
            # Dividing by exponential noise and taking the largest draws from the priors.
            step = batch.step((priors / rng.exponential(size=priors.shape)).argmax(axis=1))
        return _SelfPlay(*(np.array(field) for field in zip(*turns, strict=True)))
