"""What every loaded agent offers."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pigpen.agents.following.batch import actions_in_batch
from pigpen.agents.following.open_games import OpenGames
from pigpen.agents.following.pettingzoo import action_in_env
from pigpen.agents.following.rows import CallersRows
from pigpen.agents.stopping import raise_if_stopped
from pigpen.core.errors import AgentError, InputError, brief
from pigpen.core.jit import kernel
from pigpen.core.jit.bits import each
from pigpen.envs.adapters.pettingzoo_base import PettingZooBase
from pigpen.envs.batch.all_seats import Batch
from pigpen.envs.encodings import Encoding, Turns, encoding_of_size
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import checked_seed
from pigpen.games.options import Rules


class Agent(ABC):
    """Anything that picks moves, as `pigpen.load_agent` returns it.

    An agent decides from its seat's observation and mask alone. Give `act_in` a PettingZoo
    environment or a batch, and it finds those by itself. The other methods take arrays with a
    leading batch axis, in any encoding of the game, and answer in that same encoding.

    Attributes:
        name: What it is called in results and messages.
        game: The game that it plays.
        memory: The memory level that it needs. Observations of a fuller level will do too.
        stateful: Whether it remembers earlier turns, as a recurrent model does. If you pass arrays
            to such an agent, each row must stay one seat of one game until you `reset` it.

    Example:
        >>> import pigpen
        >>> agent = pigpen.load_agent("tips")
        >>> agent.name, agent.memory, agent.stateful
        ('tips', 'seen', False)
    """

    stateful = False
    # Whether it is asked in the turns that have only one legal action too.
    sees_forced_turns = False
    # Whether several threads may ask it at once, each through its own result of `separate`, and
    # get the moves that one thread would.
    thread_safe = False
    # Whether its `game` is only a default, which `for_game` can replace.
    plays_any_game = False

    def __init__(self, name: str, game: GameSpec, memory: str, seed: int | None = 0) -> None:
        self.name, self.game, self.memory = name, game, game.layout.memory(memory)
        self._rng = np.random.default_rng(checked_seed(seed))
        self._callers_rows = CallersRows()
        self._open_games: OpenGames | None = None

    @property
    def model_hash(self) -> str | None:
        """Sixteen hexadecimal digits that stand for the contents of the model it plays by.

        Copies of a file have the same hash, and so do two training runs that came out identical.
        Other weights give another, as does taking the best move instead of drawing one. A CPU that
        a model guides, such as `search`, has that model's hash. It is `None` for a CPU that follows
        a rule, and for an agent of your own that is not a torch module.
        """
        guide = getattr(self, "model", None)
        return guide.model_hash if isinstance(guide, Agent) else None

    def act_in(self, env: Any, seat: str | None = None) -> Any:
        """Choose the next move in a PettingZoo environment, or the next moves in a batch.

        This works whatever the environment's encoding and memory level. An agent with a state
        keeps one for each seat of each game, however many are open, and asking it twice in a turn
        gives the same answer. In a PettingZoo game it first catches up on any turns of the seat
        that it has not seen. In a batch it has to be asked before every step.

        Args:
            env: A PettingZoo environment of Pigpen's, wrapped or not, or a batch from
                `pigpen.make_batch`.
            seat: The name of a PettingZoo seat, such as `"player_1"`. A parallel environment
                needs it. In an AEC environment it defaults to the seat whose turn it is.

        Returns:
            For PettingZoo, the action, which in text is the move's name, or `None` for a seat that
            has finished. For a batch, an array with one action for each turn of its last step.

        Raises:
            InputError: `env` is not of the agent's game, it is not that seat's turn, or an agent
                with a state has missed a step of the batch.

        Example:
            >>> import pigpen
            >>> batch, agent = pigpen.make_batch("buta", 3), pigpen.load_agent("tips")
            >>> step = batch.reset(seed=0)
            >>> step = batch.step(agent.act_in(batch))
            >>> step.illegal.tolist()
            [False, False, False]
        """
        inner = getattr(env, "unwrapped", env)
        if not isinstance(inner, Batch | PettingZooBase):
            raise InputError(
                f"act_in takes a PettingZoo environment of Pigpen's or a batch, not {brief(env)}"
            )
        if inner.config.game.name != self.game.name:
            raise InputError(f"{self.name} plays {self.game.title}, not {inner.config.game.title}")
        if not isinstance(inner, Batch):
            return action_in_env(self._games_of_act_in(), env, seat, self._rng)
        if seat is not None:
            raise InputError("act_in answers every turn of a batch, so leave the seat out")
        return actions_in_batch(self._games_of_act_in(), inner, self._rng)

    def act(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        """Draw an action for each row by its `probabilities`, with the agent's own seed.

        For an agent with a state, this takes a turn in each row whose mask is not all zero.

        Args:
            observations: What each seat sees, of shape `(batch, size)`.
            masks: 1 for each legal action, of shape `(batch, actions)`.

        Returns:
            The actions, of shape `(batch,)`.

        Raises:
            InputError: The shapes fit no encoding at the agent's memory level, or the agent has a
                state and the rows have passed to other seats or games.

        Example:
            >>> import pigpen
            >>> step = pigpen.make_batch("buta", 2).reset(seed=0)
            >>> pigpen.load_agent("flip").act(step.observations, step.masks).tolist()
            [54, 54]
        """
        encoder, turns = self._take_turns(observations, masks)
        actions = self.choose(turns.observations, turns.masks, self._rng.random(len(turns.masks)))
        return encoder.own_actions(actions, turns.real_actions)

    def probabilities(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        """Give the chance that the agent takes each action.

        For an agent with a state this takes a turn, as `act` does, so call only one of the two.

        Args:
            observations: What each seat sees, of shape `(batch, size)`.
            masks: 1 for each legal action, of shape `(batch, actions)`.

        Returns:
            The chances, of shape `(batch, actions)`.

        Raises:
            InputError: As for `act`.

        Example:
            >>> import pigpen
            >>> step = pigpen.make_batch("buta", 2).reset(seed=0)
            >>> agent = pigpen.load_agent("safe")
            >>> agent.probabilities(step.observations, step.masks)[:, 54].tolist()
            [1.0, 1.0]
        """
        encoder, turns = self._take_turns(observations, masks)
        real_weights = self.action_weights(turns.observations, turns.masks)
        weights = encoder.own_weights(real_weights, turns.real_actions).astype(np.float64)
        totals = weights.sum(axis=1, keepdims=True)
        np.divide(weights, totals, out=weights, where=totals > 0)
        return weights

    def values(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        """Give the agent's estimate of the reward that is still to come.

        This leaves a state as it is, so ask before `act` or `probabilities` takes the turn.

        Args:
            observations: What each seat sees, of shape `(batch, size)`.
            masks: 1 for each legal action, of shape `(batch, actions)`.

        Returns:
            The estimates, of shape `(batch,)`.

        Raises:
            InputError: The agent makes no such estimate, or the shapes do not fit.

        Example:
            >>> import pigpen
            >>> agent = pigpen.load_agent("champion", "buta")
            >>> step = pigpen.make_batch("buta", 2, memory=agent.memory).reset(seed=0)
            >>> agent.values(step.observations, step.masks).shape
            (2,)
        """
        raise AgentError(self.name, "has no values")

    def win_chances(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        """Give each seat's expected share of the win after each action.

        Like `values`, this leaves a state as it is.

        Args:
            observations: What each seat sees, of shape `(batch, size)`.
            masks: 1 for each legal action, of shape `(batch, actions)`.

        Returns:
            Shares from 0 to 1, of shape `(batch, actions, seats)`. The own seat is first, and the
            others follow in the order of play. A masked action and an empty seat have 0.

        Raises:
            InputError: The agent is not a model with the output `win_chances`, or the shapes do
                not fit.

        Example:
            >>> import pigpen
            >>> agent = pigpen.load_agent("champion", "buta")
            >>> step = pigpen.make_batch("buta", 2, memory=agent.memory).reset(seed=0)
            >>> agent.win_chances(step.observations, step.masks).shape
            (2, 55, 5)
        """
        raise AgentError(self.name, "has no win_chances output")

    def reset(self, rows: ArrayLike) -> None:
        """Begin new games in these rows of `act` and `probabilities`.

        An agent without a state has nothing to forget, and `act_in` does this by itself.

        Args:
            rows: The numbers of the rows.

        Example:
            >>> import pigpen
            >>> pigpen.load_agent("tips").reset([0, 2])
        """
        self._callers_rows.reset(rows)

    # The rest is for Pigpen's own code. Its arrays are of the cards encoding, at the agent's own
    # memory level, and are not checked.

    @abstractmethod
    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """Float32 weights of the actions, in any scale."""

    def choose(
        self, observations: np.ndarray, masks: np.ndarray, uniforms: np.ndarray
    ) -> np.ndarray:
        """Actions drawn with the caller's numbers in [0, 1), so that batching changes nothing."""
        raise_if_stopped()
        actions = np.full(len(masks), self.game.fallback, np.int64)
        _draw(self.action_weights(observations, masks), uniforms, actions)
        return actions

    def watch(self, observations: np.ndarray, masks: np.ndarray) -> None:
        """Bring the state past turns whose moves have been made without the agent."""
        self.choose(observations, masks, np.zeros(len(masks)))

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

    def separate(self) -> Self:
        """The agent for another set of games: itself, unless it has a state to keep apart."""
        return self

    def for_game(self, game: GameSpec | None) -> "Agent":
        """`separate`, and if it `plays_any_game` then for that game."""
        return self.separate()

    def in_cards(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Encoding, Turns]:
        """Check a caller's arrays. Returns their encoding, and the turns in the cards encoding."""
        seen, legal = np.asarray(observations), np.asarray(masks)
        layout = self.game.layout
        own_size = layout.sizes[self.memory]
        encoder = encoding_of_size(self.game, seen.shape[1]) if seen.ndim == 2 else None
        if encoder is None or not layout.includes(encoder.memory, self.memory):
            raise InputError(
                f"agent {self.name!r} needs {self.game.title} observations of shape "
                f"(batch, {own_size}), from memory={self.memory!r}, not {seen.shape}"
            )
        if legal.shape != (shape := (len(seen), encoder.n_actions)):
            raise InputError(f"masks must have shape {shape}, not {legal.shape}")
        seen, legal, real_actions = encoder.to_cards(seen, legal.astype(np.int8, copy=False))
        # A fuller memory level begins with the fields of the agent's own, so it is cut to size.
        seen = np.ascontiguousarray(seen[:, :own_size], np.int8)
        return encoder, Turns(seen, np.ascontiguousarray(legal, np.int8), real_actions)

    def _take_turns(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Encoding, Turns]:
        encoder, turns = self.in_cards(observations, masks)
        if self.stateful:
            self._callers_rows.take_turns(self.name, observations, turns.masks)
        return encoder, turns

    def _games_of_act_in(self) -> OpenGames:
        if not self.stateful:
            return OpenGames(self)
        if self._open_games is None:
            # A separate agent plays them, which leaves this one's rows to the caller of `act`.
            self._open_games = OpenGames(self.separate())
        return self._open_games

    def _copy_without_games(self) -> Self:
        """A shallow copy for `separate`. It shares the model, which `copy.copy` would load anew."""
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__ | {"_callers_rows": CallersRows(), "_open_games": None}
        return twin

    def __repr__(self) -> str:
        return f"<agent {self.name!r} for {self.game.title}, memory={self.memory!r}>"


def certain(actions: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Weights that put everything on one action in each row, if the mask `among` allows it."""
    weights: np.ndarray = np.eye(among.shape[1], dtype=np.float32)[actions] * among
    return weights


@kernel
def _draw(weights: np.ndarray, uniforms: np.ndarray, actions: np.ndarray) -> None:
    """Draw in proportion to the weights. A row of zeros keeps the action that it has."""
    for row in range(len(weights)):
        # Most weights are 0, and each addition has to wait for the one before it. So it is quicker
        # to collect the possible actions in a bit set first, and to add up only those.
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
