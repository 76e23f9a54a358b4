"""Working out the game, the encoding and the tables that a model was trained on."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from pigpen.core.errors import InputError
from pigpen.envs.encodings import Encoding, all_encodings, get_encoding
from pigpen.envs.registry import all_games, game_ids, get_game
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules
from pigpen.train.exporting.models import Model
from pigpen.train.exporting.wrappers import Wrapping

_WITH_ENV = "load it with that environment, as in load(path, env=env), or export it with env="


def encoding_for(
    model: Model, wrapping: Wrapping, game: str | None, memory: str | None, name: str | None
) -> tuple[GameSpec, Encoding]:
    """The model's game and encoding. `name` is that of an encoding.

    What the caller does not give comes from the environment, or else from the spaces that
    Stable-Baselines3 has stored, or else from the module's own attributes.
    """
    if wrapping.configs:
        spec, own = wrapping.configs[0].game, wrapping.configs[0].encoder
    elif model.observation_space is not None:
        spec, own = _by_spaces(model, game)
    else:
        return _by_arguments(model, wrapping, game, memory, name)
    if game is not None and get_game(game) is not spec:
        raise InputError(f"it plays {spec.title}, not {get_game(game).title}")
    encoder = get_encoding(spec, name or own.name, memory or own.memory)
    if model.observation_space is not None and encoder is not own:
        raise InputError(f"it takes memory={own.memory!r} and encoding={own.name!r}, and no other")
    return spec, encoder


def _by_arguments(
    model: Model, wrapping: Wrapping, game: str | None, memory: str | None, name: str | None
) -> tuple[GameSpec, Encoding]:
    if wrapping.closed:
        raise InputError("env is closed, so its games cannot be asked; export before closing it")
    if game is None:
        raise InputError(
            f'say which game the module plays, as in game="{game_ids()[0]}", or give its env'
        )
    spec = get_game(game)
    memory = memory or _text_attribute(model.module, "memory") or "seen"
    name = name or _text_attribute(model.module, "encoding")
    return spec, get_encoding(spec, name, memory)


def _text_attribute(module: Any, attribute: str) -> str | None:
    """The attribute if it is a string. A module may have a layer of the same name instead."""
    value = getattr(module, attribute, None)
    return value if isinstance(value, str) else None


def _by_spaces(model: Model, game: str | None) -> tuple[GameSpec, Encoding]:
    """The first game with an encoding of the model's spaces. The `game` that is named comes first.

    No two encodings of one game have the same spaces, but a variant may have those of its original.
    """
    named = [] if game is None else [get_game(game)]
    for spec in [*named, *all_games()]:
        for encoder in all_encodings(spec):
            if _has_spaces(model, encoder):
                return spec, encoder
    raise _foreign_spaces(model, "no game of Pigpen has")


def _has_spaces(model: Model, encoder: Encoding) -> bool:
    own, space = model.observation_space, encoder.observation_space()
    if own is None or own.shape != space.shape or model.action_space != encoder.action_space():
        return False
    return np.allclose(own.low, space.low) and np.allclose(own.high, space.high)


def _foreign_spaces(model: Model, problem: str) -> InputError:
    assert model.observation_space is not None
    return InputError(
        f"{problem} the model's spaces, which are {model.action_space} and observations of shape "
        f"{model.observation_space.shape} with their bounds. Frame stacking (VecFrameStack, "
        "FrameStackObservation) cannot go into a CPU. If it was trained under "
        f"NormalizeObservation, {_WITH_ENV}"
    )


def refuse_lost_wrapper(model: Model, wrapping: Wrapping, encoder: Encoding) -> None:
    """Refuse a model that comes without a normaliser, but shows signs of having had a wrapper."""
    if model.observation_space is None:
        return
    if not _has_spaces(model, encoder):
        raise _foreign_spaces(model, "the game does not have")
    if model.last_seen is None:
        lost = model.had_vec_normalize and not wrapping.has_vec_normalize
    else:
        lost = not _are_observations(np.asarray(model.last_seen), encoder)
    if lost:
        raise InputError(
            "the model was trained under a wrapper that it no longer has, most likely a "
            "VecNormalize, whose statistics are not in a .zip; make env with "
            f"VecNormalize.load(statistics, env), and {_WITH_ENV}"
        )


def _are_observations(seen: np.ndarray, encoder: Encoding) -> bool:
    """Whether the game could have given these numbers, which scaled ones almost never are."""
    with suppress(InputError), np.errstate(all="ignore"):
        return np.allclose(encoder.encode(encoder.decode(seen)), seen)
    return False


def tables_for(game: GameSpec, wrapping: Wrapping, rules: Mapping[str, Any]) -> list[Rules]:
    """The tables of the training, with `rules` changed. It is empty if nobody says."""
    if not wrapping.configs:
        return [game.rules.parse(rules)] if rules else []
    configs = dict.fromkeys(wrapping.configs)
    return list(dict.fromkeys(table.changed(rules) for one in configs for table in one.tables))
