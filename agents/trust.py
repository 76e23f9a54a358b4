"""Whether the user lets a Stable-Baselines3 `.zip` run its code.

A `.zip` can be named wherever an agent can, also inside a recipe or a CPU's options. So the public
call that takes `trust` opens a scope, and the one place that unpickles asks about it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pigpen.core.errors import InputError, brief
from pigpen.core.files import PathLike

_TRUSTED = ContextVar("trusted", default=False)


class UntrustedError(InputError):
    """A file would have to run code, and the user has not allowed that."""


@contextmanager
def trusting(trust: bool) -> Iterator[None]:
    """A scope inside a trusting one trusts too, so that public calls can call each other."""
    if trust not in (True, False):
        raise InputError(f"trust must be True or False, not {brief(trust)}")
    token = _TRUSTED.set(bool(trust) or _TRUSTED.get())
    try:
        yield
    finally:
        _TRUSTED.reset(token)


def require_trust(path: PathLike) -> None:
    if not _TRUSTED.get():
        raise UntrustedError(
            f"{path} is a Stable-Baselines3 .zip, which is a pickle: loading it can run any code. "
            "If you trust whoever made it, add --trust (trust=True in Python). An .onnx file "
            "from 'pigpen export' runs no code, and is safe to share"
        )
