"""One seat against CPUs, as pure functions with the names and the results of gymnax."""

import dataclasses
from functools import partial
from typing import Any, Self

import jax
import jax.numpy as jnp
from jax import ShapeDtypeStruct as Form
from jax.typing import ArrayLike

from pigpen.core.errors import InputError, brief
from pigpen.envs.batch.results import Outcome
from pigpen.envs.batch.single_agent import SingleAgentBatch
from pigpen.envs.config import Config
from pigpen.jax.callbacks import call_on_rows
from pigpen.jax.host import Host, Turn

_USE_VMAP = "map over several games with jax.vmap"


@dataclasses.dataclass(frozen=True)
class _Replaceable:
    def replace(self, **changes: Any) -> Self:
        """A copy with new values in the named fields, as Flax's classes give."""
        return dataclasses.replace(self, **changes)


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class EnvState(_Replaceable):
    """One game, as a pytree. It holds the cards to come, so a policy may read only its mask.

    Attributes:
        time: The number of steps of this episode so far.
        action_mask: `True` for each action that is legal now.
        real_actions: For each action, the action of the cards encoding that it stands for now.
        game: The bytes of the game. The kernels trust them, so do not compute with them.
    """

    time: jax.Array
    action_mask: jax.Array
    real_actions: jax.Array
    game: jax.Array
    # This is no array. By it, `step` refuses the states of other tables when it is traced.
    config: Config = dataclasses.field(repr=False, metadata={"static": True})


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class EnvParams(_Replaceable):
    """What may change from call to call, as a pytree. The rule options are fixed by `make`.

    Attributes:
        max_steps_in_episode: The number of steps after which an episode is truncated. By default
            it is just above the table's limit of turns or ticks, so only the rules end a game.
    """

    max_steps_in_episode: ArrayLike


