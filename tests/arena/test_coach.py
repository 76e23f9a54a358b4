"""The Coach's first choice and its reason, and that the Review never blames it."""

import numpy as np
import pytest

import pigpen
from pigpen import Position
from pigpen.arena.buta.review import coach, estimates, reasons
from pigpen.arena.buta.review.game import review_by
from pigpen.arena.buta.review.judge import Judge, judge_for, of_movers
from pigpen.arena.buta.review.ranking import close_ranking, quick_first_choices
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.match import Match
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import FIRST_JOKER, NAMES
from pigpen.solver.buta.states import observe_movers, rebuild
from tests.solver.decks import suit_only, turns

SOLVED = suit_only(4, 3)
# With the three of spades on top, the first of these is safe and the second takes the pile.
SAFE, TAKES = NAMES.index("AH"), NAMES.index("AS")


def position_of(state):
    return Position.from_observation(observe_movers(state[None])[0][0], int(state["mover"]))


def followed(judge, rules, seed, monkeypatch):
    """A game in which every seat but the last follows the Coach, and the last plays at random."""
    monkeypatch.setattr(coach, "judge_for", lambda *_: judge)
    match, rng = Match(BUTA, rules, seed), np.random.default_rng(seed)
    overruled = 0
    while not match.over:
        position = position_of(match.states[0])
        if position.mover == rules.players - 1:
            action = rng.choice(position.legal_actions())
        else:
            action = coach.move_values(position)["moves"][0]["action"]
            overruled += action != quick_first_choices(judge, match.states)[0]
        match.move([int(action)])
    return match.record, overruled


def blamed_seats(judge, record):
    review = review_by(judge, record)
    return {move["seat"] for move in review["mistakes"] + review["doubts"]}


def with_flips_off_by(points):
    """The true values of `SOLVED`, except that the mover's chance after a flip is off."""
    solution = judge_for(SOLVED).values

    def values(states):
        found = solution(states)
        is_mover = states["mover"][:, None] == np.arange(2)
        found[:, FLIP] += np.where(is_mover, points, -points) / 100
        return found.clip(0, 1)

    return values


def test_an_exact_review_never_blames_the_first_choice(monkeypatch):
    judge = judge_for(SOLVED)
    records = [followed(judge, SOLVED, seed, monkeypatch)[0] for seed in range(10)]
    assert set().union(*(blamed_seats(judge, record) for record in records)) == {1}


@pytest.mark.parametrize(("quick", "close"), [(-30, 0), (30, 0), (0, -30), (0, 30)])
def test_nor_does_one_whose_quick_look_disagrees_with_the_coachs(quick, close, monkeypatch):
    judge = Judge(with_flips_off_by(quick), "biased", close_look=with_flips_off_by(close))
    rules = SOLVED.changed({"max_turns": 60})
    games = [followed(judge, rules, seed, monkeypatch) for seed in range(12)]
    assert sum(overruled for _, overruled in games) > 0
    assert set().union(*(blamed_seats(judge, record) for record, _ in games)) == {1}


@pytest.mark.parametrize(
    "table",
    [
        pytest.param({"players": 3, "max_turns": 300}, marks=pytest.mark.slow),
        {"players": 4, "ranks": 3, "jokers": 2, "after_take": "again", "max_turns": 100},
    ],
    ids=["estimate", "guess"],
)
def test_nor_does_the_champions_with_its_two_depths_of_search(table, monkeypatch):
    monkeypatch.setattr(estimates, "_NODES_IN_LAST_CARDS", 3)
    monkeypatch.setattr(estimates, "_NODES_FOR_A_CLOSE_LOOK", 10)
    rules = ButaRules.parse(table)
    judge = judge_for(rules)
    record, _ = followed(judge, rules, 0, monkeypatch)
    assert blamed_seats(judge, record) <= {rules.players - 1}


def test_the_review_finds_the_coachs_own_figures_though_it_searches_a_batch(monkeypatch):
    monkeypatch.setattr(estimates, "_NODES_IN_LAST_CARDS", 3)
    monkeypatch.setattr(estimates, "_NODES_FOR_A_CLOSE_LOOK", 40)
    rules = ButaRules(players=3)
    states = turns(rules, games=1, steps=60)[20::10]
    together = of_movers(states, close_ranking(judge_for(rules), states).values)
    for state, chances in zip(states, together, strict=True):
        for move in coach.move_values(position_of(state))["moves"]:
            assert move["win_chance"] == pytest.approx(chances[move["action"]], abs=1e-4)


def test_gaps_within_the_error_add_up_to_nothing():
    def flips_lose_a_little(states):
        _, masks = observe_movers(states)
        own = np.where(masks, 0.5, np.nan)[..., None]
        own[:, FLIP] = 0.485
        return np.where(states["mover"][:, None, None] == np.arange(2), own, 1 - own)

    match = Match(BUTA, ButaRules(players=2), 0)
    while not match.over:
        match.move([FLIP])
    review = review_by(Judge(flips_lose_a_little, "rough"), match.record)
    assert review["mistakes"] == []
    for seat in review["seats"]:
        assert (seat["own_moves"], seat["by_others"], seat["habits"]) == (0, 0, [])


