"""Flags that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from pigpen.core.errors import InputError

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

_PER_SEAT = ("notice_looking", "notice_busy", "speed")
_RULE_FLAGS: dict[str, tuple[type, str]] = {
    "players": (int, "2 to 5 for buta, 3 to 13 for pig."),
    "preset": (str, "buta: standard, suit_only or hand."),
    "match": (str, "buta: suit_or_rank or suit."),
    "hand": (bool, "buta: whether taken cards can be played again."),
    "jokers": (int, "buta: 0 or 2."),
    "after_take": (str, "buta: who moves after a take, next or again."),
    "suits": (int, "buta: 2 to 4 suits in the deck."),
    "ranks": (int, "buta: 2 to 13 ranks in the deck."),
    "max_turns": (int, "buta: the turn at which a game is truncated."),
    "word": (str, "pig: the word that losses spell, such as PIG."),
    "pace": (str, "pig: together or free."),
    "notice_looking": (str, "pig: the chance to notice a nose when looking; one, or one a seat."),
    "notice_busy": (str, "pig: the same when busy, as in 0.25 or 0.2,0.3,0.3."),
    "speed": (str, "pig: the chance that hands are ready at free pace; one, or one a seat."),
    "max_cycles": (int, "pig: the tick at which a match is truncated."),
}


def with_rule_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for every rule option. Those given reach it as the dict `rules`."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: value for name in _RULE_FLAGS if (value := arguments.pop(name)) is not None}
        numbers = {name: _numbers(name, given[name]) for name in _PER_SEAT if name in given}
        command(**arguments, rules=given | numbers)

    own = [one for one in inspect.signature(command).parameters.values() if one.name != "rules"]
    flags = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind | None, typer.Option(help=text)],
        )
        for name, (kind, text) in _RULE_FLAGS.items()
    ]
    run.__signature__ = inspect.Signature(own + flags)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in own + flags}
    return run


def _numbers(name: str, text: str) -> float | list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"{name} takes numbers separated by commas, not {text!r}") from None
    return numbers if len(numbers) > 1 else numbers[0]
