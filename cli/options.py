"""Flags that several commands share."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args, get_origin

import typer

from pigpen.core.errors import InputError

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

AGENT_HELP = (
    "A built-in or saved CPU, an .onnx file, an SB3 .zip, a run folder, or module:attribute."
)

GameFlag = Annotated[
    str | None, typer.Option("--game", help="buta or pig. By default the agent's own, or buta.")
]
SeedFlag = Annotated[int, typer.Option("--seed", help="The same seed gives the same result.")]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object instead.")]
TrustFlag = Annotated[
    bool, typer.Option("--trust", help="Let an SB3 .zip run the code inside it. Only for your own.")
]


class with_rule_flags:
    """Give a command a flag for every rule option. Those given reach it as the dict `rules`.

    The flags are made only when Typer asks for the signature, because the rules' models are slow
    to import.
    """

    def __init__(self, command: Callable[..., None]) -> None:
        self._command, self.__doc__, self.__annotations__ = command, command.__doc__, {}

    @property
    def __signature__(self) -> inspect.Signature:
        own = inspect.signature(self._command).parameters.values()
        flags = (_flag(name, fields) for name, fields in _rule_fields().items())
        return inspect.Signature([*(one for one in own if one.name != "rules"), *flags])

    def __call__(self, **arguments: Any) -> None:
        rules = {}
        for name, fields in _rule_fields().items():
            if (value := arguments.pop(name)) is not None:
                rules[name] = (
                    _numbers(name, value) if any(map(_per_seat, fields.values())) else value
                )
        self._command(**arguments, rules=rules)


def _rule_fields() -> dict[str, dict[str, "FieldInfo"]]:
    """Each described option's field, by the games that have it."""
    from pigpen.games.buta.options import ButaRules
    from pigpen.games.pig.options import PigRules

    found: dict[str, dict[str, FieldInfo]] = {}
    for game, fields in ("buta", ButaRules.model_fields), ("pig", PigRules.model_fields):
        for name, field in fields.items():
            if field.description:
                found.setdefault(name, {})[game] = field
    return found


def _flag(name: str, fields: dict[str, "FieldInfo"]) -> inspect.Parameter:
    kind = next(iter(fields.values())).annotation
    text = " ".join(f"{game}: {one.description}{_values(one)}." for game, one in fields.items())
    flag = Annotated[(kind if kind in (int, bool) else str) | None, typer.Option(help=text)]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)


def _values(field: "FieldInfo") -> str:
    if get_origin(field.annotation) is Literal:
        return f" ({', '.join(get_args(field.annotation))})"
    if _per_seat(field):
        return " (one, or one a seat as in 0.2,0.3,0.3)"
    ends = [
        getattr(one, end) for end in ("ge", "le") for one in field.metadata if hasattr(one, end)
    ]
    return " ({:,} to {:,})".format(*ends) if ends else ""


def _per_seat(field: "FieldInfo") -> bool:
    return tuple[float, ...] in get_args(field.annotation)


def _numbers(name: str, text: str) -> float | list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"{name} takes numbers separated by commas, not {text!r}") from None
    return numbers if len(numbers) > 1 else numbers[0]