def spades_on_top():
    """Seat 0 is to move, with `SAFE` and `TAKES` in its hand."""
    position = Position.start(players=2, after_take="again")
    for name in "AH", "AS", "2C", "3S":
        position = position.after(FLIP, NAMES.index(name))
    state = rebuild(position.observation(position.mover)["observation"][None])
    assert BUTA.view(state[0], 0)["hand"] == [TAKES, SAFE]
    return state


def judge_of(quick, close=None):
    """A judge from the mover's chances after `SAFE`, `TAKES` and a flip."""

    def values(chances):
        found = np.full((1, FLIP + 1, 2), np.nan)
        found[0, [SAFE, TAKES, FLIP]] = [[chance, 1 - chance] for chance in chances]
        return lambda states: found.copy()

    return Judge(values(quick), "given", close_look=close and values(close))


@pytest.mark.parametrize(
    ("quick", "close", "first", "mistakes"),
    [
        ((0.5, 0.4, 0.495), None, FLIP, [TAKES]),
        ((0.5, 0.4, 0.485), None, SAFE, [TAKES]),
        ((0.5, 0.5005, 0.4), None, SAFE, [FLIP]),
        ((0.5, 0.505, 0.4), None, TAKES, [FLIP]),
        ((0.5, 0.4, 0.495), (0.5, 0.5, 0.485), FLIP, []),
        ((0.5, 0.4, 0.495), (0.5, 0.5, 0.4), SAFE, [FLIP]),
        ((0.5, 0.4, 0.4), (0.5, 0.5, 0.495), FLIP, []),
    ],
)
def test_a_cheap_flip_comes_first_and_a_close_look_overrules_only_for_a_reason(
    quick, close, first, mistakes
):
    ranking = close_ranking(judge_of(quick, close), spades_on_top())
    assert ranking.first.tolist() == [first]
    assert np.flatnonzero(ranking.mistakes[0]).tolist() == mistakes


@pytest.mark.parametrize(("flip", "says_so"), [(0.495, True), (0.5, True), (0.6, False)])
def test_the_coach_says_when_it_flips_only_to_end_the_game(flip, says_so, monkeypatch):
    monkeypatch.setattr(coach, "judge_for", lambda *_: judge_of((0.5, 0.4, flip)))
    advice = coach.move_values(position_of(spades_on_top()[0]))
    assert [move["action"] for move in advice["moves"]] == [FLIP, SAFE, TAKES]
    assert (advice["why"] == reasons.WHY_CHEAP_FLIP) == says_so


def takes(position, action, card=None):
    """Whether the move leaves its player with more cards, as the rules play it."""
    seat = position.mover
    return cards_of(position.after(action, card))[seat] > cards_of(position)[seat]


def cards_of(position):
    return pigpen.decode("buta", position.observation(0)["observation"])["counts"]


def risky_flips(position):
    return sum(takes(position, FLIP, card) for card, _ in position.flip_outcomes())


def has_no_safe_move(position):
    cards = position.legal_actions()[:-1]
    return risky_flips(position) > 0 and all(takes(position, card) for card in cards)


def test_every_fact_in_a_reason_holds_when_the_moves_are_played():
    states = turns(ButaRules(players=2, suits=3, ranks=4, jokers=2), games=100, steps=40)
    # Several reasons are for the last card, which few positions have.
    is_last = np.bitwise_count(states["tail"]) == 1
    rng, found = np.random.default_rng(0), set()
    for state in [*states[is_last][:60], *states[~is_last][::25]]:
        position = position_of(state)
        tail = [card for card, _ in position.flip_outcomes()]
        for first in position.legal_actions():
            others = [action for action in position.legal_actions() if action != first]
            worse = rng.choice([None, *others])
            text = reasons.why(state, first, worse)
            facts = facts_of(position, tail, first, worse)
            for words, holds in facts.items():
                if words in text:
                    assert holds(), text
                    found.add(words)
            if " of the " in text:
                assert f" {risky_flips(position)} of the {len(tail)} cards in the tail" in text
    assert found == set(facts)


def facts_of(position, tail, first, worse):
    """For some words of a reason, a check of what they claim."""
    seat, cards = position.mover, position.legal_actions()[:-1]
    return {
        "the only move": lambda: not cards,
        "with a win": lambda: position.after(FLIP, *tail).returns("win")[seat] == 0.5,
        "with a shared win": lambda: position.after(FLIP, *tail).returns("win")[seat] == 0,
        "so a flip is safe": lambda: risky_flips(position) == 0,
        "Every card in the hand": lambda: all(takes(position, card) for card in cards),
        "was sure to take": lambda: takes(position, worse),
        "A flip takes the pile too": lambda: risky_flips(position) == len(tail),
        "Nobody has fewer": lambda: cards_of(position)[seat] <= cards_of(position)[1 - seat],
        "Both cards are safe": lambda: not takes(position, first) and not takes(position, worse),
        "A flip is not": lambda: risky_flips(position) > 0,
        "This card is safe": lambda: not takes(position, first),
        "The other one took": lambda: takes(position, worse),
        "no safe move": lambda: has_no_safe_move(position.after(first)),
        "Taking the pile can pay": lambda: takes(position, first),
        "A joker sends": lambda: first >= FIRST_JOKER,
        "end the game too soon": lambda: len(tail) == 1,
    }
