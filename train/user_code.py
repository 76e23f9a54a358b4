"""The functions of a user's that a recipe names as `module:attribute`."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator

from pigpen.agents.loader import IMPORT_PATH, import_attribute
from pigpen.core.errors import InputError, brief, describe_error


def _checked_name(name: str) -> str:
    if not IMPORT_PATH.fullmatch(name):
        raise ValueError(f"must be module:attribute, not {brief(name)}")
    return name


FunctionName = Annotated[str, AfterValidator(_checked_name)]


class UserFunction:
    """The function `name`, which is the value of the recipe's `key`. Its errors name both."""

    def __init__(self, key: str, name: str) -> None:
        self.label = f"{key} {name}"
        self._function: Callable[..., Any] = import_attribute(name)
        if not callable(self._function):
            raise InputError(f"{self.label} is not a function")

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self._function(*arguments)
        except Exception as error:
            raise InputError(f"{self.label} failed: {describe_error(error)}") from error
