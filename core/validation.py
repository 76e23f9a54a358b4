"""Validated settings, whose errors read as one line."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from pigpen.core.errors import MAX_VALUES, InputError, brief, plain, too_long, unknown

Location = tuple[int | str, ...]  # the keys that lead to a value inside nested settings
_DEEPEST = 8  # No setting lies deeper than this.


def _as_count(value: Any) -> Any:
    value = plain(value)
    if isinstance(value, bool):
        raise ValueError(f"must be a whole number, not {value}")
    if isinstance(value, str) and "e" in value.lower():  # "1e6"
        try:
            return float(value)
        except ValueError:
            pass
    return value


Count = Annotated[int, BeforeValidator(_as_count)]
AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Settings(BaseModel):
    """Frozen settings that refuse unknown keys. Build them with `parse`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, data: Any) -> Self:
        """Validate a dict of settings, and raise an `InputError` for the first problem in it."""
        data = plain(data)
        _refuse_endless_values(data)
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(_first_problem(cls, error)) from None

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, Mapping) and cls.model_config["extra"] == "forbid":
            for key in data:
                if key not in cls.model_fields:
                    raise ValueError(unknown("option", key, cls.model_fields))
        return data


def _refuse_endless_values(value: Any, location: Location = ()) -> None:
    """Where pydantic wants a list it unpacks any iterable, and may never finish."""
    if too_long(value):
        raise InputError(f"{_name(location)} has more than {MAX_VALUES:,} values: {brief(value)}")
    if isinstance(value, Iterator):
        raise InputError(f"{_name(location)} must be a value or a list, not {brief(value)}")
    if len(location) < _DEEPEST and isinstance(value, dict | list | tuple):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            _refuse_endless_values(part, (*location, key))


def _name(location: Location) -> str:
    return ".".join(brief(key).strip("'") for key in location) or "the content"


def _first_problem(model: type[BaseModel], error: ValidationError) -> str:
    problem = error.errors()[0]
    location = problem["loc"]
    if problem["type"] == "value_error":
        reason = str(problem["ctx"]["error"])
        return f"{_name(location)}: {reason}" if location else reason
    if problem["type"] == "missing":
        return f"{_name(location)} is missing"
    message = problem["msg"].replace("Input should", "must")
    if problem["type"] in ("greater_than_equal", "less_than_equal"):
        message = _allowed_range(model, location) or message
    return f"{_name(location)} {message}, not {brief(problem['input'])}"


def _allowed_range(model: Any, location: Location) -> str | None:
    """Both ends of a field's range, where pydantic names only the one that was crossed."""
    constraints = []
    for key in location:
        field = getattr(model, "model_fields", {}).get(key)
        if field is None:
            return None
        constraints = field.metadata
        # The next key belongs to a nested model, which may be inside a union such as `X | None`.
        kinds = (field.annotation, *get_args(field.annotation))
        model = next((kind for kind in kinds if hasattr(kind, "model_fields")), None)
    lows = [constraint.ge for constraint in constraints if hasattr(constraint, "ge")]
    highs = [constraint.le for constraint in constraints if hasattr(constraint, "le")]
    return f"must be from {lows[-1]:,} to {highs[-1]:,}" if lows and highs else None
