import itertools

import numpy as np
import pytest

from pigpen import InputError
from pigpen.envs.batch.engine import Engine
from pigpen.envs.match import Match
from pigpen.envs.registry import get_game
from pigpen.games.buta.rules import FLIP, FLIP_AT
from pigpen.games.buta.view import losers, places
from pigpen.games.cards import NAMES
from tests.games.buta_model import deck

BUTA = get_game("buta")
SAFE_PILE = "2S 3H 4C 5S 8D"


def ids(names):
    return [NAMES.index(name) for name in names.split()]


def dealt(opening, people=(), reward="place", **options):
    """A game whose tail begins with these cards, and which seat 0 opens."""
    table = BUTA.rules.parse({"players": 2} | options)
    rest = [
        card for card in deck(table.suits, table.ranks, table.jokers) if card not in ids(opening)
    ]
    deal = {"tail": ids(opening) + rest, "first": 0}
    return Match(BUTA, table, 0, deal, people, BUTA.rewards.index(reward))


def play(match, *moves):
    for move in moves:
        match.step({match.acting[0]: NAMES.index(move) if move in NAMES else move})
    return match.view(0)


def flipped(opening, **options):
    match = dealt(opening, **options)
    play(match, *[FLIP] * len(ids(opening)))
    return match


def test_card_ids():
    assert ids("AS KS 2S AH TD 2C X1 X2") == [0, 1, 12, 13, 30, 51, 52, 53]


@pytest.mark.parametrize(
    ("card", "match", "taken"),
    [
        ("QD", "suit_or_rank", 6),
        ("QD", "suit", 6),
        ("8C", "suit_or_rank", 6),
        ("8C", "suit", 0),
        ("3S", "suit_or_rank", 0),
    ],
)
def test_worked_examples(card, match, taken):
    seen = flipped(f"{SAFE_PILE} {card}", match=match).view(0)
    assert (seen["counts"], seen["pile_size"]) == ([0, taken], 6 - taken)


def test_after_a_take_any_card_is_safe():
    seen = flipped("8D QD JD").view(0)
    assert (seen["counts"], seen["top"]) == ([0, 2], *ids("JD"))


@pytest.mark.parametrize(("after_take", "mover"), [("next", 2), ("again", 1)])
def test_who_moves_after_a_take(after_take, mover):
    assert flipped("8D QD", players=3, after_take=after_take).acting == [mover]


def test_playing_a_matching_card_is_legal():
    match = flipped("8D QD JD")
    assert match.view(1)["matching"] == ids("QD 8D")
    assert play(match, "QD")["counts"] == [0, 3]


def test_without_a_hand_cards_are_only_counted():
    match = flipped("8D QD JD", hand=False)
    assert (match.view(1)["hand"], match.view(1)["counts"]) == ([], [0, 2])
    assert not match.allowed(1, *ids("QD"))


def test_the_last_card_can_match():
    seen = flipped("AS KH AH KS", suits=2, ranks=2).view(0)
    assert (seen["over"], seen["counts"]) == (True, [3, 0])
    seen = flipped("AS KH KS AH", suits=2, ranks=2, match="suit").view(0)
    assert (seen["counts"], seen["pile_size"], seen["losers"]) == ([0, 0], 4, [])
    assert flipped("AS AH KS KH", suits=2, ranks=2).view(0)["counts"] == [0, 4]


def test_places_and_losers():
    assert places([3, 3, 5, 9]) == [1, 1, 3, 4]
    assert [losers(counts) for counts in ([3, 3, 5, 9], [9, 1, 9], [4, 4, 4])] == [[3], [0, 2], []]


@pytest.mark.parametrize("hand", [False, True])
def test_a_joker_returns_all_cards_and_lies_on_top(hand):
    seen = flipped("8D QD 2S X1", jokers=2, hand=hand).view(1)
    assert (seen["counts"], seen["pile_size"], seen["top"]) == ([0, 0], 4, 52)
    assert seen["events"][-1] == {"type": "joker", "seat": 1, "cards": 2}


def test_a_joker_matches_nothing_and_is_taken_as_one_card():
    assert flipped("X1 X2 2S", jokers=2).view(0)["counts"] == [0, 0]
    assert flipped("X1 2S 3S", jokers=2).view(0)["hand"] == ids("3S 2S X1")


def test_a_joker_from_the_hand_has_its_effect_and_passes_the_turn():
    match = flipped("X1 2S 3S", jokers=2, after_take="again")
    seen = play(match, "X1")
    assert (seen["counts"], seen["pile_size"], seen["mover"]) == ([0, 0], 3, 1)


def test_a_joker_as_the_last_card_has_its_effect():
    seen = flipped("X1 AS KH KS AH X2", jokers=2, suits=2, ranks=2).view(0)
    assert (seen["over"], seen["counts"], seen["pile_size"]) == (True, [0, 0], 6)


