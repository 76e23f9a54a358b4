import numpy as np
import pytest

import pigpen
from pigpen.solver.buta import best_response as responses
from pigpen.solver.buta.best_response import best_response
from pigpen.solver.buta.general import solve
from pigpen.solver.buta.graph import Graph
from pigpen.solver.buta.limits import general_positions
from pigpen.solver.buta.states import rebuild
from tests.solver import brute_force
from tests.solver.test_general import cpu, small


class Responder:
    memory = "perfect"

    def __init__(self, table, response):
        self.graph, self.moves = Graph(table), response.moves

    def act(self, observations, masks):
        return self.moves[self.graph.numbers(rebuild(observations))]


class Blunderer:
    """Plays perfectly, which includes going round in circles, but for a small chance."""

    memory = "perfect"

    def __init__(self, chance):
        self.chance = chance

    def probabilities(self, observations, masks):
        return cpu("perfect").probabilities(observations, masks) + self.chance * masks


class Staller:
    """Seldom flips, and likes some cards far better than others."""

    memory = "table"

    def probabilities(self, observations, masks):
        return masks * np.append(0.1 ** (np.arange(54) % 5), 1e-6)


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("safe", small(2, 2, jokers=2)),
        ("random", small(2, 2, match="suit")),
        ("flip", small(players=3, hand=False)),
        slow("safe", small()),
        slow("safe", small(2, 2, players=3, jokers=2)),
        slow("random", small(3, 2, players=3, after_take="again")),
    ],
)
def test_the_best_response_is_that_of_a_brute_force(name, table):
    policy = getattr(brute_force, f"{name}_moves")
    wanted = [brute_force.opening_value(table, seat, policy) for seat in range(table.players)]
    assert best_response(table, cpu(name)).win_rates == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize(
    ("opponent", "table"),
    [
        ("tips", small(after_take="again")),
        (Blunderer(0.05), small(after_take="again")),
        ("random", small(players=3)),
        slow("random", small(2, 4, players=4)),
    ],
)
def test_the_simulated_best_response_wins_as_often_as_it_says(opponent, table, play_games):
    response = best_response(table, cpu(opponent))
    agents = [cpu(Responder(table, response)), *[cpu(opponent)] * (table.players - 1)]
    shares, openers, _ = play_games(table, agents, 3000 * (table.players - 1) ** 2)
    for seat, value in enumerate(response.win_rates):
        sample = shares[-openers % table.players == seat]
        assert abs(sample.mean() - value) <= 4 * sample.std() / len(sample) ** 0.5 + 1e-6


@pytest.mark.parametrize("players", [2, 3, 4])
def test_each_position_has_a_number_of_its_own(players):
    graph = Graph(small(2, max(players, 3), players=players))
    assert graph.size == general_positions(2 * max(players, 3), players)
    stage = next(graph.stages())
    numbers = np.arange(stage.span.start, stage.span.stop)
    assert np.array_equal(graph.numbers(graph.states(stage, numbers - numbers[0])), numbers)


@pytest.mark.parametrize(
    ("agent", "table"),
    [(Blunderer(0.01), small(after_take="again")), (Staller(), small(players=3))],
)
def test_solving_a_cycle_gives_what_sweeping_it_for_long_enough_does(agent, table, monkeypatch):
    solved, correction = [], responses._correction
    monkeypatch.setattr(
        responses, "_correction", lambda *given: solved.append(1) or correction(*given)
    )
    monkeypatch.setattr(responses, "_SWEEPS", 3)
    wanted = best_response(table, cpu(agent)).win_rates
    assert solved
    solved.clear()
    monkeypatch.setattr(responses, "_SWEEPS", 10**6)
    assert best_response(table, cpu(agent)).win_rates == pytest.approx(wanted, abs=1e-7)
    assert not solved


def test_the_best_response_waits_in_a_cycle_for_even_a_rare_blunder():
    table = small(after_take="again")
    rare, absent = (best_response(table, cpu(Blunderer(chance))) for chance in (1e-6, 1e-30))
    assert absent.win_rates[0] == pytest.approx(solve(table).value, abs=1e-6)
    assert rare.win_rates[0] > absent.win_rates[0] + 0.02


def test_a_masked_action_counts_as_the_flip_that_replaces_it():
    def cheat(observation, mask):
        return int(mask.argmin())

    assert (
        best_response(small(), cpu(cheat)).win_rates
        == best_response(small(), cpu("flip")).win_rates
    )


def test_agents_whose_policy_cannot_be_read_off_are_refused():
    class Remembers(Blunderer):
        def reset(self, rows):
            pass

    rng, recent = np.random.default_rng(0), Blunderer(1)
    recent.memory = "recent"
    with pytest.raises(pigpen.InputError, match="observes the recent moves"):
        best_response(small(), cpu(recent))
    with pytest.raises(pigpen.InputError, match="remembers earlier turns"):
        best_response(small(), cpu(Remembers(1)))
    with pytest.raises(pigpen.InputError, match="same observation in different ways"):
        best_response(small(), cpu(lambda _, mask: rng.choice(np.flatnonzero(mask))))
