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
# What stands between the names, or the hashes, of the agents that followed each other in one seat.
THEN = ", then "


def _whole(value: Any) -> Any:
    """Other programs write 7 as 7.0 or "7". A float too large to be exact is left to be refused."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if isinstance(value, str) and re.fullmatch("[0-9]{1,20}", value):
        return int(value)
    return value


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
    model_hashes: Any = None
    needs: list[str] = []  # noqa: RUF012


def save_replay(source: Any, path: PathLike) -> None:
    """Save the game so far as a replay, which `pigpen replay` shows.

    A replay holds the seed, so that of an unfinished game gives away the cards to come.

    Args:
        source: A single PettingZoo or Gymnasium environment of Pigpen's, wrapped or not, or a
            record from `load_replay`. Batches and vector environments keep no moves.
        path: The JSON file to write. A file that is already there is replaced.

    Raises:
        InputError: `source` is not one game that has been reset, the game has more than 500,000
            moves, or the file cannot be written.

    Example:
        >>> import pettingzoo
        >>> import pigpen.play
        >>> env = pettingzoo.make("aec", "pigpen/buta-v1", encoding="cards")
        >>> env.reset(seed=0)
        >>> env.step(54)
        >>> pigpen.play.save_replay(env, "game.json")
        >>> pigpen.play.load_replay("game.json").moves
        [54]
    """
    unwrapped = getattr(source, "unwrapped", source)
    record = getattr(unwrapped, "record", unwrapped)
    if not isinstance(record, Record):
        raise InputError(
            f"cannot save a replay of {type(source).__name__}; give one game: "
            "a PettingZoo or Gymnasium environment of Pigpen's, not a batch"
        )
    write_atomically(path, replay_json(record))


def load_replay(path: PathLike) -> Record:
    """Read a replay or a recording, and check every move against the rules.

    Args:
        path: A JSON file of at most 8 MiB and 500,000 moves. One from an older Pigpen is migrated
            as it is read, and the file itself is left as it is.

    Returns:
        The game's `Record`: its table, seed and moves, and who sat where.

    Raises:
        InputError: The file cannot be read, is no replay, comes from a newer Pigpen, or has a move
            that breaks the rules. The message names the first such move.

    Example:
        >>> from pathlib import Path
        >>> import pigpen.play
        >>> _ = Path("duel.json").write_text(
        ...     '{"format": 1, "env_id": "pigpen/buta-v1", "table": {"players": 2},'
        ...     ' "seed": "7", "moves": [54, 54]}'
        ... )
        >>> record = pigpen.play.load_replay("duel.json")
        >>> record.table.players, record.moves
        (2, [54, 54])
    """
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
    """The text of a replay file."""
    _check_length(record.moves)
    rules = record.table.model_dump(mode="json")
    deal = _plain_deal(record.deal or {})
    stored: dict[str, Any] = {
        "format": FORMAT,
        "env_id": record.game.env_id,
        "table": rules,
        "seed": str(record.seed),  # As a number, JavaScript would round it to another deal.
        "deal": deal or None,
        "people": list(record.people),
    }
    if record.agents:
        stored["agents"] = record.agents
    if record.model_hashes:
        stored["model_hashes"] = record.model_hashes
    # A file may leave out whatever has its default, so it has to say what it cannot lose.
    stored["needs"] = [name for name in rules if not _is_implied(name, record.table)] + list(deal)
    if record.people:
        stored["needs"].append("people")
    stored["moves"] = record.moves
    return json.dumps(stored, separators=(",", ":"), default=operator.index) + "\n"


def replay_steps(record: Record) -> Iterator[Match]:
    """The game at its start and after each whole step. It is the same `Match` object each time."""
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
    """The number of whole steps. Counting them plays the game, so it also checks every move."""
    return sum(1 for _ in replay_steps(record)) - 1


def _record(data: dict[str, Any]) -> Record:
    game = stored_game(data.get("env_id"))
    if isinstance(data.get("moves"), list | tuple):
        _check_length(data["moves"])
    stored = _Stored.parse(data)
    _refuse_gaps(stored)
    table = game.rules.parse(stored.table)
    agents = _text_by_seat(stored.agents, table.players)
    return Record(
        game=game,
        table=table,
        seed=stored.seed,
        deal=stored.deal,
        people=tuple(sorted(set(stored.people))),
        moves=stored.moves,
        agents=agents,
        model_hashes=_text_by_seat(stored.model_hashes, table.players) if agents else (),
    )


def _refuse_gaps(stored: _Stored) -> None:
    """A default in the place of a lost value would show another game, often with legal moves."""
    given = stored.table | (stored.deal or {})
    if stored.people:
        given["people"] = stored.people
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


def _text_by_seat(given: Any, players: int) -> tuple[str | None, ...]:
    """Anything but a string or null for each seat is ignored: it may be another program's key."""
    has_every_seat = isinstance(given, list) and len(given) == players
    if not has_every_seat or not all(isinstance(text, str | None) for text in given):
        return ()
    return tuple(None if text is None else printable(text[:MAX_NAME]) for text in given)


def _check_length(moves: Sized) -> None:
    if len(moves) > MAX_MOVES:
        raise InputError(f"a replay holds at most {MAX_MOVES:,} moves, not {len(moves):,}")


def _plain_deal(options: Mapping[Any, Any]) -> dict[str, Any]:
    """The reset options that can fix a deal, which are numbers and lists of them."""
    deal = {}
    for name, value in options.items():
        with contextlib.suppress(TypeError):  # The game ignored this option too.
            deal[str(name)] = _numbers(value)
    return deal


def _numbers(value: Any, depth: int = 2) -> Any:
    """`value` as an int, or as lists of ints that nest up to `depth`. Else it is a `TypeError`."""
    is_scalar = isinstance(value, int | str) or getattr(value, "ndim", None) == 0
    if depth > 0 and not is_scalar:
        return [_numbers(part, depth - 1) for part in value]
    return operator.index(value)
