"""Reinforcement-learning environments for the card games Buta no Shippo and Pig.

Importing this package registers its environments, and those of installed games, with PettingZoo
and Gymnasium. The public names are listed in `__init__.pyi`. Each loads on first use, which keeps
the import quick.
"""

from importlib import import_module as _import_module
from typing import Any as _Any

import lazy_loader

from pigpen import built_in_games as _built_in_games  # noqa: F401
from pigpen import installed_games as _installed_games
from pigpen import model_loader as _model_loader  # noqa: F401
from pigpen.core.version import __version__ as __version__

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_ONE_GAME = (
    'gymnasium.make("pigpen/buta-v1") for one seat against CPUs, or '
    'pettingzoo.make("aec", "pigpen/buta-v1") for every seat'
)
_MANY_GAMES = (
    'gymnasium.make_vec("pigpen/buta-v1", num_envs=1024) for one seat against CPUs, '
    'pigpen.make_batch("buta") for every seat, or pigpen.train.make_vec_env("buta") for '
    "Stable-Baselines3"
)
# What people try first, coming from other libraries or from our command line.
_INSTEAD = {
    **dict.fromkeys(("make", "make_env", "env"), _ONE_GAME),
    **dict.fromkeys(("make_vec", "make_vector", "vector"), _MANY_GAMES),
    **dict.fromkeys(("buta", "buta_v0", "buta_v1"), _ONE_GAME),
    **dict.fromkeys(("pig", "pig_v0", "pig_v1"), _ONE_GAME.replace("buta", "pig")),
    "parallel_env": 'pettingzoo.make("parallel", "pigpen/pig-v1")',
    **dict.fromkeys(("load", "load_model", "make_agent"), "pigpen.load_agent"),
    **dict.fromkeys(("bench", "benchmark", "evaluate_policy"), "pigpen.evaluate"),
    **{
        name: f"pigpen.train.{name}, after import pigpen.train"
        for name in ("make_vec_env", "train", "export", "sweep", "exploit")
    },
    "play": "the command 'pigpen play', or import pigpen.play",
}


def __getattr__(name: str) -> _Any:
    if name in __all__:
        return _load(name)
    if name == "jax":  # It is not in `__all__`, because it needs an extra.
        return _import_module("pigpen.jax")
    hint = f"; use {_INSTEAD[name]}" if name in _INSTEAD else ""
    raise AttributeError(f"module 'pigpen' has no attribute {name!r}{hint}")


# This comes last, so that an installed package finds every public name in place.
_installed_games.register_installed_games()
