"""The user's callbacks, for a run that calls `learn` once for each update."""

from collections.abc import Iterator
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback, CallbackList, ConvertCallback

from pigpen.core.errors import InputError, brief


def as_callbacks(given: Any) -> Iterator[BaseCallback]:
    """From `None`, a callback, a function or a list of those."""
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


class WholeRun(CallbackList):
    """To its callbacks, all the calls of `learn` are one call that lasts for `steps`."""

    def __init__(self, callbacks: list[BaseCallback], steps: int) -> None:
        super().__init__(callbacks)
        self.steps, self.started, self.stopped = steps, False, False

    def _init_callback(self) -> None:
        if not self.started:
            super()._init_callback()

    def on_training_start(self, locals_: dict[str, Any], globals_: dict[str, Any]) -> None:
        if not self.started:
            self.started = True
            super().on_training_start(locals_ | {"total_timesteps": self.steps}, globals_)

    def _on_step(self) -> bool:
        # Stable-Baselines3 would take a callback that returns nothing for one that says stop.
        answers: list[Any] = [callback.on_step() for callback in self.callbacks]
        self.stopped = any(answer is not None and not answer for answer in answers)
        return not self.stopped

    def on_training_end(self) -> None:
        """This is only the end of an update."""

    def finish(self) -> None:
        if self.started:
            super().on_training_end()
