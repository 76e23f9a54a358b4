"""Carrying what a script or a notebook defines to a worker, whose `__main__` is another module."""

import pickle
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import cloudpickle

from pigpen.agents.loader import IMPORT_PATH, import_attribute
from pigpen.core.errors import InputError, describe_error
from pigpen.train.dotted_keys import flattened

_PREFIX = "__main__:"


def import_paths(recipe: Mapping[str, Any]) -> tuple[str, ...]:
    """Every `module:attribute` in a recipe's plain data."""
    values: list[Any] = []
    for _, value in flattened(recipe):
        values += value if isinstance(value, list) else [value]
    return tuple(one for one in values if isinstance(one, str) and IMPORT_PATH.fullmatch(one))


def pack_script_code(paths: Iterable[str]) -> dict[str, bytes]:
    """Pickle the objects that these paths name in `__main__`, with all that they refer to."""
    packed = {}
    for path in paths:
        if path.startswith(_PREFIX):
            name = path.removeprefix(_PREFIX).partition(".")[0]
            found = import_attribute(_PREFIX + name)
            try:
                packed[name] = cloudpickle.dumps(found)
            except Exception as error:  # An object's own pickling methods may raise anything.
                raise InputError(
                    f"{path} cannot be sent to a worker: {describe_error(error)}; "
                    "put it in a file, and name it as module:attribute"
                ) from error
    return packed


@contextmanager
def script_code_installed(packed: dict[str, bytes]) -> Iterator[None]:
    """Make those objects attributes of this process's `__main__`, for one job."""
    main = sys.modules["__main__"]
    with ExitStack() as undo:
        for name, content in packed.items():
            if hasattr(main, name):
                undo.callback(setattr, main, name, getattr(main, name))
            else:
                undo.callback(delattr, main, name)
            setattr(main, name, pickle.loads(content))
        yield
