"""The setting `td.small_decks`: a share of the games is played with other decks.

`vary` could not give these a small share, because it makes every combination of its lists.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle, islice

from pigpen.core.errors import InputError
from pigpen.games.options import Rules
from pigpen.train.algos.buta_td.settings import Deck

_SHARE = 0.15


def with_small_decks(tables: Sequence[Rules], decks: Sequence[Deck], games: int) -> list[Rules]:
    """A table for each game: `tables` in turn, and for the last games those with the `decks`."""
    copies = {table: _copies(table, decks) for table in dict.fromkeys(tables)}
    fitting = [table for table in tables if copies[table]]
    if not fitting:
        raise InputError(
            "no deck of td.small_decks fits a table of the recipe; a deck needs two cards a player"
        )
    # Each table goes through its own decks, so that even a rare one meets as many as it can.
    next_copies = {table: cycle(of_table) for table, of_table in copies.items()}
    small_games = max(round(_SHARE * games), 1)
    small = [next(next_copies[table]) for table in islice(cycle(fitting), small_games)]
    usual_games = max(games - small_games, len(tables))
    return [*islice(cycle(tables), usual_games), *small]


def _copies(table: Rules, decks: Sequence[Deck]) -> list[Rules]:
    """The table with each of the decks that is large enough for its players."""
    copies = []
    for suits, ranks in decks:
        with suppress(InputError):
            copies.append(table.changed({"suits": suits, "ranks": ranks}))
    return copies
