"""Turning a game's name and options into a JAX environment."""

from typing import Any

import numpy as np

from pigpen.agents.custom import CustomAgent
from pigpen.agents.opponents import make_single_agent_batch
from pigpen.core.errors import InputError, whole_number
from pigpen.envs.batch.engine import initial_states
from pigpen.envs.batch.single_agent import SingleAgentBatch
from pigpen.envs.config import Config, yes_or_no
from pigpen.jax.environment import Environment, EnvParams

_MAX_STEPS = np.iinfo(np.int32).max  # JAX counts in 32 bits by default.


def make(
    game: str, *, five_values: bool = False, max_episode_steps: int | None = None, **options: Any
) -> tuple[Environment, EnvParams]:
    """Make an environment for JAX, in which you move one seat against CPUs.

    Its `reset` and `step` are pure, so they work under `jit`, `scan` and any nesting of `vmap`.
    They call Pigpen's kernels once for the whole batch, on the processor, even where the rest of
    the program runs on a GPU.

    Args:
        game: A game's name or id, such as `"buta"` or `"pig-v1"`.
        five_values: If `True`, `step` returns one flag `done` in place of `terminated` and
            `truncated`, as libraries that were written for gymnax 0 expect.
        max_episode_steps: The number of steps after which an episode is truncated. It becomes
            `max_steps_in_episode` of the parameters.
        **options: The game's rule options, and those of `OpponentOptions` and `EnvOptions` except
            `strict` and `render_mode`. An opponent is a built-in CPU or a model, without a state.

    Returns:
        The environment and its default parameters, as `gymnax.make` returns them.

    Raises:
        InputError: If the game or an option is unknown, if a value is not allowed, or if an
            opponent has a state or is code of your own.

    Example:
        >>> import jax, pigpen.jax
        >>> env, params = pigpen.jax.make("buta-v1", players=2)
        >>> key = jax.random.key(0)
        >>> observation, state = env.reset(key, params)
        >>> action = state.action_mask.argmax()
        >>> observation, state, reward, terminated, truncated, info = env.step(key, state, action)
        >>> observation.shape, int(state.time)
        ((313,), 1)
    """
    template = make_single_agent_batch(game, 1, **options)
    _refuse_impure(template)
    if max_episode_steps is None:
        params = EnvParams(_more_steps_than_any_game(template.config))
    else:
        params = EnvParams(whole_number("max_episode_steps", max_episode_steps, 1, _MAX_STEPS))
    return Environment(template, params, yes_or_no("five_values", five_values)), params


def _refuse_impure(batch: SingleAgentBatch) -> None:
    """JAX may repeat, reorder or drop a call, so a step must depend on its arguments alone."""
    if batch.config.render_mode is not None:
        raise InputError("the JAX environment does not render; leave render_mode out")
    if batch.config.strict:
        raise InputError("the JAX environment has no strict mode; read info['illegal_action']")
    for agent in batch.lineup.agents:
        if agent.stateful:
            raise InputError(
                f"{agent.name} remembers earlier turns, so a step against it would not be pure, "
                "as JAX needs; choose an opponent without a state"
            )
        if isinstance(agent, CustomAgent):
            raise InputError(
                f"{agent.name} is code of your own, so a step against it may not be pure, as JAX "
                "needs; choose a built-in CPU or an exported model"
            )


def _more_steps_than_any_game(config: Config) -> int:
    limits = initial_states(config.game, config.tables)["limit"]  # It is 0 where there is none.
    return min(int(limits.max()) + 1, _MAX_STEPS) if limits.all() else _MAX_STEPS
