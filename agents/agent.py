"""What every loaded agent offers."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pigpen.agents.pettingzoo_seat import act_in
from pigpen.core.errors import InputError
from pigpen.core.jit import kernel
from pigpen.core.jit.bits import each
from pigpen.envs.encodings import Encoding, Turns, encoding_of_size
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import checked_seed
from pigpen.games.options import Rules


class Agent(ABC):
    """Picks moves from observations and masks alone. Arrays have a leading batch axis.

    It takes observations of any encoding, and answers in the same. For an agent that is
    `stateful`, each row is one seat of one game from call to call. A call of `act` or of
    `probabilities` is then one turn for each row whose mask is not empty.
    """

    sees_forced_turns = False
    stateful = False

    def __init__(self, name: str, game: GameSpec, memory: str, seed: int | None = 0) -> None:
        self.name, self.game, self.memory = name, game, game.layout.memory(memory)
        self._rng = np.random.default_rng(checked_seed(seed))

    @property
    def model_hash(self) -> str | None:
        """Sixteen hexadecimal digits that stand for the contents of the model it plays by.

        Copies of a file have the same hash, and so do two training runs that came out identical.
        Other weights give another, as does taking the best move instead of drawing one. A CPU that
        a model guides, such as `search`, has that model's hash. It is `None` for a CPU that follows
        a rule, and for an agent of your own, whose contents Pigpen cannot know.
        """
        guide = getattr(self, "model", None)
        return guide.model_hash if isinstance(guide, Agent) else None

    @abstractmethod
    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """Float32 weights of the actions, in any scale, for inputs that are known to be sound."""

    def probabilities(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        """The chance of each action, as `(batch, actions)`."""
        encoder, (seen, legal, real_actions) = self.in_cards(observations, masks)
        weights = encoder.own_weights(self.action_weights(seen, legal), real_actions)
        weights = weights.astype(np.float64)
        totals = weights.sum(axis=1, keepdims=True)
        np.divide(weights, totals, out=weights, where=totals > 0)
        return weights

    def act(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        """Actions drawn from `probabilities`, with the agent's own seed."""
        encoder, (seen, legal, real_actions) = self.in_cards(observations, masks)
        actions = self.choose(seen, legal, self._rng.random(len(legal)))
        return encoder.own_actions(actions, real_actions)

    def act_in(self, env: Any, seat: str | None = None) -> int | None:
        """The action for `seat` in a PettingZoo environment, whatever its encoding and memory.

        `seat` defaults to an AEC environment's selected agent. A finished seat gets `None`.
        """
        return act_in(self, env, seat, self._rng)

    def choose(
        self, observations: np.ndarray, masks: np.ndarray, uniforms: np.ndarray
    ) -> np.ndarray:
        """Actions drawn with the caller's numbers in [0, 1), so that batching changes nothing."""
        actions = np.full(len(masks), self.game.fallback, np.int64)
        _draw(self.action_weights(observations, masks), uniforms, actions)
        return actions

    def trained_tables(self) -> list[Rules]:
        """The tables that it was trained on, where it is a model that records them."""
        return []

    def trained_for(self, table: Rules) -> bool:
        """False only for a model that is known to have been trained at other tables."""
        known = self.trained_tables()
        return not known or any(map(table.same_rules, known))

    def why_not(self, table: Any) -> str | None:
        """Why it cannot play at that table at all, or `None` if it can."""
        return None

    def reset(self, rows: np.ndarray) -> None:  # noqa: B027
        """Forget what was seen in these rows. Most agents remember nothing."""

    def separate(self) -> Self:
        """The agent for another set of games: itself, unless it has a state to keep apart."""
        return self

    def in_cards(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Encoding, Turns]:
        """The inputs' encoding, and the inputs as kernels and models take them.

        A fuller memory level is cut to size.
        """
        seen, legal = np.asarray(observations), np.asarray(masks)
        layout = self.game.layout
        encoder = encoding_of_size(self.game, seen.shape[1]) if seen.ndim == 2 else None
        if encoder is None or not layout.includes(encoder.memory, self.memory):
            raise InputError(
                f"agent {self.name!r} needs {self.game.title} observations of shape "
                f"(batch, {layout.sizes[self.memory]}), from memory={self.memory!r}, "
                f"not {seen.shape}"
            )
        if legal.shape != (shape := (len(seen), encoder.n_actions)):
            raise InputError(f"masks must have shape {shape}, not {legal.shape}")
        seen, legal, real_actions = encoder.to_cards(seen, legal.astype(np.int8, copy=False))
        seen = np.ascontiguousarray(seen[:, : layout.sizes[self.memory]], np.int8)
        return encoder, Turns(seen, np.ascontiguousarray(legal, np.int8), real_actions)

    def __repr__(self) -> str:
        return f"<agent {self.name!r} for {self.game.title}, memory={self.memory!r}>"


def certain(actions: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Weights that put everything on one action in each row, if `among` has it."""
    weights: np.ndarray = np.eye(among.shape[1], dtype=np.float32)[actions] * among
    return weights


@kernel
def _draw(weights: np.ndarray, uniforms: np.ndarray, actions: np.ndarray) -> None:
    """Draw in proportion to the weights. A row of zeros keeps the action that it has."""
    for row in range(len(weights)):
        # Most weights are 0, and a sum has to wait for each term in turn.
        possible = 0
        for action in range(weights.shape[1]):
            possible |= (weights[row, action] > 0) << action
        total = 0.0
        for action in each(possible):
            total += weights[row, action]
        target, reached = uniforms[row] * total, 0.0
        for action in each(possible):
            actions[row] = action
            reached += weights[row, action]
            if reached > target:
                break
