"""The errors that Pigpen raises for what a user got wrong, and their common wording."""

import difflib
import operator
import reprlib
from collections.abc import Iterable, Sized
from typing import Any

import numpy as np

# No setting has more values than this. A range or a broadcast array can claim any length at no
# cost, so a longer one is refused before anything unpacks it.
MAX_VALUES = 1_000_000
_LONGEST_REPR = 80


class InputError(ValueError):
    """Bad input: an unknown option, a value out of range, an unreadable file and the like.

    The message is one line that names the cause. An environment that raises this error leaves its
    games as they were, so you can go on with them. It is a `ValueError`, and for an unknown keyword
    argument it is a `TypeError` too.

    Example:
        >>> import pigpen
        >>> try:
        ...     pigpen.make_batch("buta", players=9)
        ... except pigpen.InputError as error:
        ...     print(error)
        players must be from 2 to 5, not 9
    """


class UnknownOptionError(InputError, TypeError):
    """A `TypeError` too, because libraries try out keywords and fall back on that error."""


class AgentError(InputError):
    """An agent raised, or answered with something that is not a move.

    Attributes:
        agent: The agent's name.
        problem: What it did, as the rest of a sentence that begins with its name.
    """

    def __init__(self, agent: str, problem: str) -> None:
        super().__init__(agent, problem)
        self.agent = agent
        self.problem = problem

    def __str__(self) -> str:
        return f"agent {self.agent!r} {self.problem}"


class _Shortener(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxstring = self.maxother = _LONGEST_REPR

    def repr_int(self, x: int, level: int) -> str:
        # Python raises rather than spell out a number with thousands of digits.
        if abs(x) >= 10**_LONGEST_REPR:
            return f"<a number of more than {_LONGEST_REPR} digits>"
        return super().repr_int(x, level)


def brief(value: object) -> str:
    """A value's repr, shortened for a one-line message. For an exception use `describe_error`."""
    return " ".join(_Shortener().repr(value).splitlines())


def describe_error(error: BaseException) -> str:
    """An exception's type and its whole message, on one line.

    Nothing is cut, because libraries often name the cause at the end of a long message.
    """
    kind, message = type(error).__name__, " ".join(str(error).split())
    return f"{kind}: {message}" if message else kind


def unknown(what: str, given: object, choices: Iterable[object]) -> str:
    """Say that `given` is not among `choices`, and suggest the nearest."""
    names = [str(choice) for choice in choices]
    typed = given[:_LONGEST_REPR] if isinstance(given, str) else brief(given)
    nearest = difflib.get_close_matches(typed.lower(), names, n=1)
    hint = f" (did you mean {nearest[0]!r}?)" if nearest else ""
    return f"unknown {what} {brief(given)}{hint}; choose from {', '.join(names)}"


def pick(what: str, given: object, choices: Iterable[str]) -> str:
    """The choice that `given` names, in any letter case."""
    choices = list(choices)
    if isinstance(given, str) and given.lower() in choices:
        return given.lower()
    raise InputError(unknown(what, given, choices))


def length(values: Sized) -> int:
    """`len(values)`, also for a range that is so long that `len` overflows."""
    if isinstance(values, range) and values:
        return (values[-1] - values[0]) // values.step + 1
    return len(values)


def too_long(value: object) -> bool:
    """Whether `value` is a range or an array of more than `MAX_VALUES` values."""
    if isinstance(value, range):
        return length(value) > MAX_VALUES
    return isinstance(value, np.ndarray) and value.size > MAX_VALUES


def as_array(what: str, given: Any) -> np.ndarray:
    """`np.asarray(given)`, with a clear error for a huge range or for rows of unequal length."""
    if isinstance(given, range) and too_long(given):
        raise InputError(f"{what} must be an array of numbers, not {brief(given)}")
    try:
        return np.asarray(given)
    except ValueError:
        raise InputError(f"{what} must be an array of numbers, not {brief(given)}") from None


def plain(value: Any, depth: int = 8) -> Any:
    """`value` with NumPy's numbers, bools and arrays as Python's, also inside lists and dicts.

    No setting lies deeper than `depth`, and a file that nests without end must not overflow the
    stack. An array that is `too_long` stays as it is, for the caller to refuse.
    """
    if isinstance(value, np.generic | np.ndarray) and not too_long(value):
        return value.tolist()
    if depth and type(value) is dict:
        return {plain(key, 0): plain(part, depth - 1) for key, part in value.items()}
    if depth and type(value) in (list, tuple):
        return type(value)(plain(part, depth - 1) for part in value)
    return value


def whole_number(what: str, given: Any, least: int, most: int) -> int:
    """`given` as an `int` from `least` to `most`. A bool or a float is refused."""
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
