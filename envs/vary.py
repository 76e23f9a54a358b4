"""The option `vary`: from lists of rule options to the tables among which each game draws."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pigpen.core.errors import InputError, brief, length, plain, unknown
from pigpen.games.options import Rules

MAX_TABLES = 1000


def varied_tables(kind: type[Rules], fixed: Mapping[str, Any], vary: Any) -> list[Rules]:
    """A table for each combination, so a value that is listed twice makes its tables twice."""
    if not isinstance(vary, Mapping):
        raise InputError(f"vary must be a dict such as {{'players': [3, 4]}}, not {brief(vary)}")
    lists = {name: _checked_values(kind, fixed, name, values) for name, values in vary.items()}
    if (count := math.prod(map(len, lists.values()))) > MAX_TABLES:
        raise InputError(
            f"vary makes {count:,} combinations, and the limit is {MAX_TABLES:,}; a value that is "
            "listed twice counts twice"
        )
    return [
        _table(kind, fixed, drawn=dict(zip(lists, values, strict=True)))
        for values in itertools.product(*lists.values())
    ]


def _checked_values(
    kind: type[Rules], fixed: Mapping[str, Any], name: Any, given: Any
) -> Sequence[Any]:
    if name not in kind.model_fields:
        raise InputError(f"vary takes only rules: {unknown('rule', name, kind.model_fields)}")
    if name in fixed:
        raise InputError(f"{name} is both fixed at {brief(fixed[name])} and varied; leave one out")
    is_array = isinstance(given, np.ndarray) and given.ndim > 0
    if not (is_array or isinstance(given, list | tuple | range)) or length(given) == 0:
        raise InputError(f"vary needs a list of values for {name}, not {brief(given)}")
    if length(given) > MAX_TABLES:
        raise InputError(
            f"vary lists too many values for {name}: {brief(given)}; "
            f"the limit is {MAX_TABLES:,} combinations"
        )
    return [plain(value) for value in given]


def _table(kind: type[Rules], fixed: Mapping[str, Any], drawn: dict[str, Any]) -> Rules:
    try:
        return kind.parse({**fixed, **drawn})
    except InputError as error:
        if not drawn:
            raise
        where = ", ".join(f"{name}={brief(value)}" for name, value in drawn.items())
        raise InputError(f"{error} (where vary gives {where})") from None
