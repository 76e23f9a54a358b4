"""The algorithms that a recipe can choose, and the part `algorithms` of a game's registration."""

from collections.abc import Mapping

from pigpen.core.errors import InputError, pick
from pigpen.envs.registry import Registration, registrations
from pigpen.train.algos.mappo.algorithm import MappoRecipe
from pigpen.train.algos.ppo.algorithm import PpoRecipe
from pigpen.train.algos.recipe import Recipe

# The class of each algorithm's recipes, by the value of the key `algorithm`. A game's part
# `algorithms` is such a mapping, and adds its entries for that game alone.
Algorithms = Mapping[str, type[Recipe]]

_FOR_EVERY_GAME: Algorithms = {"ppo": PpoRecipe, "mappo": MappoRecipe}


def algorithms_of(game: Registration) -> Algorithms:
    own: Algorithms = game.algorithms.load() if game.algorithms else {}
    return {**_FOR_EVERY_GAME, **own}


def recipe_classes() -> dict[str, type[Recipe]]:
    """The algorithms of every registered game."""
    found = dict(_FOR_EVERY_GAME)
    for game in registrations():
        for name, kind in _own_algorithms(game).items():
            found.setdefault(name, kind)
    return found


def pick_algorithm(given: object, game: Registration) -> str:
    """The name of the algorithm, if `game` can be trained with it."""
    name, choices = str(given).lower(), algorithms_of(game)
    if name not in choices:
        for other in registrations():
            if name in _own_algorithms(other):
                raise InputError(
                    f"algorithm {name!r} is for the game {other.name!r}; "
                    f"for {game.name!r} choose from {', '.join(choices)}"
                )
    return pick("algorithm", given, choices)


def _own_algorithms(game: Registration) -> Algorithms:
    """A game's part, or nothing if it has none or cannot be loaded."""
    loaded: Algorithms | None = game.algorithms.load_or_warn() if game.algorithms else None
    return loaded or {}
