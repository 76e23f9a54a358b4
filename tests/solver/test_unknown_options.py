"""Whatever follows the rules by itself refuses a table with an option that it does not know."""

import pytest

import pigpen
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.match import Record
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta import general, limits, position
from pigpen.solver.buta.best_response import best_response
from pigpen.solver.buta.suit_count.folder import SolutionFolder
from pigpen.solver.buta.values import move_values_at, solution_for
from tests.solver.decks import suit_only, turns


class WithHouseRule(ButaRules):
    house_rule: bool = False


REFUSAL = "does not know the rule option 'house_rule'"
TABLES = {
    "general": WithHouseRule(players=2, suits=2, ranks=2),
    "suit-count": WithHouseRule(players=2, suits=2, ranks=2, match="suit"),
    "too large to hold": WithHouseRule(players=2, ranks=9, match="suit"),
    "too large to solve": WithHouseRule(),
    "no hand": WithHouseRule(hand=False),
}


def test_the_known_options_are_those_of_the_game():
    assert set(ButaRules.model_fields) == limits.KNOWN_OPTIONS


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_the_solvers_the_cpus_and_the_review_refuse_an_added_option(table, tmp_path):
    states = turns(suit_only(2, 2), games=1, steps=1)
    for attempt in [
        lambda: general.solve(table),
        lambda: best_response(table, pigpen.load_agent("safe", "buta")),
        lambda: solution_for(table),
        lambda: move_values_at(table, states),
        lambda: SolutionFolder(tmp_path, table),
        lambda: pigpen.review(Record(BUTA, table, seed=0)),
    ]:
        with pytest.raises(pigpen.InputError, match=REFUSAL):
            attempt()
    for cpu in "perfect", "search":
        assert REFUSAL in pigpen.load_agent(cpu, "buta").why_not(table)


def test_a_position_refuses_an_option_that_is_added_to_the_game(monkeypatch):
    observation = pigpen.Position.start().observation(0)
    monkeypatch.setattr(position, "ButaRules", WithHouseRule)
    monkeypatch.setattr(position, "_DEFAULT_TABLE", WithHouseRule())
    with pytest.raises(pigpen.InputError, match=REFUSAL):
        pigpen.Position.start()
    with pytest.raises(pigpen.InputError, match=REFUSAL):
        pigpen.Position.from_observation(observation)
