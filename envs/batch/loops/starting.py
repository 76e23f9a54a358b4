"""The loops that deal new games.

An *initial state* holds a table's rule options, but no deal yet.
"""

from pigpen.core.jit import State, kernel
from pigpen.core.jit.rows import overwrite
from pigpen.envs.batch.loops.placeholders import Array, rules
from pigpen.games.chance import NEXT_GAME, TABLE, below, draw

NEXT_SEED = -1  # in place of a seed: the one that follows from the row's last game


def start(states: Array, rows: Array, seeds: Array) -> None:
    """Deal a new game in each of `rows`, at the table that it already has."""
    for index, row in enumerate(rows):
        game = states[row]
        seed = draw(game.seed, NEXT_GAME) if seeds[index] == NEXT_SEED else seeds[index]
        rules.start(game, seed)


def start_varied(states: Array, rows: Array, seeds: Array, initial_states: Array) -> None:
    """Deal a new game in each of `rows`, at the table that its seed draws."""
    for index, row in enumerate(rows):
        game = states[row]
        seed = draw(game.seed, NEXT_GAME) if seeds[index] == NEXT_SEED else seeds[index]
        draw_table(game, seed, initial_states)
        rules.start(game, seed)


@kernel
def draw_table(game: State, seed: int, initial_states: Array) -> None:
    """Give `game` the initial state that `seed` draws. If there are none, it keeps its table."""
    if len(initial_states):
        overwrite(game, initial_states[below(draw(seed, TABLE), len(initial_states))])
