"""The keyword arguments that the environments take, beside a game's own rule options."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict


class EnvOptions(TypedDict, total=False):
    """The options that every environment takes, beside the rule options of its game.

    Attributes:
        encoding: How a turn is put into numbers. `"cards"` has int8 observations and the real
            actions, and every game has it. The default of Pigpen's own games is `"relative"`, with
            float32 observations from 0 to 1 and relabelled actions, except that it is `"cards"`
            with `memory="recent"`. Buta no Shippo also has `"suits"`. With `"text"`, which only
            single PettingZoo and Gymnasium games take, a turn is put into words, and an action is
            a language model's reply.
        memory: The memory level, which says how much of the past an observation shows. The default
            is `"seen"`, and `"table"` means no memory. Buta no Shippo also has `"recent"` and
            `"perfect"`. An observation's shape does not depend on the rule options.
        reward: The name of one of the game's rewards. Its first is the default.
        strict: If `True`, a masked action raises an `InputError`. By default it is replaced by the
            game's fallback, sets `info["illegal_action"]`, and warns once. The actions of opponents
            are treated in the same way.
        render_mode: `"ansi"`, `"human"` or `"rgb_array"`, each of which shows every hand. The
            default is `None`. `make_batch` does not render.
        vary: A list of values for each of some rule options, such as `{"players": [2, 3]}`. Each
            game draws one combination, of which there may be 1,000. A value that is listed twice is
            twice as likely. The PettingZoo environments do not take it.
    """

    encoding: str | None
    memory: str
    reward: str
    strict: bool
    render_mode: str | None
    vary: Mapping[str, Sequence[Any]] | None


class OpponentOptions(TypedDict, total=False):
    """The further options of `gymnasium.make`, `gymnasium.make_vec` and `make_vec_env`.

    Attributes:
        opponents: One agent for all the other seats, or a list with one for each. With `vary` the
            list is for the largest table, and a smaller table takes its first entries. The default
            is `"safe"` in Buta no Shippo, and `"greedy"` in Pig.
        skip_forced: If `True`, the default, `step` plays through the learner's turns that have only
            one legal action, and adds up their rewards. `reset` never does so, and with
            `memory="recent"` no turn is skipped.
        max_episode_steps: The number of steps after which an episode is truncated. By default there
            is no such limit.
        trust: Whether an opponent may be a Stable-Baselines3 `.zip`, whose loading can run any
            code. The default is `False`.
    """

    opponents: Any
    skip_forced: bool
    max_episode_steps: int | None
    trust: bool


class PettingZooOptions(TypedDict, total=False):
    """The further options of `pettingzoo.make`, which some libraries need.

    Attributes:
        mask_in: With `"observation"`, the default, an observation is a dict of `observation` and
            `action_mask`. With `"info"` it is a plain `Box`, and the mask is `info["action_mask"]`.
        keep_seats: If `True`, a seat that goes out stays in `agents` until all end together. Its
            only legal action is the fallback, and its rewards are 0. The default is `False`. It
            matters only in a game whose seats act at once, such as Pig.
    """

    mask_in: str
    keep_seats: bool
