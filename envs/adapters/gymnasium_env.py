"""Gymnasium's interface: one seat against CPUs."""

from typing import Any

import gymnasium
import numpy as np

from pigpen.core.errors import InputError
from pigpen.core.jit import State
from pigpen.envs.actions import checked_action
from pigpen.envs.adapters.pettingzoo_base import seat_of
from pigpen.envs.batch.engine import Deal, checked_deal
from pigpen.envs.batch.single_agent import SingleAgentBatch
from pigpen.envs.match import Record
from pigpen.envs.render.modes import METADATA, render
from pigpen.games.options import Rules


class SingleAgentEnv(gymnasium.Env[Any, Any]):
    """One seat against CPUs. `gymnasium.make` makes one, and `env.unwrapped` has these methods.

    The learner is seat 0, and its episode ends when the game does or when it goes out. Every info
    has these keys:

    - `action_mask`: 1 for each legal action. It is never empty, even at an episode's end.
    - `illegal_action`: whether the action was masked, and so was replaced by the fallback.
    - `turns`: how many of the learner's turns the step played, the forced ones included.
    - `win_shares`: each seat's share of the win, and all 0 until the episode ends. If the learner
      goes out early, the seats that are still in share the wins.
    - `table_index`, only with `vary`: the game's place in `tables`.

    Attributes:
        tables: The distinct tables, each as a dict of options that any environment takes.
        state_space: The space of `state()`.

    Example:
        >>> import gymnasium, pigpen
        >>> env = gymnasium.make("pigpen/buta-v1", players=2, opponents="safe")
        >>> observation, info = env.reset(seed=0)
        >>> action = info["action_mask"].argmax()
        >>> observation, reward, terminated, truncated, info = env.step(action)
        >>> sorted(info)
        ['action_mask', 'illegal_action', 'turns', 'win_shares']
    """

    metadata = METADATA

    def __init__(self, batch: SingleAgentBatch) -> None:
        self.config = batch.config
        self.render_mode = batch.config.render_mode
        self.observation_space = self.config.encoder.observation_space()
        self.state_space = self.config.game.overview_layout.space("all")
        self.action_space = self.config.encoder.action_space()
        self.tables = self.config.describe_tables()
        self.skips_forced = batch.skips_forced
        self._batch = batch
        self._batch.moves = []  # This makes the batch collect the moves, for `record`.
        self._deal: Deal | None = None
        self._over = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Start a new game, and play it up to the learner's first turn.

        Args:
            seed: A whole number from 0 to `2**64 - 1`, which fixes every deal and the
                opponents' choices. Without one, the game follows from the last, or is random at the
                first reset.
            options: A fixed deal, such as `{"first": 0}`. An unknown key warns.

        Returns:
            The observation and the info.

        Raises:
            InputError: If the seed is not valid, or the deal does not fit the table.
        """
        deal = checked_deal(self.config.game, options)
        self._batch.reset(self._batch.engine.all_rows(), [seed], deal)
        super().reset(seed=None if seed is None else int(seed))
        self._deal, self._over = deal, False
        no_shares = np.zeros(self.config.table.players)
        return self._observe(turns=0, illegal=False, shares=no_shares)

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        """Play the learner's action, and go on to its next decision.

        Args:
            action: A whole number in the action space.

        Returns:
            The observation, the reward, whether the episode has terminated, whether it is
            truncated, and the info.

        Raises:
            InputError: If the action is outside the space, if it is masked and `strict` is set, or
                if the episode is over. Nothing is played then.
        """
        if self._over:
            raise InputError("the episode is over; call reset()")
        outcome = self._batch.step([checked_action(self.config.encoder, action)])
        terminated, truncated = bool(outcome.terminated[0]), bool(outcome.truncated[0])
        self._over = terminated or truncated
        turns, illegal = int(outcome.turns[0]), bool(outcome.illegal[0])
        observation, info = self._observe(turns, illegal, outcome.win_shares[0])
        return observation, float(outcome.rewards[0]), terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        """The learner's mask, which MaskablePPO asks for.

        Returns:
            1 for each legal action, as int8. It is never empty, even at an episode's end.
        """
        _, masks = self._batch.observe()
        mask: np.ndarray = masks[0]
        return mask

    def real_actions(self) -> np.ndarray:
        """What each of the learner's actions means now.

        Returns:
            For each action, the action of the cards encoding that it stands for.
        """
        real: np.ndarray = self._batch.real_actions()[0]
        return real

    def view(self, agent: str = "player_0") -> dict[str, Any]:
        """What a seat sees, as JSON-ready data.

        Args:
            agent: The seat's name. The learner is `"player_0"`.

        Returns:
            The same dict as `view` gives in the PettingZoo environments.

        Raises:
            InputError: If there is no such seat, or before the first `reset`.
        """
        return self.config.game.view(self._state, seat_of(agent, self._table.players))

    def state(self) -> np.ndarray:
        """The whole position, for a central critic.

        Returns:
            An int8 vector in real cards. It shows every hand, but not the order of the cards that
            are still to come.
        """
        state: np.ndarray = self._batch.engine.overviews()[0]
        return state

    @property
    def record(self) -> Record:
        """The game so far, which `pigpen.play.save_replay` can store."""
        lineup = self._batch.lineup
        opponents = [lineup.agents[index] for index in lineup.seats[0, 1 : self._table.players]]
        return Record(
            self.config.game,
            self._table,
            seed=int(self._state["seed"]),
            deal=self._deal,
            moves=list(self._batch.moves or ()),
            agents=(None, *(opponent.name for opponent in opponents)),
            model_hashes=(None, *(opponent.model_hash for opponent in opponents)),
        )

    def render(self) -> Any:
        """Show the game with every hand open.

        Returns:
            Text for `render_mode="ansi"`, and an RGB array for `"rgb_array"`. With `"human"` the
            text is printed, and the result is `None`.
        """
        return render(self.config, self._state)

    @property
    def states(self) -> np.ndarray:
        # This is for Pigpen's own code only, because a game's record shows the cards to come.
        self._batch.engine.require_started()
        return self._batch.engine.states

    @property
    def _state(self) -> State:
        return self.states[0]

    @property
    def _table(self) -> Rules:
        table: Rules = self.config.tables[self._state["table_index"]]
        return table

    def _observe(
        self, turns: int, illegal: bool, shares: np.ndarray
    ) -> tuple[np.ndarray, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        observations, masks = self._batch.observe()
        info = {
            "action_mask": masks[0],
            "turns": turns,
            "illegal_action": illegal,
            "win_shares": shares,
        }
        if self.config.varied:
            info["table_index"] = int(self._state["table_index"])
        return observations[0], info
