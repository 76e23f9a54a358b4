"""Replays: a game's table, seed and moves as JSON, from which the rules play it again."""

import contextlib
import json
import operator
import re
from collections.abc import Iterator, Mapping, Sized
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, StrictInt

from pigpen.core.errors import InputError, brief, check_format, plain
from pigpen.core.files import PathLike, read_json, write_atomically
from pigpen.core.migrations.files import migrated_replay
from pigpen.core.text import printable
from pigpen.core.validation import Settings
from pigpen.envs.match import Match, Record
from pigpen.envs.registry import stored_game
from pigpen.games.chance import MAX_SEED
from pigpen.games.options import Rules

FORMAT = 1
MAX_MOVES = 500_000
MAX_NAME = 200
MAX_BYTES = 8 * 2**20  # Room for that many moves after an editor has indented them.


def _whole(value: Any) -> Any:
    """Other programs write 7 as 7.0 or "7". A float too large to be exact is left to be refused."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return int(value) if isinstance(value, str) and re.fullmatch("[0-9]{1,20}", value) else value


_Whole = Annotated[StrictInt, BeforeValidator(_whole)]


class _Stored(Settings):
    # A later version may add keys without a new format.
    model_config = ConfigDict(extra="ignore")

    table: dict[str, Any]
    seed: _Whole = Field(ge=0, le=MAX_SEED)
    deal: dict[str, Any] | None = None
    people: Annotated[list[_Whole], Field(fail_fast=True)] = []  # noqa: RUF012
    moves: Annotated[list[_Whole], Field(fail_fast=True)]
    agents: Any = None
    needs: list[str] = []  # noqa: RUF012


def save_replay(source: Any, path: PathLike) -> None:
    """Save the game so far. `source` is a single Pigpen environment, wrapped or not."""
    bare = getattr(source, "unwrapped", source)
    record = getattr(bare, "record", bare)
    if not isinstance(record, Record):
        raise InputError(
            f"cannot save a replay of {type(source).__name__}; give one game: "
            "a PettingZoo or Gymnasium environment of Pigpen's, not a batch"
        )
    write_atomically(path, replay_json(record))


def load_replay(path: PathLike) -> Record:
    """Read a replay, and check every move against the rules."""
    return parse_replay(read_json(path, MAX_BYTES), str(path))


def parse_replay(data: Any, name: str = "the data") -> Record:
    """Check what a replay's JSON holds. Errors call it `name`."""
    if not isinstance(data, dict) or not {"format", "env_id"} & set(data):
        raise InputError(f"{name} is not a Pigpen replay: it has no 'format' and no 'env_id'")
    data = {key: plain(value) for key, value in data.items()}
    check_format(name, _whole(data.get("format")), FORMAT)
    try:
        record = _record(migrated_replay(data))
        count_steps(record)
    except InputError as error:
        raise InputError(f"{name} cannot be replayed: {error}") from None
    return record


def replay_json(record: Record) -> str:
    _check_length(record.moves)
    rules, deal = record.table.model_dump(mode="json"), _plain_deal(record.deal or {})
    needed_rules = [name for name in rules if not _is_implied(name, record.table)]
    stored = {
        "format": FORMAT,
        "env_id": record.game.env_id,
        "table": rules,
        "seed": str(record.seed),  # As a number, JavaScript would round it to another deal.
        "deal": deal or None,
        "people": list(record.people),
        **({"agents": record.agents} if record.agents else {}),
        # A file may leave out whatever has its default, so it has to say what it cannot lose.
        "needs": [*needed_rules, *deal, *["people"] * bool(record.people)],
        "moves": record.moves,
    }
    return json.dumps(stored, separators=(",", ":"), default=operator.index) + "\n"


def replay_steps(record: Record) -> Iterator[Match]:
    """One and the same `Match`, at the start and after each whole step."""
    match = Match(record.game, record.table, record.seed, record.deal, record.people)
    yield match
    waiting = match.acting
    for number, move in enumerate(record.moves, 1):
        if not waiting:
            raise InputError(f"move {number:,} comes after the end of the game")
        seat = waiting.pop(0)
        if not match.allowed(seat, move):
            actions = record.game.actions
            name = f"{move} ({actions[move]})" if 0 <= move < len(actions) else brief(move)
            raise InputError(f"move {number:,} breaks the rules: seat {seat} may not play {name}")
        match.move([move])
        if not waiting:
            waiting = match.acting
            yield match


def count_steps(record: Record) -> int:
    return sum(1 for _ in replay_steps(record)) - 1


def _record(data: dict[str, Any]) -> Record:
    game = stored_game(data.get("env_id"))
    if isinstance(data.get("moves"), list | tuple):
        _check_length(data["moves"])
    stored = _Stored.parse(data)
    _refuse_gaps(stored)
    table, people = game.rules.parse(stored.table), tuple(sorted(set(stored.people)))
    agents = _agent_names(stored.agents, table.players)
    return Record(game, table, stored.seed, stored.deal, people, stored.moves, agents)


def _refuse_gaps(stored: _Stored) -> None:
    """A default in the place of a lost value would show another game, often with legal moves."""
    given = stored.table | (stored.deal or {}) | ({"people": True} if stored.people else {})
    for name in (*given, *stored.needs):
        if given.get(name) is None:
            state = "null" if name in given else "missing"
            raise InputError(f"{brief(name)} is {state}; give it the value that the game had")


def _is_implied(name: str, table: Rules) -> bool:
    """Whether the other rules would make this table without the one called `name`."""
    try:
        return table.parse(table.model_dump(exclude={name})) == table
    except InputError:
        return False


def _agent_names(given: Any, players: int) -> tuple[str | None, ...]:
    """Anything but a name or null for each seat is ignored: it may be another program's key."""
    fits = isinstance(given, list) and len(given) == players
    if not fits or not all(isinstance(name, str | None) for name in given):
        return ()
    return tuple(name and printable(name[:MAX_NAME]) for name in given)


def _check_length(moves: Sized) -> None:
    if len(moves) > MAX_MOVES:
        raise InputError(f"a replay holds at most {MAX_MOVES:,} moves, not {len(moves):,}")


def _plain_deal(options: Mapping[Any, Any]) -> dict[str, Any]:
    """The reset options that can fix a deal, which are numbers and lists of them."""
    plain = {}
    for name, value in options.items():
        with contextlib.suppress(TypeError):  # The game ignored this option too.
            plain[str(name)] = _numbers(value)
    return plain


def _numbers(value: Any, depth: int = 2) -> Any:
    if depth and not isinstance(value, int | str) and getattr(value, "ndim", 1):
        return [_numbers(part, depth - 1) for part in value]
    return operator.index(value)
