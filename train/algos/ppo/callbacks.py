"""The user's Stable-Baselines3 callbacks."""

from collections.abc import Iterator
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback, CallbackList, ConvertCallback

from pigpen.core.errors import InputError, brief


def as_callbacks(given: Any) -> Iterator[BaseCallback]:
    """Each callback in `given`, which is `None`, a callback, a function or a list of those."""
    if isinstance(given, CallbackList):
        given = given.callbacks
    if isinstance(given, list | tuple):
        for one in given:
            yield from as_callbacks(one)
    elif isinstance(given, BaseCallback):
        yield given
    elif callable(given) and not isinstance(given, type):
        yield ConvertCallback(given)
    elif given is not None:
        raise InputError(f"callback must be a Stable-Baselines3 callback, not {brief(given)}")


class Callbacks(CallbackList):
    """A list in which a callback that returns nothing lets the run go on.

    Stable-Baselines3's own list would take `None` for `False`, and stop.
    """

    def _on_step(self) -> bool:
        answers: list[Any] = [callback.on_step() for callback in self.callbacks]
        return all(answer is None or answer for answer in answers)
