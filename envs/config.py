"""A game with its checked options, from which every environment is made."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from pigpen.core.errors import InputError, UnknownOptionError, brief, pick, unknown
from pigpen.envs.encodings import Encoding, get_encoding
from pigpen.envs.options import EnvOptions
from pigpen.envs.registry import get_game
from pigpen.envs.spec import GameSpec
from pigpen.envs.vary import varied_tables
from pigpen.games.options import Rules

RENDER_MODES = ["ansi", "human", "rgb_array"]
_ENV_OPTIONS = tuple(EnvOptions.__annotations__)


@dataclass(frozen=True)
class Config:
    """A game and its options. `EnvOptions` describes those that are not rule options."""

    game: GameSpec
    table: Rules  # With `vary` it is the largest table, which arrays by seat are made for.
    memory: str
    reward: str
    strict: bool = False
    render_mode: str | None = None
    encoding: str = "cards"
    varied: tuple[Rules, ...] = ()  # one for each combination of `vary`

    @classmethod
    def parse(cls, game_name: str, options: Mapping[str, Any], also: Iterable[str] = ()) -> Self:
        """Check a user's keyword arguments.

        `also` names the options that the caller has taken out, to suggest when one is misspelt.
        """
        game = get_game(game_name)
        known = option_names(game)
        for name in options:
            if name not in known:
                problem = unknown("option", name, (*known, *also))
                raise UnknownOptionError(f"{problem} (unexpected keyword argument {brief(name)})")
        rules = {name: value for name, value in options.items() if name not in _ENV_OPTIONS}
        encoder = get_encoding(game, options.get("encoding"), options.get("memory", "seen"))
        vary = options.get("vary")
        tables = varied_tables(game.rules, rules, {} if vary is None else vary)
        mode = options.get("render_mode")
        return cls(
            game=game,
            table=max(tables, key=lambda table: table.players),
            memory=encoder.memory,
            reward=pick("reward", options.get("reward", game.rewards[0]), game.rewards),
            strict=yes_or_no("strict", options.get("strict", False)),
            render_mode=None if mode is None else pick("render_mode", mode, RENDER_MODES),
            encoding=encoder.name,
            varied=tuple(tables) if vary else (),
        )

    def __post_init__(self) -> None:
        for table in self.tables:
            if problem := self.encoder.why_not(table):
                raise InputError(problem)

    @cached_property
    def tables(self) -> list[Rules]:
        """The distinct tables, in the order of a game's `table_index`."""
        return list(dict.fromkeys(self.varied or [self.table]))

    def describe_tables(self) -> list[dict[str, Any]]:
        """The distinct tables, each as a dict of options that any environment takes."""
        return [table.model_dump(mode="json") for table in self.tables]

    @cached_property
    def encoder(self) -> Encoding:
        return get_encoding(self.game, self.encoding, self.memory)

    @cached_property
    def reward_id(self) -> int:
        """The reward as the kernels take it: its index among the game's."""
        return self.game.rewards.index(self.reward)


def option_names(game: GameSpec) -> tuple[str, ...]:
    """The options that every environment of this game takes."""
    return (*game.rules.model_fields, *_ENV_OPTIONS)


def yes_or_no(what: str, given: object) -> bool:
    if isinstance(given, np.ndarray) or given not in (True, False):
        raise InputError(f"{what} must be True or False, not {brief(given)}")
    return bool(given)
