"""Flags that several commands share, among them one for each rule option of every game."""

import inspect
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args, get_origin

import typer

from pigpen.core.errors import InputError, brief
from pigpen.envs.registry import (
    Registration,
    game_names,
    registrations,
    warn_once,
)

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

# One rule option's field in each game that has it, by the game's name.
Fields = dict[str, "FieldInfo"]

AGENT_HELP = (
    "A built-in or saved CPU, an .onnx file, an SB3 .zip, a run folder, or module:attribute."
)
_GAME_HELP = f"One of {', '.join(game_names())}. By default the agent's own, or {game_names()[0]}."

GameFlag = Annotated[str | None, typer.Option("--game", help=_GAME_HELP)]
SeedFlag = Annotated[int, typer.Option("--seed", help="The same seed gives the same result.")]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object instead.")]
TrustFlag = Annotated[
    bool,
    typer.Option(
        "--trust", help="Let an SB3 .zip run the code inside it. Use it only for your own files."
    ),
]


class with_rule_flags:
    """Give a command a flag for every rule option. Those given reach it as the dict `rules`.

    The flags are made only when Typer asks for the signature, because the rules' models are slow
    to import.
    """

    def __init__(self, command: Callable[..., None]) -> None:
        self._command = command
        self.__doc__ = command.__doc__
        self.__annotations__ = {}

    @property
    def __signature__(self) -> inspect.Signature:
        own = inspect.signature(self._command).parameters.values()
        flags = [_flag(name, fields) for name, fields in self._options().items()]
        return inspect.Signature([*(one for one in own if one.name != "rules"), *flags])

    def __call__(self, **arguments: Any) -> None:
        rules = {}
        for name, fields in self._options().items():
            if (value := arguments.pop(name)) is not None:
                rules[name] = _parsed(name, value, fields)
        self._command(**arguments, rules=rules)

    def _options(self) -> dict[str, Fields]:
        return _rule_options(registrations(), taken=_names_used_by(self._command))


def _names_used_by(command: Callable[..., None]) -> set[str]:
    """The names of a command's parameters and flags, spelt as a rule option would be."""
    names = {"help"}
    for parameter in inspect.signature(command).parameters.values():
        names.add(parameter.name)
        for info in get_args(parameter.annotation):
            if isinstance(info, typer.models.OptionInfo):
                # Inside `Annotated`, Typer keeps an option's first spelling as its `default`.
                flags = [info.default, *(info.param_decls or ())]
                names.update(str(flag).lstrip("-").replace("-", "_") for flag in flags)
    return names


def _rule_options(games: Iterable[Registration], taken: set[str]) -> dict[str, Fields]:
    """Each option that has a description. One whose flag would clash is left out."""
    options: dict[str, Fields] = {}
    for game in games:
        for name, field in _fields_of(game).items():
            if not field.description:
                continue
            others = options.get(name, {}).values()
            if name in taken or any(_is_switch(other) != _is_switch(field) for other in others):
                warn_once(
                    f"The rule option {name!r} of {game.name} has no flag in this command, "
                    "because a flag of that name already means something else"
                )
            else:
                options.setdefault(name, {})[game.name] = field
    return options


def _fields_of(game: Registration) -> dict[str, "FieldInfo"]:
    if game.rules is None:
        rules = getattr(game.spec.load_or_warn(), "rules", None)
    else:
        rules = game.rules.load_or_warn()
    return getattr(rules, "model_fields", {})


def _flag(name: str, fields: Fields) -> inspect.Parameter:
    # Any other kind of value is passed on as text, for the game's own rules to parse.
    kinds = [field.annotation for field in fields.values()]
    kind = next((plain for plain in (bool, int) if all(one is plain for one in kinds)), str)
    flag = Annotated[kind | None, typer.Option(help=_help(fields))]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)


def _help(fields: Fields) -> str:
    """The first sentence of each game's description. Games that say the same share it."""
    games_by_text: dict[str, list[str]] = {}
    for game, field in fields.items():
        summary = str(field.description).partition(". ")[0].removesuffix(".")
        games_by_text.setdefault(summary + _allowed_values(field), []).append(game)
    return " ".join(f"{', '.join(games)}: {text}." for text, games in games_by_text.items())


def _allowed_values(field: "FieldInfo") -> str:
    if get_origin(field.annotation) is Literal:
        return f" ({', '.join(map(str, get_args(field.annotation)))})"
    if _is_per_seat(field):
        return " (one number, or one for each seat as in 0.2,0.3,0.3)"
    least = [rule.ge for rule in field.metadata if hasattr(rule, "ge")]
    most = [rule.le for rule in field.metadata if hasattr(rule, "le")]
    return f" ({least[0]:,} to {most[0]:,})" if least and most else ""


def _is_switch(field: "FieldInfo") -> bool:
    return field.annotation is bool


def _is_per_seat(field: "FieldInfo") -> bool:
    return tuple[float, ...] in get_args(field.annotation)


def _parsed(name: str, value: Any, fields: Fields) -> Any:
    """A flag's value as the rules take it: an option with a value for each seat gets numbers."""
    per_seat = [_is_per_seat(field) for field in fields.values()]
    if not any(per_seat):
        return value
    try:
        numbers = [float(part) for part in value.split(",")]
    except ValueError:
        if not all(per_seat):
            return value  # Another game has an option of this name, which may take a word.
        raise InputError(f"{name} takes numbers separated by commas, not {brief(value)}") from None
    return numbers if len(numbers) > 1 else numbers[0]