def test_events_tell_the_last_turn():
    match = dealt("8D QD 2S")
    assert match.view(0)["events"] == []
    assert play(match, FLIP, FLIP)["events"] == [
        {"type": "flip", "seat": 1, "card": 28, "position": 1},
        {"type": "take", "seat": 1, "cards": 2},
    ]
    assert play(match, FLIP, "QD")["events"] == [{"type": "play", "seat": 1, "card": 28}]


def test_truncation_pays_nothing_and_is_a_draw():
    match = flipped("8D QD 2S 3H", max_turns=4)
    assert match.truncated
    assert not match.rewards.any()
    assert match.view(0)["places"] is None
    engine = Engine(BUTA, match.table, 1)
    engine.states[:] = match.states
    assert engine.win_shares()[0, :2].tolist() == [0.5, 0.5]


def test_ending_on_the_last_allowed_turn_is_not_truncation():
    match = flipped("AS KH AH KS", suits=2, ranks=2, max_turns=4)
    assert (match.over, match.truncated, match.rewards[:2].tolist()) == (True, False, [-1, 1])


def test_a_person_flips_any_position_and_the_gap_stays_open():
    match = dealt(SAFE_PILE, people=[0])
    seen = play(match, FLIP_AT + 3)
    assert (seen["top"], seen["positions"][:4]) == (*ids("5S"), [0, 1, 2, 4])
    assert not match.allowed(1, FLIP_AT + 1)
    assert play(match, FLIP)["events"][0]["position"] == 0
    assert [match.allowed(0, FLIP_AT + at) for at in (0, 3, 51, 52, 72)] == [0, 0, 1, 0, 0]


def test_a_game_with_a_person_has_no_limit():
    assert not flipped(SAFE_PILE, people=[1], max_turns=4).over


@pytest.mark.parametrize(("match", "matching"), [("suit_or_rank", 15), ("suit", 12)])
def test_how_many_second_flips_match(match, matching):
    takes = [
        flipped(f"8D {name}", match=match).view(0)["counts"][1]
        for name in NAMES[:52]
        if name != "8D"
    ]
    assert (takes.count(2), len(takes)) == (matching, 51)


def test_every_order_and_opener_is_equally_likely():
    engine = Engine(BUTA, BUTA.rules.parse({"players": 2, "suits": 2, "ranks": 2}), 48_000)
    engine.reset(engine.all_rows(), 0, None)
    deals = np.column_stack([engine.states["order"][:, :4], engine.states["first"]])
    _, times = np.unique(deals, axis=0, return_counts=True)
    assert len(times) == 48
    assert np.abs(times - 1000).max() < 4 * 1000**0.5


def test_presets_and_what_overrides_them():
    def rules(**options):
        table = BUTA.rules.parse(options)
        return table.players, table.match, table.hand

    assert rules() == rules(preset="hand") == (4, "suit_or_rank", True)
    assert rules(preset="standard") == (4, "suit_or_rank", False)
    assert rules(preset="suit_only") == (4, "suit", False)
    assert rules(preset="suit_only", hand=True) == (4, "suit", True)
    assert not BUTA.rules.parse({"hand": True}).changed({"preset": "standard"}).hand


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 1}, "players must be from 2 to 5, not 1"),
        ({"players": 6}, "players must be from 2 to 5, not 6"),
        ({"players": 2.5}, "players"),
        ({"players": True}, "whole number"),
        ({"preset": "house"}, "'standard', 'suit_only' or 'hand'"),
        ({"match": "rank"}, "'suit_or_rank' or 'suit'"),
        ({"jokers": 1}, "0 or 2"),
        ({"after_take": "skip"}, "'next' or 'again'"),
        ({"suits": 1}, "from 2 to 4"),
        ({"ranks": 14}, "from 2 to 13"),
        ({"suits": 2, "ranks": 3}, "deck size must be at least 8"),
        ({"max_turns": 7}, "max_turns must be at least 8"),
        ({"joker": 2}, "did you mean 'jokers'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message) as refusal:
        BUTA.rules.parse(options)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("deal", "message"),
    [
        ({"tail": [0, *range(51)]}, r"repeats card 0 \(AS\)"),
        ({"tail": range(51)}, r"lacks cards \[51\]"),
        ({"tail": range(53)}, "card 52, which is not in the deck"),
        ({"tail": [-1, *range(1, 52)]}, "card -1"),
        ({"tail": itertools.count()}, "not in the deck"),
        ({"tail": "AS KS"}, "list of card ids"),
        ({"tail": 7}, "list of card ids"),
        ({"first": 4}, "from 0 to 3"),
        ({"hands": []}, "another game"),
        (np.arange(52), "must be a dict"),
    ],
)
def test_bad_deals(deal, message):
    with pytest.raises(InputError, match=message):
        Match(BUTA, BUTA.rules.parse({}), 0, deal)
