"""The errors that Pigpen raises for what a user got wrong, and their common wording."""

import difflib
import operator
import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np


class InputError(ValueError):
    """Bad input. The message is one line that names the cause."""


class UnknownOptionError(InputError, TypeError):
    """A `TypeError` too, because libraries try out keywords and fall back on that error."""


class AgentError(InputError):
    """An agent raised, or answered with something that is not a move."""

    def __init__(self, agent: str, problem: str) -> None:
        super().__init__(agent, problem)
        self.agent = agent
        self.problem = problem

    def __str__(self) -> str:
        return f"agent {self.agent!r} {self.problem}"


def brief(value: object) -> str:
    """A repr short enough for a one-line message."""
    shortener = reprlib.Repr()
    shortener.maxstring = shortener.maxother = 80
    return " ".join(shortener.repr(value).splitlines())


def unknown(what: str, given: object, choices: Iterable[object]) -> str:
    """Say that `given` is not among `choices`, and suggest the nearest."""
    names = [str(choice) for choice in choices]
    nearest = difflib.get_close_matches(str(given)[:80].lower(), names, n=1)
    hint = f" (did you mean {nearest[0]!r}?)" if nearest else ""
    return f"unknown {what} {brief(given)}{hint}; choose from {', '.join(names)}"


def pick(what: str, given: object, choices: Iterable[str]) -> str:
    """The choice that `given` names, in any letter case."""
    choices = list(choices)
    if isinstance(given, str) and given.lower() in choices:
        return given.lower()
    raise InputError(unknown(what, given, choices))


def plain(value: Any, depth: int = 8) -> Any:
    """`value` with NumPy's numbers, bools and arrays as Python's, also inside lists and dicts.

    No setting lies deeper than `depth`, and a file that nests without end must not overflow the
    stack.
    """
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if depth and type(value) is dict:
        return {plain(key, 0): plain(part, depth - 1) for key, part in value.items()}
    if depth and type(value) in (list, tuple):
        return type(value)(plain(part, depth - 1) for part in value)
    return value


def whole_number(what: str, given: Any, least: int, most: int) -> int:
    given = plain(given)
    try:
        if not isinstance(given, bool) and least <= (number := operator.index(given)) <= most:
            return number
    except TypeError:
        pass
    raise InputError(f"{what} must be a whole number from {least} to {most:,}, not {brief(given)}")


def check_format(what: str, found: object, newest: int) -> None:
    """Refuse a stored file whose format this version cannot read."""
    if type(found) is not int or found < 1:
        raise InputError(f"{what} has no valid format version: {brief(found)} is not 1, 2, 3, ...")
    if found > newest:
        raise InputError(
            f"{what} has format {brief(found)}, which is newer than this Pigpen reads "
            f"(up to {newest}); upgrade Pigpen to open it"
        )
