"""Making a game of one's own from Buta no Shippo and a house rule."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from pigpen.core.errors import InputError, whole_number
from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import count
from pigpen.envs.batch.loops import Loops
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.buta.statistics import statistics_for
from pigpen.envs.buta.variant_kernels import AfterTurn, Score, variant_kernels
from pigpen.envs.layout import RECENT, Field, Layout
from pigpen.envs.spec import GameSpec, Renderer, View
from pigpen.games.buta.options import MAX_PLAYERS, HouseRules
from pigpen.games.buta.rules import STATE_FIELDS
from pigpen.games.buta.view import result
from pigpen.games.cards import CARDS
from pigpen.games.state import state_dtype

_HIGHEST = 127  # An observation is an array of int8.


@kernel
def _number_of_cards(game: State, seat: int) -> int:
    cards: int = count(game.hands[seat])
    return cards


@kernel
def _do_nothing(game: State) -> None:
    pass


def buta_variant(
    *,
    name: str,
    version: int,
    title: str,
    rules: type[HouseRules] = HouseRules,
    score: Score | None = None,
    highest_score: int = CARDS,
    after_turn: AfterTurn | None = None,
    variables: Sequence[Field] = (),
) -> GameSpec:
    """Make the spec of Buta no Shippo with a house rule, to be registered as a game of its own.

    Wins, rewards, places, statistics and rendering all follow `score`. Every seat observes all the
    scores, the new options and the variables. The variant has only the encoding "cards" and no
    shared-weights network, because the others treat all suits and ranks alike.

    Both hooks are functions decorated with `@kernel`. They can read the new options from the state
    by name, and these fields of it: `players`, `mover`, `top`, the sets of cards `hands[seat]`,
    `pile` and `tail`, and of the last turn `last_seat`, `last_card` and `last_taken`, the number of
    cards that it took.

    Args:
        name: The variant's name, in lower case.
        version: The number in its id.
        title: The name that people read.
        rules: A subclass of `HouseRules` with the house rule's options.
        score: `score(game, seat)` gives a seat's points, of which the fewest win. By default each
            card is one point.
        highest_score: The most that `score` can give, up to 127. A score that is negative or higher
            raises a `ValueError` in play.
        after_turn: `after_turn(game)` runs after every turn, the last included. It may call
            `give_turn(game, seat)`, set `game.variables`, and move cards between the hands. A
            variant that has it lacks the memory level "recent", which could not show its effects.
        variables: Numbers that `after_turn` keeps from turn to turn, as fields of size 1. Variable
            `i` is `game.variables[i]`, and is 0 at the start of a game.

    Returns:
        The variant's spec.

    Raises:
        InputError: An option or a variable cannot be observed, or its name is taken.

    Example:
        >>> from pigpen.envs.buta.variant import buta_variant
        >>> buta_variant(name="mine", version=0, title="My Buta").encodings
        ('cards',)
    """
    if not issubclass(rules, HouseRules):
        raise InputError(
            f"a variant's rules must be a subclass of HouseRules, not {rules.__name__}"
        )
    whole_number("highest_score", highest_score, 1, _HIGHEST)
    options = [_option_field(rules, option) for option in rules.house_options()]
    for variable in variables:
        if variable.size != 1 or not 1 <= variable.high <= _HIGHEST:
            raise InputError(f"variable {variable.name!r} must be one number, up to {_HIGHEST}")

    # They go before the game's fields. Numba would take a record that merely extends another for a
    # subtype of it, which is an experimental feature that prints warnings.
    own_fields = [
        ("scores", "i1", MAX_PLAYERS),
        ("house_options", "i1", len(options)),  # The same options again, for `observe` to copy.
        ("variables", "i1", len(variables)),
        *((option.name, "i1") for option in options),
    ]
    _refuse_taken_names([*options, *variables])
    kernels = variant_kernels(
        score or _number_of_cards,
        highest_score,
        after_turn or _do_nothing,
        len(options),
        len(variables),
    )

    # These fields come first, so that the rest is exactly an observation of Buta no Shippo.
    scores = Field("scores", MAX_PLAYERS, highest_score, "Each seat's score, in order as `counts`.")
    levels = dict(BUTA.layout.levels)
    levels["table"] = [scores, *options, *variables, *levels["table"]]
    if after_turn is not None:
        del levels[RECENT]
    by_seat = scores._replace(meaning="Each seat's score.")

    return replace(
        BUTA,
        name=name,
        version=version,
        title=title,
        rules=rules,
        state=state_dtype(MAX_PLAYERS, [*own_fields, *STATE_FIELDS]),
        loops=Loops(name.replace("-", "_"), kernels),
        layout=Layout(**levels),
        overview_layout=Layout(
            all=[by_seat, *options, *variables, *BUTA.overview_layout.fields("all")]
        ),
        overview=partial(_overview, options, variables),
        view=partial(_view, variables),
        renderer=partial(_renderer, title),
        statistics=statistics_for(
            "turn_order_score", "Mean final score", highest_score, lambda states: states["scores"]
        ),
        features=None,
        own_encodings=(),
        default_encoding="cards",
    )


def _option_field(rules: type[HouseRules], name: str) -> Field:
    """The field of the observation that shows one of the house rule's options."""
    option = rules.model_fields[name]
    meaning = option.description or f"The option `{name}`."
    if option.annotation is bool:
        return Field(name, 1, 1, meaning)
    least = [rule.ge for rule in option.metadata if hasattr(rule, "ge")]
    most = [rule.le for rule in option.metadata if hasattr(rule, "le")]
    if option.annotation is int and least and most and least[0] >= 0 and most[0] <= _HIGHEST:
        return Field(name, 1, most[0], meaning)
    raise InputError(
        f"option {name!r} must be a bool, or an int whose ge and le lie from 0 to {_HIGHEST}, "
        "so that agents can observe it"
    )


def _refuse_taken_names(fields: list[Field]) -> None:
    taken = {"scores", "house_options", "variables", *(BUTA.state.names or ())}
    for layout in BUTA.layout, BUTA.overview_layout:
        taken.update(layout.starts._fields)
    for name, times in Counter(field.name for field in fields).items():
        if name in taken or times > 1:
            raise InputError(f"the name {name!r} is taken; give the option or variable another")


def _overview(
    options: Sequence[Field], variables: Sequence[Field], states: np.ndarray
) -> dict[str, Any]:
    return {
        "scores": states["scores"],
        **{option.name: states[option.name] for option in options},
        **{one.name: states["variables"][:, index] for index, one in enumerate(variables)},
        **BUTA.overview(states),
    }


def _view(variables: Sequence[Field], game: State, seat: int | None) -> View:
    scores = game["scores"][: game["players"]].tolist()
    values = {one.name: int(game["variables"][index]) for index, one in enumerate(variables)}
    return BUTA.view(game, seat) | result(game, scores) | {"scores": scores, "variables": values}


def _renderer(title: str) -> Renderer:
    from pigpen.envs.buta import render  # Pillow is slow to import.

    renderer = SimpleNamespace(
        text=render.text,
        picture=partial(render.picture, title=title),
        describe_events=render.describe_events,
    )
    return cast(Renderer, renderer)
