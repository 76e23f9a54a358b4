"""Many games in one array, and the few things that can be done to them."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from pigpen.core.errors import InputError, brief, length, plain, unknown, whole_number
from pigpen.core.memory import require_memory
from pigpen.envs.batch.loops.starting import NEXT_SEED
from pigpen.envs.encodings import get_encoding
from pigpen.envs.registry import all_games
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import NEXT_GAME, batch_seeds, checked_seed, draw
from pigpen.games.options import Rules

Deal = Mapping[str, Any]  # the options of `reset` that fix the cards
ONLY_ROW = np.zeros(1, np.int64)  # These are the `rows` of an array that holds a single game.
_LONGEST_DEAL = 100  # This is longer than any deck, so a list that is cut here is still refused.
# What a step needs beside its observations, masks and real actions: indices, rewards and flags.
_OTHER_BYTES_PER_TURN, _OTHER_BYTES_PER_SEAT = 32, 16


class Engine:
    """Each row of `states` is a game that carries its own table, so tables can be mixed.

    Any `rows` or `seats` that a method takes must be contiguous int64 arrays, and are not checked.

    Args:
        game: The game's spec.
        table: The rule options of every game, or the largest of the `varied` tables.
        size: The number of games.
        observation_bytes: The size of an observation, if it is larger than in the cards encoding.
            It only serves to refuse a batch that would not fit in memory.
        varied: The tables among which each new game draws one, if any.
    """

    def __init__(
        self,
        game: GameSpec,
        table: Rules,
        size: int,
        observation_bytes: int = 0,
        varied: Sequence[Rules] = (),
    ) -> None:
        self.game = game
        self.players = table.players
        self.size = whole_number("num_envs", size, 1, 2**62)
        _refuse_if_too_large(game, table, self.size, observation_bytes)
        self.states = np.zeros(self.size, game.state)
        table.write(self.states)
        self._varied = varied
        self.initial_states = initial_states(game, varied)
        self.started = False

    def all_rows(self) -> np.ndarray:
        return np.arange(self.size)

    def start(self, rows: np.ndarray, seeds: np.ndarray) -> None:
        """Deal a new game in each of `rows`, from seeds that are already checked."""
        self._deal(rows, seeds)
        self.started = True

    def reset(self, rows: np.ndarray, seed: Any, deal: Deal | None) -> None:
        """Deal new games in `rows`, from the arguments of an environment's `reset`."""
        if seed is None and self.started:
            seeds = np.full(len(rows), NEXT_SEED)
        else:
            seeds = self.seeds(seed)[rows]
        if deal := checked_deal(self.game, deal):
            self._deal_fixed(rows, seeds, deal)
        else:
            self._deal(rows, seeds)
        self.started = True

    def seeds(self, seed: Any) -> np.ndarray:
        """A seed for each game, from one seed or from a list with one for each.

        In a list, `None` stands for the seed that follows from that game's last.
        """
        if not isinstance(seed, list | tuple | range) and np.ndim(seed) == 0:
            return batch_seeds(seed, self.size)
        if length(seed) != self.size:
            raise InputError(f"expected one seed or {self.size}, not {brief(length(seed))}")
        given = [self._next_seed(row) if one is None else one for row, one in enumerate(seed)]
        return np.array([checked_seed(one) for one in given], np.int64)

    def require_started(self) -> None:
        if not self.started:
            raise InputError("call reset() before anything else")

    def keep_tables(self) -> None:
        """Stop drawing tables, so that the next game of a row is at the table of its last."""
        self.initial_states = self.initial_states[:0]

    def table_indices(self) -> np.ndarray:
        """Each game's place among the distinct tables."""
        self.require_started()
        return self.states["table_index"].astype(np.int64)

    def observe(self, rows: np.ndarray, seats: np.ndarray, memory: str) -> tuple[np.ndarray, ...]:
        """The observations and the masks of those turns, in the cards encoding."""
        turns = get_encoding(self.game, "cards", memory).observe(self.states, rows, seats)
        return turns.observations, turns.masks

    def overviews(self) -> np.ndarray:
        """Each game's whole position, which the environments' `state()` returns."""
        self.require_started()
        return self.game.overviews(self.states)

    def advance(self, rows: np.ndarray, reward: int, rewards: np.ndarray) -> np.ndarray:
        """Play the stored moves, add to `rewards[row, seat]`, and return the rows that go on.

        This overwrites `rows`.
        """
        running = self.game.loops.advance(self.states, rows, reward, rewards)
        return rows[:running]

    def zero_rewards(self) -> np.ndarray:
        """A 0 for each seat of each game, for the loops to add rewards to."""
        return np.zeros((self.size, self.players))

    def win_shares(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Each seat's share of the win in finished games, as `(games, max_players)`."""
        chosen = np.ascontiguousarray(self.all_rows()[rows])
        shares = np.zeros((self.size, self.game.max_players))
        self.game.loops.win_shares(self.states, chosen, shares)
        return shares.take(chosen, axis=0)

    def _deal(self, rows: np.ndarray, seeds: np.ndarray) -> None:
        if len(self.initial_states):
            self.game.loops.start_varied(self.states, rows, seeds, self.initial_states)
        else:
            self.game.loops.start(self.states, rows, seeds)

    def _deal_fixed(self, rows: np.ndarray, seeds: np.ndarray, deal: Deal) -> None:
        """If the game refuses the deal, the rows stay as they were."""
        self._try_at_every_table(deal)
        before = self.states[rows]
        self._deal(rows, seeds)
        try:
            for row in rows:
                self.game.fix_deal(self.states[row : row + 1], deal)
        except InputError:
            self.states[rows] = before
            raise

    def _try_at_every_table(self, deal: Deal) -> None:
        """Whether a deal is refused must not depend on which tables happen to be drawn."""
        for table in dict.fromkeys(self._varied):
            trial = Engine(self.game, table, 1)
            try:
                trial.reset(trial.all_rows(), 0, deal)
            except InputError as error:
                raise InputError(f"{error} (where vary gives {table.label()})") from None

    def _next_seed(self, row: int) -> int | None:
        return draw(self.states["seed"][row], NEXT_GAME) if self.started else None


def initial_states(game: GameSpec, tables: Sequence[Rules]) -> np.ndarray:
    """A state for each table, with its rules but no deal. Equal tables share a `table_index`."""
    states = np.zeros(len(tables), game.state)
    indices: dict[Rules, int] = {}
    for row, table in enumerate(tables):
        table.write(states[row : row + 1])
        states["table_index"][row] = indices.setdefault(table, len(indices))
    return states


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
        if any(name in other.deal_options for other in all_games()):
            raise InputError(f"{problem} ({name!r} is for another game than {game.title})")
        warnings.warn(problem, stacklevel=2)  # PettingZoo requires that it is not an error.
    deal = {name: _as_lists(options[name]) for name in game.deal_options if name in options}
    return deal or None


def _as_lists(given: Any, depth: int = 2) -> Any:
    """`given` with lists in place of other iterables, and Python's numbers in place of NumPy's."""
    given = plain(given, depth=0)
    if depth and isinstance(given, Iterable) and not isinstance(given, str | Mapping):
        return [_as_lists(part, depth - 1) for part in islice(given, _LONGEST_DEAL)]
    return given


def _refuse_if_too_large(game: GameSpec, table: Rules, size: int, observation_bytes: int) -> None:
    observation_bytes = max(observation_bytes, *game.layout.sizes.values())
    action_bytes = 2 * game.n_actions  # a mask, and the real actions
    turn_bytes = observation_bytes + action_bytes + _OTHER_BYTES_PER_TURN
    turns = table.players if game.simultaneous else 1
    step_bytes = turns * turn_bytes + table.players * _OTHER_BYTES_PER_SEAT
    # The caller still holds the last step while the next one is written.
    needed = size * (game.state.itemsize + 2 * step_bytes)
    require_memory(f"a batch of {size:,} games", needed, size)
