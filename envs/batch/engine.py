"""Many games in one array, and the few things that can be done to them."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from pigpen.core.errors import InputError, brief, length, plain, unknown, whole_number
from pigpen.core.memory import require_memory
from pigpen.envs.encodings import get_encoding
from pigpen.envs.registry import game_ids, get_game
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import NEXT_GAME, batch_seeds, checked_seed, draw
from pigpen.games.options import Rules

Deal = Mapping[str, Any]
_NEXT = -1  # to the loop `start`: the seed that follows from the last
_LONGEST_DEAL = 100  # Longer than any deck, so that a list cut short is still refused.


class Engine:
    """Each row of `states` is a game that carries its own table, so tables can be mixed.

    `rows` and `seats` are contiguous int64 arrays that the caller vouches for.
    """

    def __init__(
        self, game: GameSpec, table: Rules, size: int, seen: int = 0, varied: Sequence[Rules] = ()
    ) -> None:
        """Each game draws one of the `varied` tables, if any. `table` is then the largest of them.

        `seen` is how many bytes an observation takes, if more than one of the cards encoding.
        """
        self.game, self.players = game, table.players
        self.size = whole_number("num_envs", size, 1, 2**62)
        _refuse_if_too_large(game, table, self.size, seen)
        self.states = np.zeros(self.size, game.state)
        table.write(self.states)
        self._varied, self.blanks = varied, initial_states(game, varied)
        self.started = False

    @property
    def initial_states(self) -> np.ndarray:
        return self.blanks

    def all_rows(self) -> np.ndarray:
        return np.arange(self.size)

    def start(self, rows: np.ndarray, seeds: np.ndarray) -> None:
        self._deal(rows, seeds)
        self.started = True

    def _deal(self, rows: np.ndarray, seeds: np.ndarray) -> None:
        if len(self.blanks):
            self.game.loops.start_varied(self.states, rows, seeds, self.blanks)
        else:
            self.game.loops.start(self.states, rows, seeds)

    def keep_tables(self) -> None:
        """From now on, the next game of a row is at the table of its last."""
        self.blanks = self.blanks[:0]

    def table_indices(self) -> np.ndarray:
        """Each game's place among the distinct tables."""
        self.require_started()
        return self.states["table_index"].astype(np.int64)

    def reset(self, rows: np.ndarray, seed: Any, deal: Deal | None) -> None:
        """Start games as `reset` does everywhere: row `i` takes `seed[i]`, or one from `seed`."""
        seeds = (
            np.full(len(rows), _NEXT) if seed is None and self.started else self.seeds(seed)[rows]
        )
        deal = checked_deal(self.game, deal)
        if deal and self._varied:
            self._try_at_every_table(deal)
        before = self.states[rows] if deal else None
        self._deal(rows, seeds)
        if deal:
            try:
                for row in rows:
                    self.game.fix_deal(self.states[row : row + 1], deal)
            except InputError:
                self.states[rows] = before
                raise
        self.started = True

    def _try_at_every_table(self, deal: Deal) -> None:
        """Whether a deal is refused must not depend on which tables happen to be drawn."""
        for table in dict.fromkeys(self._varied):
            trial = Engine(self.game, table, 1)
            try:
                trial.reset(trial.all_rows(), 0, deal)
            except InputError as error:
                raise InputError(f"{error} (where vary gives {table.label()})") from None

    def seeds(self, seed: Any) -> np.ndarray:
        """One for each game, from one seed or from a list. `None` there goes on."""
        if isinstance(seed, list | tuple | range) or np.ndim(seed) > 0:
            if length(seed) != self.size:
                raise InputError(f"expected one seed or {self.size}, not {brief(length(seed))}")
            seed = [self._next_seed(row) if one is None else one for row, one in enumerate(seed)]
            return np.array([checked_seed(one) for one in seed], np.int64)
        return batch_seeds(seed, self.size)

    def _next_seed(self, row: int) -> int | None:
        return draw(self.states["seed"][row], NEXT_GAME) if self.started else None

    def require_started(self) -> None:
        if not self.started:
            raise InputError("call reset() before anything else")

    def observe(self, rows: np.ndarray, seats: np.ndarray, memory: str) -> tuple[np.ndarray, ...]:
        """Observations and masks in the cards encoding."""
        return get_encoding(self.game, "cards", memory).observe(self.states, rows, seats)[:2]

    def overviews(self) -> np.ndarray:
        self.require_started()
        return self.game.overviews(self.states)

    def advance(self, rows: np.ndarray, reward: int, rewards: np.ndarray) -> np.ndarray:
        """Play one step, adding to `rewards[row, seat]`. Uses up `rows`; returns those going on."""
        return rows[: self.game.loops.advance(self.states, rows, reward, rewards)]

    def zero_rewards(self) -> np.ndarray:
        return np.zeros((self.size, self.players))

    blank_rewards = zero_rewards

    def win_shares(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Each seat's share of the win in finished games, as `(games, max_players)`."""
        chosen = np.ascontiguousarray(self.all_rows()[rows])
        shares = np.zeros((self.size, self.game.max_players))
        self.game.loops.win_shares(self.states, chosen, shares)
        return shares.take(chosen, axis=0)


def initial_states(game: GameSpec, tables: Sequence[Rules]) -> np.ndarray:
    """A state for each table, with its rules but no deal. Equal tables share a `table_index`."""
    blanks, indices = np.zeros(len(tables), game.state), dict[Rules, int]()
    for row, table in enumerate(tables):
        table.write(blanks[row : row + 1])
        blanks["table_index"][row] = indices.setdefault(table, len(indices))
    return blanks


blank_games = initial_states


def checked_deal(game: GameSpec, options: object) -> Deal | None:
    """A copy of the reset options that fix the deal, or `None` if there are none."""
    if options is None:
        return None
    if not isinstance(options, Mapping):
        raise InputError(f"reset options must be a dict, not {brief(options)}")
    for name in options:
        if name in game.deal_options:
            continue
        problem = unknown("reset option", name, game.deal_options)
        if any(name in get_game(other).deal_options for other in game_ids()):
            raise InputError(f"{problem} ({name!r} is for another game than {game.title})")
        warnings.warn(problem, stacklevel=2)  # PettingZoo requires that it is not an error.
    return {name: _plain(options[name]) for name in game.deal_options if name in options} or None


def _plain(given: Any, depth: int = 2) -> Any:
    """Lists and Python numbers in place of any other sequences and NumPy's numbers."""
    given = plain(given, depth=0)
    if depth and isinstance(given, Iterable) and not isinstance(given, str | Mapping):
        return [_plain(part, depth - 1) for part in islice(given, _LONGEST_DEAL)]
    return given


def _refuse_if_too_large(game: GameSpec, table: Rules, size: int, seen: int) -> None:
    turns = table.players if game.simultaneous else 1
    turn = max(seen, *game.layout.sizes.values()) + 2 * len(game.actions) + 32
    step = turns * turn + 16 * table.players
    needed = size * (game.state.itemsize + 2 * step)  # The caller still holds the last step.
    require_memory(f"a batch of {size:,} games", needed, size)
