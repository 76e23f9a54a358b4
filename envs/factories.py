"""The entry points that turn a game's name and options into environments for every seat."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pigpen.core.errors import InputError, as_array, brief
from pigpen.envs.adapters.pettingzoo_aec import AecEnv
from pigpen.envs.adapters.pettingzoo_parallel import ParallelEnv
from pigpen.envs.adapters.text_pettingzoo import TextAecEnv, TextParallelEnv
from pigpen.envs.adapters.text_seats import asks_for_text, text_as_cards
from pigpen.envs.batch.all_seats import Batch
from pigpen.envs.config import Config
from pigpen.envs.encodings import Encoding, all_encodings, encoding_of_size, get_encoding
from pigpen.envs.options import PettingZooOptions
from pigpen.envs.registry import get_game
from pigpen.envs.spec import GameSpec

Env = TypeVar("Env", AecEnv, ParallelEnv)


def make_aec(game: str, **options: Any) -> AecEnv:
    """What `pettingzoo.make("aec", ...)` calls."""
    kind = TextAecEnv if asks_for_text(options) else AecEnv
    return _make_pettingzoo(kind, game, **options)


def make_parallel(game: str, **options: Any) -> ParallelEnv:
    """What `pettingzoo.make("parallel", ...)` calls."""
    kind = TextParallelEnv if asks_for_text(options) else ParallelEnv
    return _make_pettingzoo(kind, game, **options)


def _make_pettingzoo(
    kind: type[Env], game: str, mask_in: str = "observation", keep_seats: bool = False, **rest: Any
) -> Env:
    config = Config.parse(game, text_as_cards(rest), also=PettingZooOptions.__annotations__)
    return kind(config, mask_in, keep_seats)


def make_batch(
    game: str, num_envs: int = 1024, *, skip_forced: bool = False, **options: Any
) -> Batch:
    """Make many games at once, in which you move every seat.

    This is the quickest interface, and the one for self-play and for trainers of your own.

    Args:
        game: A game's name or id, such as `"buta"` or `"pigpen/pig-v1"`.
        num_envs: The number of games.
        skip_forced: If `True`, a step plays through the turns that have only one legal action,
            and lists only the seats that have a choice. It adds up the rewards of the skipped
            turns, and reports their endings. It never plays on into the next game, so a game's
            first turn is listed even if it is forced. With `memory="recent"` no turn is skipped.
        **options: The game's rule options, and those of `EnvOptions` except `render_mode`.

    Returns:
        The batch. Call its `reset` first.

    Raises:
        InputError: If the game or an option is unknown, if a value is not allowed, or if the batch
            would not fit in free memory. The message then says how many games would fit.

    Example:
        >>> import pigpen
        >>> batch = pigpen.make_batch("buta", num_envs=8, players=2)
        >>> step = batch.reset(seed=0)
        >>> step = batch.step(step.masks.argmax(axis=1))  # the first legal action of each turn
        >>> step.observations.shape, step.rewards.shape
        ((8, 313), (8, 2))
    """
    config = Config.parse(game, options, also=("num_envs", "skip_forced"))
    return Batch(config, num_envs, skip_forced)


def decode(
    game: str, observation: ArrayLike, memory: str | None = None, encoding: str | None = None
) -> dict[str, Any]:
    """Split an observation, or a batch of them, into named fields of whole numbers.

    Args:
        game: A game's name or id.
        observation: An array whose last axis is the observation, or PettingZoo's dict around one.
        memory: The observation's memory level. By default its length tells which it is.
        encoding: The observation's encoding. By default its length tells which it is.

    Returns:
        The fields by name, with any scaling undone. They are int64 arrays that keep the batch's
        axes. A field of one number has no axis of its own, so for one observation it is an `int`.

    Raises:
        InputError: If the game is unknown, or the observation does not fit the encoding.

    Example:
        >>> import gymnasium, pigpen
        >>> observation, info = gymnasium.make("pigpen/pig-v1", players=5).reset(seed=0)
        >>> fields = pigpen.decode("pig", observation)
        >>> fields["players"], int(fields["hand"].sum())
        (5, 4)
    """
    if isinstance(observation, Mapping) and "observation" in observation:
        observation = observation["observation"]
    spec = get_game(game)
    array = as_array("an observation", observation)
    guess = encoding_of_size(spec, array.shape[-1]) if array.ndim else None
    return _chosen_encoding(spec, encoding, memory, guess).decode(array)


def encode(
    game: str,
    fields: Mapping[str, ArrayLike],
    memory: str | None = None,
    encoding: str | None = None,
) -> np.ndarray:
    """Join named fields into an observation. This is the inverse of `decode`.

    Args:
        game: A game's name or id.
        fields: Every field of the observation, as whole numbers. They may have leading batch axes.
        memory: The memory level. By default the fields' names tell which it is.
        encoding: The encoding. By default the fields' names tell which it is.

    Returns:
        The observation, or the batch of them. Nothing checks that it could arise in a game.

    Raises:
        InputError: If a field is unknown or missing, has the wrong shape, or is out of its range.

    Example:
        >>> import gymnasium, pigpen
        >>> observation, info = gymnasium.make("pigpen/pig-v1", encoding="cards").reset(seed=0)
        >>> fields = pigpen.decode("pig", observation)
        >>> later = pigpen.encode("pig", fields | {"tick": 9})
        >>> pigpen.decode("pig", later)["tick"]
        9
    """
    spec = get_game(game)
    if not isinstance(fields, Mapping):
        raise InputError(f"fields must be a dict such as decode returns, not {brief(fields)}")

    def differing_names(candidate: Encoding) -> int:
        return len({field.name for field in candidate.fields()}.symmetric_difference(fields))

    # The nearest encoding is taken even if it does not fit, so that its error names the difference.
    guess = min(all_encodings(spec), key=differing_names)
    return _chosen_encoding(spec, encoding, memory, guess).encode(fields)


def _chosen_encoding(
    game: GameSpec, name: str | None, memory: str | None, guess: Encoding | None
) -> Encoding:
    """The encoding of that name and memory level. `guess` supplies whichever is not given."""
    guess = guess or get_encoding(game, "cards", "seen")
    return get_encoding(game, name or guess.name, memory or guess.memory)
