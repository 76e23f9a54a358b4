"""Where the review and the Coach are exact, and how they look deeper elsewhere."""

import numpy as np
import pytest

import pigpen
from pigpen import Position
from pigpen.arena.buta.exact.positions import shipped
from pigpen.arena.buta.review import game
from pigpen.arena.buta.review.coach import move_values
from pigpen.arena.buta.review.estimates import ModelEstimates
from pigpen.arena.buta.review.judge import Judge, judge_for
from pigpen.arena.buta.review.look_ahead import look_ahead
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.match import Record
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta.states import observe_movers, rebuild
from tests.solver.decks import suit_only, turns


class KnowsNothing:
    """A model to which every seat is as likely to win after every move."""

    memory = "perfect"

    def win_chances(self, observations, masks):
        return np.ones((len(masks), FLIP + 1, 5))


@pytest.mark.parametrize(
    ("rules", "certainty"),
    [
        ({"suits": 3, "ranks": 3, "jokers": 2}, "exact"),
        ({"suits": 3, "ranks": 4}, "guess"),
        ({"match": "suit", "ranks": 9}, "exact"),
        ({"match": "suit", "suits": 3, "ranks": 13}, "exact"),
        ({"match": "suit", "ranks": 10}, "estimate"),
        ({"match": "suit", "ranks": 11}, "guess"),
        ({"players": 3, "suits": 3, "ranks": 3}, "estimate"),
        ({"players": 3, "suits": 3, "ranks": 4}, "guess"),
        ({}, "estimate"),
        ({"hand": False, "ranks": 10}, "estimate"),
    ],
    ids=str,
)
def test_the_size_of_the_table_decides_how_certain_the_figures_are(rules, certainty):
    assert judge_for(ButaRules.parse({"players": 2} | rules)).certainty == certainty


@pytest.mark.slow
def test_perfect_play_with_eleven_cards_is_not_blamed():
    from benchmarks.review import play

    rules = ButaRules.parse({"players": 2, "suits": 3, "ranks": 3, "jokers": 2, "max_turns": 100})
    for seed in range(25):
        assert not pigpen.review(play(rules, [pigpen.load_agent("perfect")] * 2, seed))["mistakes"]


def test_the_coach_sees_the_forced_wins_that_the_champion_alone_rates_lowest():
    solved, champion = shipped(), pigpen.load_agent("champion", "buta")
    last_card = np.bitwise_count(solved.states["tail"]) == 1
    won = solved.states[last_card & (np.nanmax(solved.values, axis=1) == 1)]
    observations, masks = observe_movers(won)
    alone = champion.win_chances(observations, masks)[:, :, 0].max(axis=1)
    for row in np.argsort(alone)[:2]:
        advice = move_values(Position.from_observation(observations[row]), champion)
        assert advice["moves"][0]["win_chance"] > 0.95


@pytest.mark.parametrize(
    "rules", [suit_only(4, 3), ButaRules(players=2, suits=2, ranks=3, jokers=2)]
)
def test_searching_on_true_values_leaves_them_true(rules):
    solution, states = judge_for(rules).values, turns(rules, games=2, steps=20)
    assert look_ahead(solution, states, 50) == pytest.approx(
        solution(states), abs=1e-4, nan_ok=True
    )


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_the_search_sees_that_the_next_seat_would_win_by_flipping_the_last_card(players):
    states = turns(ButaRules(players=players, suits=4, ranks=3), games=200, steps=25)
    states = states[np.bitwise_count(states["tail"]) == 1]
    giving_it_away = []
    for observation in observe_movers(states[:300])[0]:
        position = Position.from_observation(observation)
        ((last_card, _),) = position.flip_outcomes()
        for card in position.legal_actions()[:-1]:
            returns = position.after(card).after(FLIP, last_card).returns("win")
            if returns[1] == pytest.approx(1 - 1 / players):
                giving_it_away.append((observation, card))
    assert giving_it_away
    observations, cards = zip(*giving_it_away[:10], strict=True)
    values = ModelEstimates(KnowsNothing(), players).first_look(rebuild(np.array(observations)))
    assert values[range(len(cards)), cards, 1] == pytest.approx(1)


def test_a_large_mistake_is_listed_at_the_price_of_the_close_look():
    rules = suit_only(4, 3)
    record = Record(BUTA, rules, seed=0, moves=[FLIP] * 12)
    solution = judge_for(rules).values

    def down_on_flips(states):
        values = solution(states)
        rows = np.flatnonzero(states["hands"][range(len(states)), states["mover"]])
        values[rows, FLIP] = 1 - np.eye(2)[states["mover"][rows]]
        return values

    def costs(judge):
        mistakes = game.review_by(judge, record)["mistakes"]
        return {one["turn"]: one["cost"] for one in mistakes if one["cost"] > 0.05}

    true_costs = costs(judge_for(rules))
    assert costs(Judge(down_on_flips, "biased")) != pytest.approx(true_costs)
    assert costs(Judge(down_on_flips, "biased", close_look=solution)) == pytest.approx(true_costs)
