"""Gymnasium's vector interface, on the native batch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from pigpen.core.errors import InputError, as_array, brief, pick
from pigpen.envs.adapters.inner_envs import InnerEnvs
from pigpen.envs.batch.results import Outcome
from pigpen.envs.batch.single_agent import SingleAgentBatch
from pigpen.envs.render.modes import METADATA

Infos = dict[str, Any]
_AUTORESET_MODES = {mode.value.lower(): mode for mode in AutoresetMode}


class SingleAgentVectorEnv(VectorEnv[np.ndarray, np.ndarray, np.ndarray]):
    """One seat against CPUs, in many games. `gymnasium.make_vec` makes one.

    It steps exactly as a `SyncVectorEnv` of single environments does, with the same infos.
    But it holds all games in one array, so it has no `envs`. `make_vec` takes the further option
    `autoreset_mode`, which is any of Gymnasium's `AutoresetMode`, and `NEXT_STEP` by default.

    Attributes:
        tables: The distinct tables, each as a dict of options that any environment takes.
        single_state_space: The space of one row of `state()`.

    Example:
        >>> import gymnasium, pigpen
        >>> envs = gymnasium.make_vec("pigpen/pig-v1", num_envs=8)
        >>> observations, infos = envs.reset(seed=0)
        >>> actions = infos["action_mask"].argmax(axis=1)
        >>> observations, rewards, terminated, truncated, infos = envs.step(actions)
        >>> observations.shape
        (8, 149)
    """

    def __init__(self, batch: SingleAgentBatch, autoreset_mode: AutoresetMode | str) -> None:
        self.autoreset_mode = _checked_autoreset_mode(autoreset_mode)
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.config = batch.config
        self.render_mode = batch.config.render_mode
        self.num_envs = batch.size
        self.tables = self.config.describe_tables()
        self.skips_forced = batch.skips_forced
        self.single_observation_space = self.config.encoder.observation_space()
        self.single_action_space = self.config.encoder.action_space()
        self.single_state_space = self.config.game.overview_layout.space("all")
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._batch = batch
        self._inner = InnerEnvs(batch, self.single_observation_space, self.single_action_space)
        self._everywhere = np.ones(self.num_envs, np.bool_)
        self._ended = np.zeros(self.num_envs, np.bool_)  # the games that wait for a reset

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, Infos]:
        """Start new games, and play them up to the learner's first turn.

        Args:
            seed: One seed, or a list with one for each game. A single seed goes to the first game,
                and the others get unrelated ones that follow from it. A list gives the same games
                as single environments with those seeds.
            options: A fixed deal, which every game gets once. The key `reset_mask`, with a boolean
                for each game, limits the reset to some of them.

        Returns:
            The observations and the infos.

        Raises:
            InputError: If a seed or `reset_mask` is not valid, or the deal does not fit a table.
        """
        if not isinstance(options, Mapping | None):
            raise InputError(f"reset options must be a dict, not {brief(options)}")
        deal = dict(options or {})
        chosen = as_array("reset_mask", deal.pop("reset_mask", self._everywhere))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise InputError(f"reset_mask must be {self.num_envs} booleans")
        if not chosen.all():
            self._batch.engine.require_started()
        self._batch.reset(np.flatnonzero(chosen), seed, deal)
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        self._ended[chosen] = False
        observations, masks = self._observe()
        masks[~chosen] = 0
        infos = self._infos(
            chosen,
            masks,
            turns=np.zeros(self.num_envs, np.int64),
            illegal=np.zeros(self.num_envs, np.bool_),
            win_shares=np.zeros((self.num_envs, self.config.table.players)),
        )
        return observations, infos

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Infos]:
        """Play one action in each game, and go on to the learner's next decisions.

        Args:
            actions: A whole number for each game. An int64 array is used without a copy.

        Returns:
            The observations, rewards, terminations, truncations and infos. With `vary`, an
            episode's last info has the `table_index` of the game that ended.

        Raises:
            InputError: If the number of actions is wrong, if one is outside the space, if one is
                masked and `strict` is set, or if a game is over and autoreset is disabled. Nothing
                is played then.
        """
        if self.autoreset_mode is AutoresetMode.DISABLED and self._ended.any():
            raise InputError(
                f"game {self._ended.argmax()} is over and autoreset is disabled; "
                "call reset(options={'reset_mask': ...}) first"
            )
        outcome = self._batch.step(actions, restart=self._ended)
        done = outcome.terminated | outcome.truncated
        final_infos = {}
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            self._ended = done
        elif done.any():
            final_infos = self._restart(done, outcome)
        observations, masks = self._observe()
        infos = self._infos(
            self._everywhere, masks, outcome.turns, outcome.illegal, outcome.win_shares
        )
        infos.update(final_infos)
        return observations, outcome.rewards, outcome.terminated, outcome.truncated, infos

    def action_masks(self) -> np.ndarray:
        """The learner's masks.

        Returns:
            An int8 array of shape `(num_envs, actions)`, in which no row is empty.
        """
        _, masks = self._batch.observe()
        return masks

    def real_actions(self) -> np.ndarray:
        """What each action means now in each game.

        Returns:
            An array of shape `(num_envs, actions)`, which holds actions of the cards encoding.
        """
        return self._batch.real_actions()

    def state(self) -> np.ndarray:
        """The whole position of each game, for a central critic.

        Returns:
            An int8 row for each game, as `state()` of a single environment gives it.
        """
        return self._batch.engine.overviews()

    def table_indices(self) -> np.ndarray:
        """The table of each game that is in progress.

        Returns:
            An index into `tables` for each game.
        """
        return self._batch.engine.table_indices()

    @property
    def states(self) -> np.ndarray:
        # This is for Pigpen's own code only, because a game's record shows the cards to come.
        self._batch.engine.require_started()
        return self._batch.engine.states

    def render(self) -> tuple[Any, ...]:
        """Show each game, as `render()` of a single environment does."""
        return tuple(self._inner.render())

    def call(self, name: str) -> tuple[Any, ...]:
        """Ask each game for an attribute, or for the result of a method. `get_attr` is the same.

        Args:
            name: `action_masks`, `real_actions`, `state`, `render`, the name of a space, or a name
                that was given to `set_attr`.

        Returns:
            An answer for each game.

        Raises:
            AttributeError: If the games have no such attribute.
        """
        if name in InnerEnvs.METHODS:
            return tuple(getattr(self._inner, name)())
        return tuple(self._inner.get(name, range(self.num_envs)))

    get_attr = call

    def set_attr(self, name: str, values: Any) -> None:
        """Store an attribute of your own for each game.

        Args:
            name: The attribute's name.
            values: One value for all games, or a list with one for each.

        Raises:
            InputError: If `name` is an option, which cannot change once the environment is made,
                or if the list has the wrong length.
        """
        by_game = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(by_game) != self.num_envs:
            raise InputError(f"set_attr takes one value or {self.num_envs}, not {len(by_game)}")
        self._inner.set(name, enumerate(by_game))

    def _observe(self) -> tuple[np.ndarray, np.ndarray]:
        if self.render_mode == "human":
            self.render()
        return self._batch.observe()

    def _restart(self, done: np.ndarray, outcome: Outcome) -> Infos:
        """Restart the games that are `done`, and return their `final_obs` and `final_info`.

        Their entries in `outcome` move into `final_info`, since the step's own infos are about the
        new games.
        """
        (rows,) = done.nonzero()
        observations, masks = self._batch.observe(rows)
        final_observations = np.full(self.num_envs, None, object)
        final_observations[rows] = np.fromiter(observations, object, len(rows))
        final_masks = np.zeros((self.num_envs, masks.shape[1]), np.int8)
        final_masks[rows] = masks
        final_info = self._infos(
            done,
            final_masks,
            turns=_move_out(outcome.turns, rows),
            illegal=_move_out(outcome.illegal, rows),
            win_shares=_move_out(outcome.win_shares, rows),
        )
        self._batch.reset(rows)
        return {
            "final_obs": final_observations,
            "final_info": final_info,
            "_final_obs": done.copy(),
            "_final_info": done.copy(),
        }

    def _infos(
        self,
        holds: np.ndarray,
        masks: np.ndarray,
        turns: np.ndarray,
        illegal: np.ndarray,
        win_shares: np.ndarray,
    ) -> Infos:
        """Gymnasium pairs each key with `_key`, which flags the games for which it holds."""
        infos = {
            "action_mask": masks,
            "_action_mask": holds.copy(),
            "turns": turns,
            "_turns": holds.copy(),
            "illegal_action": illegal,
            "_illegal_action": holds.copy(),
            "win_shares": win_shares,
            "_win_shares": holds.copy(),
        }
        if self.config.varied:
            infos["table_index"] = np.where(holds, self.table_indices(), 0)
            infos["_table_index"] = holds.copy()
        return infos


def _move_out(array: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A new array with these rows of `array` and zeros elsewhere. In `array` they become zeros."""
    moved = np.zeros_like(array)
    moved[rows] = array[rows]
    array[rows] = 0
    return moved


def _checked_autoreset_mode(given: object) -> AutoresetMode:
    """The mode itself, or its name as "SameStep" or "same_step"."""
    if isinstance(given, AutoresetMode):
        return given
    name = given.replace("_", "") if isinstance(given, str) else given
    return _AUTORESET_MODES[pick("autoreset_mode", name, _AUTORESET_MODES)]
