"""The exact value of every move, from whichever solver suits the table."""

import logging
from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from pigpen.core.errors import InputError
from pigpen.core.files import PathLike
from pigpen.core.jit import State
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta import general
from pigpen.solver.buta.held import HeldSolutions
from pigpen.solver.buta.limits import (
    GENERAL_BYTES_A_POSITION,
    general_positions,
    is_quick_to_solve,
    only_suits_count,
    why_unsolvable,
)
from pigpen.solver.buta.states import rebuild
from pigpen.solver.buta.suit_count.folder import SolutionFolder
from pigpen.solver.buta.suit_count.layers import check_memory, solve_to_hold
from pigpen.solver.buta.suit_count.layout import BYTES_A_POSITION, LayerLayout
from pigpen.solver.buta.suit_count.lookup import Lookup, SuitCountSolution, solve_in_passing

Solution = general.GeneralSolution | SuitCountSolution

# This is room for the largest solution that is held whole, 4 suits by 8 ranks, and some small ones.
HELD = HeldSolutions(max_bytes=512 * 2**20)
# A part of a larger solution leaves room for the solves of small tables.
_MAX_PART_BYTES = 400 * 2**20

_RULE_FIELDS = ["players", "match_rank", "play_from_hand", "again", "jokers", "suits", "ranks"]
# Each solver takes about a second for this many positions, and a longer wait gets a message.
_SILENT_GENERAL, _SILENT_SUIT_COUNT = 2_000_000, 100_000_000

_log = logging.getLogger("pigpen")


def move_values(observations: np.ndarray, keep: PathLike | None = None) -> np.ndarray:
    """The mover's win rate after each action, if both sides play perfectly from then on.

    Args:
        observations: A batch of int8 observations with `memory="perfect"`.
        keep: A folder from `pigpen solve --keep`. Any other table is solved on first use.

    Returns:
        Floats of shape `(batch, 55)`, with NaN for illegal actions. A draw is half a win.

    Raises:
        InputError: An observation is of a table that cannot be solved.
    """
    states = rebuild(observations)
    values = np.empty((len(states), FLIP + 1))
    kept = None if keep is None else SolutionFolder.open(keep)
    for rules, rows in by_rules(states):
        values[rows] = solution_for(rules, kept).move_values(states[rows])
    return values


def move_values_at(rules: ButaRules, states: np.ndarray) -> np.ndarray:
    """The mover's values in running games, also at a quick table that is too large to hold."""
    if is_quick_to_solve(rules) and why_unsolvable(rules):
        return _move_values_from_a_part(LayerLayout(rules), states)
    return solution_for(rules).move_values(states)


def solution_for(rules: ButaRules, kept: SolutionFolder | None = None) -> Solution:
    """`kept` if it is the solution of this table, and otherwise one that is held in memory."""
    problem = why_unsolvable(rules)
    if kept is not None and (kept.solves(rules) or problem):
        kept.require_rules(rules)
        return kept
    if problem:
        raise InputError(problem)
    rules = ButaRules.parse(rules.options())  # Tables that differ only in `max_turns` share one.
    return HELD.get(rules, _solution_bytes(rules), partial(_solve_whole, rules))


def by_rules(states: np.ndarray) -> Iterator[tuple[ButaRules, np.ndarray]]:
    """Each table among `states`, with the rows that are played at it."""
    rows = np.arange(len(states))
    while len(rows):
        first = states[rows[0]]
        same_table = np.all([states[name][rows] == first[name] for name in _RULE_FIELDS], axis=0)
        yield table_of(first), rows[same_table]
        rows = rows[~same_table]


def table_of(game: State) -> ButaRules:
    """The rule options that a game's state holds, but for its turn limit."""
    return ButaRules.parse(
        {
            "players": game["players"],
            "jokers": game["jokers"],
            "suits": game["suits"],
            "ranks": game["ranks"],
            "match": "suit_or_rank" if game["match_rank"] else "suit",
            "hand": bool(game["play_from_hand"]),
            "after_take": "again" if game["again"] else "next",
        }
    )


@cache  # `perfect` asks at every move, and a layout takes milliseconds to make.
def _solution_bytes(rules: ButaRules) -> int:
    if only_suits_count(rules):
        return LayerLayout(rules).positions * BYTES_A_POSITION
    return general_positions(rules.deck_size) * GENERAL_BYTES_A_POSITION


def _solve_whole(rules: ButaRules) -> Solution:
    if not only_suits_count(rules):
        _announce(general_positions(rules.deck_size), _SILENT_GENERAL)
        return general.solve(rules)
    layout = LayerLayout(rules)
    check_memory(layout, all_layers=True)
    _announce(layout.positions, _SILENT_SUIT_COUNT)
    layers = solve_to_hold(layout, range(rules.deck_size + 1))
    return SuitCountSolution(layout, list(layers.values()))


def _move_values_from_a_part(layout: LayerLayout, states: np.ndarray) -> np.ndarray:
    """Hold only some neighbouring layers, which serve a coach until a few more cards are flipped.

    The positions of a whole game need every layer, so they are valued as a solve passes by.
    """
    lookup = Lookup(layout, states)
    needed = lookup.needed()
    part = next((part for part in _parts(layout) if all(size in part for size in needed)), None)
    if part is None:
        with HELD.room_for(layout.most_in_two_layers * BYTES_A_POSITION):
            _announce(layout.positions, _SILENT_SUIT_COUNT)
            return solve_in_passing(layout, states).move_values
    solve = partial(_solve_part, layout, part)
    layers = HELD.get((layout.rules, part), _part_bytes(layout, part), solve)
    for tail_size in needed:
        lookup.read(tail_size, layers[tail_size])
    return lookup.move_values()


def _parts(layout: LayerLayout) -> Iterator[range]:
    """Runs of tail sizes whose layers can be held together, from the start of a game on.

    Neighbouring runs share a layer, because a position's moves lead to its own and the one below.
    """
    most = layout.rules.deck_size
    while most > 0:
        fewest = most - 1
        while fewest > 0 and _part_bytes(layout, range(fewest - 1, most + 1)) <= _MAX_PART_BYTES:
            fewest -= 1
        yield range(fewest, most + 1)
        most = fewest


def _part_bytes(layout: LayerLayout, part: range) -> int:
    return sum(layout.layer_sizes[tail_size] for tail_size in part) * BYTES_A_POSITION


def _solve_part(layout: LayerLayout, part: range) -> dict[int, np.ndarray]:
    check_memory(layout, extra_bytes=_part_bytes(layout, part))
    return solve_to_hold(layout, part)


def _announce(positions: int, most_in_silence: int) -> None:
    if positions > most_in_silence:
        _log.info(f"Solving the {positions:,} positions of this table.")
