"""Validated settings, whose errors read as one line."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from pigpen.core.errors import InputError, brief, plain, unknown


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
        try:
            return cls.model_validate(plain(data))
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


def _first_problem(model: type[BaseModel], error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(brief(part).strip("'") for part in problem["loc"])
    if problem["type"] == "value_error":
        return f"{place}: " * bool(place) + str(problem["ctx"]["error"])
    if problem["type"] == "missing":
        return f"{place} is missing"
    message = problem["msg"].replace("Input should", "must")
    if problem["type"] in ("greater_than_equal", "less_than_equal"):
        message = _allowed_range(model, problem["loc"]) or message
    return f"{place or 'the content'} {message}, not {brief(problem['input'])}"


def _allowed_range(model: Any, path: tuple[int | str, ...]) -> str | None:
    """Both ends of a field's range, where pydantic names only the one that was crossed."""
    rules = []
    for part in path:
        if (field := getattr(model, "model_fields", {}).get(part)) is None:
            return None
        rules, kinds = field.metadata, (field.annotation, *get_args(field.annotation))
        model = next((kind for kind in kinds if hasattr(kind, "model_fields")), None)
    ends = {end: getattr(rule, end) for rule in rules for end in ("ge", "le") if hasattr(rule, end)}
    return f"must be from {ends['ge']:,} to {ends['le']:,}" if len(ends) == 2 else None
