"""The limit on the solutions that a process holds."""

import pickle
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pigpen
from pigpen.solver.buta import values
from pigpen.solver.buta.held import HeldSolutions
from pigpen.solver.buta.limits import is_quick_to_solve
from pigpen.solver.buta.states import observe_movers
from pigpen.solver.buta.suit_count.layout import LayerLayout
from tests.solver.decks import suit_only, turns


def test_the_least_recently_used_solution_is_freed_before_another_is_solved():
    held = HeldSolutions(max_bytes=10)
    first, second = (weakref.ref(held.get(key, 4, lambda: np.zeros(1))) for key in "ab")
    held.get("a", 4, pytest.fail)
    alive_while_solving = held.get("c", 4, lambda: (first() is not None, second() is not None))
    assert alive_while_solving == (True, False)
    assert held.held_bytes == 8


def test_a_failed_solve_gives_its_room_back():
    held = HeldSolutions(max_bytes=10)
    with pytest.raises(ZeroDivisionError):
        held.get("a", 10, lambda: 1 / 0)
    held.get("b", 5, lambda: "b")
    held.get("a", 5, lambda: "a")
    assert held.held_bytes == 10


@pytest.mark.parametrize(
    ("keys", "size", "meetings"),
    [("ab", 5, [True, True]), ("ab", 6, [False, False]), ("aa", 1, [False])],
    ids=["both fit", "one waits", "the same table"],
)
def test_threads_solve_side_by_side_only_different_tables_that_fit_together(keys, size, meetings):
    held, company, met = HeldSolutions(max_bytes=10), threading.Barrier(2), []

    def solve():
        try:
            company.wait(60 if all(meetings) else 0.2)
            met.append(True)
        except threading.BrokenBarrierError:
            met.append(False)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda key: held.get(key, size, solve), keys))
    assert met == meetings


def test_every_quick_table_fits_the_limit_whole_or_in_parts():
    assert values._solution_bytes(suit_only(4, 8)) <= values.HELD.max_bytes
    assert values._solution_bytes(suit_only(3, 13)) <= values.HELD.max_bytes
    assert is_quick_to_solve(suit_only(4, 9))
    layout = LayerLayout(suit_only(4, 9))
    sizes = [values._part_bytes(layout, part) for part in values._parts(layout)]
    assert max(sizes) <= values.HELD.max_bytes < values._solution_bytes(layout.rules)


def test_a_table_that_is_held_in_parts_has_the_same_values(monkeypatch):
    rules = suit_only(4, 4)
    states = turns(rules, games=10, steps=40)
    whole = values.solution_for(rules).move_values(states)
    monkeypatch.setattr("pigpen.solver.buta.limits._MAX_RANKS_IN_MEMORY", 3)
    monkeypatch.setattr(values, "_MAX_PART_BYTES", 500_000)
    monkeypatch.setattr(values, "HELD", HeldSolutions(max_bytes=500_000))
    assert np.array_equal(values.move_values_at(rules, states), whole, equal_nan=True)
    assert values.HELD.held_bytes == 0
    for tail_size in range(16, 0, -1):
        here = np.bitwise_count(states["tail"]) == tail_size
        found = values.move_values_at(rules, states[here])
        assert np.array_equal(found, whole[here], equal_nan=True)
        assert 0 < values.HELD.held_bytes <= 500_000


def test_perfect_solves_each_table_of_a_mixed_batch_once_whatever_the_limit(monkeypatch):
    monkeypatch.setattr(values, "HELD", HeldSolutions(max_bytes=1))
    states = np.concatenate([turns(suit_only(4, ranks), games=4, steps=8) for ranks in (2, 3)])
    perfect = pigpen.load_agent("perfect")
    first = perfect.probabilities(*observe_movers(states))
    monkeypatch.setattr(values, "_solve_whole", pytest.fail)
    assert np.array_equal(perfect.probabilities(*observe_movers(states)), first)
    assert len(pickle.dumps(perfect)) < 20_000
