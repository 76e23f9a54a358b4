"""A table of the fields of a pydantic model, which rule options and recipes both are."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from pigpen.core.markdown import markdown_table

_BOUNDS = {"ge": "at least", "gt": "over", "le": "at most", "lt": "under"}


def settings_table(title: str, fields: Iterable[tuple[str, FieldInfo]]) -> str:
    rows = [[f"`{name}`", _default(field), _meaning(name, field)] for name, field in fields]
    return markdown_table([title, "Default", "Meaning"], rows)


def nested_model(field: FieldInfo) -> type[BaseModel] | None:
    """The model of a field that is a section of its own, even an optional one."""
    for kind in _kinds(field.annotation):
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            return kind
    return None


def _kinds(annotation: Any) -> Iterator[Any]:
    """The annotation, and all those inside it."""
    yield annotation
    for inner in get_args(annotation):
        yield from _kinds(inner)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = to_jsonable_python(field.get_default(call_default_factory=True))
    return "" if value in (None, [], {}) else _code(value)


def _meaning(name: str, field: FieldInfo) -> str:
    if not field.description:
        raise ValueError(f"the setting {name!r} has no description")
    description = " ".join(field.description.split()).removesuffix(".")
    sentences = [description[0].upper() + description[1:], _choices(field), _range(field)]
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def _choices(field: FieldInfo) -> str:
    literals = [kind for kind in _kinds(field.annotation) if get_origin(kind) is Literal]
    values = [_code(value) for literal in literals for value in get_args(literal)]
    return f"It is one of {', '.join(values)}" if len(values) > 1 else ""


def _range(field: FieldInfo) -> str:
    bounds = {
        name: getattr(rule, name)
        for name in _BOUNDS
        for rule in field.metadata
        if hasattr(rule, name)
    }
    if not bounds or len(set(bounds.values())) < len(bounds):  # No bound, or only one value.
        return ""
    if bounds.keys() == {"ge", "le"}:
        return f"It may be from {bounds['ge']:,} to {bounds['le']:,}"
    return "It must be " + " and ".join(f"{_BOUNDS[name]} {bounds[name]:,}" for name in bounds)


def _code(value: Any) -> str:
    return f"`{json.dumps(value)}`"
