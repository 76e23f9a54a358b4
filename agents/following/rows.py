"""Refusing the uses of an agent with a state that would mix up the states of seats or games."""

from typing import Any, NamedTuple, Self
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike

from pigpen.core.errors import AgentError
from pigpen.envs.batch.all_seats import asked_seats, batch_that_returned, turns_of

_USE_ACT_IN = (
    "remembers earlier turns by row, so each row must stay one seat of one game until "
    "reset(rows), but {problem}; use agent.act_in(batch), or agent.act_in(env) with PettingZoo"
)


def with_rows(by_row: np.ndarray, count: int) -> np.ndarray:
    """The array, with zeros added at its end if it has fewer than `count` rows."""
    if len(by_row) >= count:
        return by_row
    return np.concatenate(
        [by_row, np.zeros((count - len(by_row), *by_row.shape[1:]), by_row.dtype)]
    )


def row_numbers(rows: ArrayLike) -> np.ndarray:
    """The rows that a caller of `reset` means."""
    rows = np.asarray(rows)
    # A mask, such as the `terminated` of a vector environment, must not be read as rows 0 and 1.
    return np.flatnonzero(rows) if rows.dtype == np.bool_ else rows.astype(np.int64).ravel()


def clear_rows(by_row: np.ndarray, rows: ArrayLike) -> None:
    """Set these rows to zero. Those past the array's end have never been used, and are skipped."""
    numbers = row_numbers(rows)
    by_row[numbers[numbers < len(by_row)]] = 0


class _Holders(NamedTuple):
    """Whose turn each row of a batch's step is."""

    games: np.ndarray
    seats: np.ndarray
    seeds: np.ndarray
    clocks: np.ndarray

    def in_rows(self, rows: np.ndarray) -> "_Holders":
        return _Holders(*(part[rows] for part in self))


class CallersRows:
    """Watches the rows of a caller of `act` or `probabilities` for signs that they have moved."""

    def __init__(self) -> None:
        self._in_game = np.zeros(0, np.bool_)  # Whether a row has had a turn since its reset.
        self._last_count = 0
        self._last_holders: _Holders | None = None

    def reset(self, rows: ArrayLike) -> None:
        clear_rows(self._in_game, rows)

    def take_turns(self, name: str, observations: ArrayLike, masks: np.ndarray) -> None:
        """Note a turn in each row whose mask is not empty, or refuse the call."""
        has_turn, holders = masks.any(axis=1), _holders_of(np.asarray(observations))
        self._in_game = with_rows(self._in_game, len(masks))
        in_game = self._in_game[: len(masks)]
        if problem := self._problem(holders, goes_on=in_game & has_turn):
            raise AgentError(name, _USE_ACT_IN.format(problem=problem))
        in_game |= has_turn
        self._last_count, self._last_holders = len(masks), holders

    def _problem(self, now: _Holders | None, goes_on: np.ndarray) -> str | None:
        if goes_on.any() and len(goes_on) < self._last_count:
            return f"the rows fell from {self._last_count} to {len(goes_on)} in mid-game"
        before = self._last_holders
        if now is None or before is None:
            return None
        rows = np.flatnonzero(goes_on[: self._last_count])
        now, before = now.in_rows(rows), before.in_rows(rows)
        if ((now.games != before.games) | (now.seats != before.seats)).any():
            return "the rows of a batch's step pass from seat to seat"
        if ((now.seeds != before.seeds) | (now.clocks < before.clocks)).any():
            return "a new game has begun in a row that was not reset"
        return None


def _holders_of(observations: np.ndarray) -> _Holders | None:
    """It is known only for all the observations of a step, as a batch has returned them."""
    batch = batch_that_returned(observations)
    if batch is None:
        return None
    states = batch.engine.states
    games, seats = turns_of(asked_seats(batch), batch.players)
    if len(games) != len(observations):
        return None
    return _Holders(games, seats, states["seed"][games], states["clock"][games])


class _Ledger:
    """Which of the agents that wrap one object took the last turn in each of its rows."""

    def __init__(self) -> None:
        self.users = 0
        self.last_user = np.zeros(0, np.int64)  # It is 0 after a reset.


# By the id of the user's object, which need not be hashable. The agents that hold a ledger hold
# the object too, so its id cannot pass to another while the ledger lives.
_LEDGERS: WeakValueDictionary[int, _Ledger] = WeakValueDictionary()


class SharedRows:
    """One agent's use of the rows of a user's object, which other agents may wrap as well.

    Pigpen cannot give such an object a second state, so two environments that play it at the same
    time would write over each other's rows. One after the other, or in different seats, they can.
    """

    def __init__(self, ledger: _Ledger) -> None:
        ledger.users += 1
        self._ledger, self._user = ledger, ledger.users
        self._in_game = np.zeros(0, np.bool_)

    @classmethod
    def of(cls, policy: Any) -> Self:
        return cls(_LEDGERS.setdefault(id(policy), _Ledger()))

    def for_another_agent(self) -> Self:
        return type(self)(self._ledger)

    def reset(self, rows: ArrayLike) -> None:
        clear_rows(self._in_game, rows)
        clear_rows(self._ledger.last_user, rows)

    def take_turns(self, name: str, masks: np.ndarray) -> None:
        """Note a turn in each row whose mask is not empty, unless another game has had the row."""
        ledger, rows = self._ledger, np.flatnonzero(masks.any(axis=1))
        self._in_game = with_rows(self._in_game, len(masks))
        ledger.last_user = with_rows(ledger.last_user, len(masks))
        if (self._in_game[rows] & (ledger.last_user[rows] != self._user)).any():
            raise AgentError(
                name,
                "has a method reset, so it remembers earlier turns, and two games are using the "
                "same rows of it at once; give each environment an object of its own, for example "
                "by naming its class",
            )
        self._in_game[rows], ledger.last_user[rows] = True, self._user