class Environment:
    """One seat against CPUs, with gymnax's interface. `pigpen.jax.make` makes one.

    Attributes:
        name: The game's id, such as `"buta-v1"`.
        default_params: The `EnvParams` that a call without any uses.
        num_actions: The number of actions.
        obs_shape: The shape of an observation.
    """

    def __init__(
        self, template: SingleAgentBatch, default_params: EnvParams, five_values: bool
    ) -> None:
        self._config = config = template.config
        self._host = Host(template)
        self._five_values = five_values
        self.name = config.game.id
        self.default_params = default_params
        self.num_actions = config.encoder.n_actions
        self.obs_shape = (config.encoder.size,)
        self._turn_forms = Turn(
            observations=Form(self.obs_shape, config.encoder.dtype),
            masks=Form((self.num_actions,), jnp.bool_),
            real_actions=Form((self.num_actions,), jnp.int8),
            state_bytes=Form((config.game.state.itemsize,), jnp.uint8),
        )
        outcome_forms: dict[str, Any] = {
            "rewards": Form((), jnp.float32),
            "terminated": Form((), jnp.bool_),
            "truncated": Form((), jnp.bool_),
            "turns": Form((), jnp.int32),
            "illegal": Form((), jnp.bool_),
            "win_shares": Form((config.table.players,), jnp.float32),
        }
        self._outcome_forms = Outcome(**outcome_forms)

    @partial(jax.jit, static_argnames="self")
    def reset(self, key: jax.Array, params: EnvParams | None = None) -> tuple[jax.Array, EnvState]:
        """Start a game, and play it up to the learner's first turn.

        Args:
            key: One random key. `jax.random.key(7)` gives Gymnasium's game of `reset(seed=7)`.
            params: They make no difference here.

        Returns:
            The observation and the state.

        Raises:
            InputError: If there are several keys.
        """
        turn = call_on_rows(self._host.reset, self._turn_forms, _words_of(key))
        return turn.observations, self._state(turn, time=jnp.zeros((), jnp.int32))

    @partial(jax.jit, static_argnames="self")
    def step(
        self, key: jax.Array, state: EnvState, action: ArrayLike, params: EnvParams | None = None
    ) -> tuple[Any, ...]:
        """Play the learner's action, and go on to its next decision.

        If the episode ends, the observation, the state and the mask are those of a new game.

        Args:
            key: One random key, from which that new game is dealt. All the chance of the present
                game was fixed when it began.
            state: What `reset` or the last `step` returned.
            action: A whole number. A masked action is replaced by the fallback, with one warning.
                One outside the action space makes the running program fail.
            params: The limit of an episode's steps. The default is `default_params`.

        Returns:
            The observation, the state, the reward, whether the episode has terminated, whether it
            is truncated, and the info. The info has Gymnasium's `action_mask`, `turns`,
            `illegal_action` and `win_shares`, and gymnax's `terminated`, `truncated`, `discount`
            and `final_observation`. With `five_values`, one flag `done` stands for the two.

        Raises:
            InputError: If the state is of an environment with other options, if the action is no
                whole number, or if an argument is for several games.
        """
        action = jnp.asarray(action)
        self._check(state, action)
        time = state.time + 1
        is_last_step = time >= (params or self.default_params).max_steps_in_episode
        move = state.game, state.real_actions, action
        forms = self._turn_forms, self._outcome_forms
        turn, outcome = call_on_rows(
            self._host.step, forms, *move, is_last_step, _words_of(key), updated=2
        )
        # This plays the step a second time, but JAX drops it from a program that does not use it.
        final = call_on_rows(self._host.step_without_reset, self._turn_forms, *move)

        reward, terminated, truncated, turns, illegal, win_shares = map(jnp.asarray, outcome)
        info = {
            "action_mask": turn.masks,
            "turns": turns,
            "illegal_action": illegal,
            "win_shares": win_shares,
            "terminated": terminated,
            "truncated": truncated,
            "discount": (~terminated).astype(jnp.float32),
            "final_observation": final.observations,
        }
        done = terminated | truncated
        next_state = self._state(turn, time=jnp.where(done, 0, time))
        if self._five_values:
            return turn.observations, next_state, reward, done, info
        return turn.observations, next_state, reward, terminated, truncated, info

    def observation_space(self, params: EnvParams | None = None) -> Any:
        """The space of the observations.

        Args:
            params: They make no difference here.

        Returns:
            A `Box` of gymnax.
        """
        # Libraries test for gymnax's own classes. It is slow to import, and only spaces need it.
        from gymnax.environments.spaces import Box

        space = self._config.encoder.observation_space()
        return Box(jnp.asarray(space.low), jnp.asarray(space.high), space.shape, space.dtype)

    def action_space(self, params: EnvParams | None = None) -> Any:
        """The space of the actions, legal or not.

        Args:
            params: They make no difference here.

        Returns:
            A `Discrete` of gymnax.
        """
        from gymnax.environments.spaces import Discrete

        return Discrete(self.num_actions)

    def _state(self, turn: Turn, time: jax.Array) -> EnvState:
        return EnvState(time, turn.masks, turn.real_actions, turn.state_bytes, self._config)

    def _check(self, state: EnvState, action: jax.Array) -> None:
        if not isinstance(state, EnvState):
            raise InputError(f"the state must come from reset or step, not {brief(state)}")
        if state.config != self._config:
            raise InputError("the state is that of an environment with other options")
        if state.game.shape != self._turn_forms.state_bytes.shape:
            raise InputError(f"step takes the state of one game; {_USE_VMAP}")
        if action.shape != ():
            raise InputError(f"step takes one action, not shape {action.shape}; {_USE_VMAP}")
        if not jnp.issubdtype(action.dtype, jnp.integer):
            raise InputError(f"an action must be a whole number, not {action.dtype}")


def _words_of(key: jax.Array) -> jax.Array:
    """The last two 32-bit words of a key. The usual kind of key has no more."""
    words = jax.random.key_data(key)
    if words.ndim != 1:
        raise InputError(f"give one key, not shape {words.shape[:-1]}; {_USE_VMAP}")
    return words[-2:]
