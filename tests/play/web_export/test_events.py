"""Impossible events, and questions out of turn."""

import pytest

from tests.play.web_export.helpers import (
    DEAL,
    FOUR_ACES,
    OPENING,
    NodeError,
    deal_end,
    tick,
    turn,
)


@pytest.mark.parametrize(
    ("rules", "before", "event", "says"),
    [
        ({}, OPENING, None, 'type must be "flip" or "play", not undefined'),
        ({}, OPENING, turn("take", 0, 3), 'not "take"'),
        ({}, OPENING, turn("flip", 0, 3) | {"crad": 3}, 'unknown key "crad" in a flip'),
        ({}, OPENING, turn("flip", 2, 3), "seat must be a whole number from 0 to 1, not 2"),
        ({}, OPENING, turn("flip", 1, 3), "it is the turn of seat 0"),
        ({}, OPENING, turn("flip", 0, "QD"), 'a card is its id.*not "QD"'),
        ({}, OPENING, turn("flip", 0, 52), r"card 52 \(a joker\) is not in the deck"),
        ({}, OPENING, turn("flip", 0, 51), r"cannot flip card 51 \(2C\): it is in the pile"),
        ({}, OPENING, turn("flip", 0, 25), "it is with seat 0"),
        ({}, OPENING, turn("play", 0, 3), "it is in the tail"),
        ({"hand": False}, OPENING, turn("play", 0, 25), 'the rule "hand" is off'),
        ({}, [DEAL], DEAL, "deal_end first"),
        ({}, [DEAL], tick(recieved=2), 'unknown key "recieved"'),
        ({}, [DEAL], tick(passed=2, received=3), "does not hold it"),
        ({}, [DEAL], tick(passed=1, received=0), "held it already"),
        ({}, [DEAL], tick(passed=1, received=4), r"\(TS\) is not in the deck"),
        ({}, [DEAL], tick(passed=1), "both passed and received, or neither"),
        ({}, [DEAL], tick(noticed="yes"), "noticed must be true or false"),
        ({}, [DEAL], tick(touched=True, noticed=True), "had not noticed a nose before this tick"),
        ({}, [DEAL], tick(canPass=False), "can always pass"),
        ({}, [DEAL], deal_end(1), "not been told of any tick"),
        ({}, [DEAL, FOUR_ACES], tick(touched=True, passed=0, received=2), "has touched"),
        ({}, [DEAL, FOUR_ACES], tick(touched=True, noticed=True), "once it has touched"),
        ({}, [DEAL, FOUR_ACES], tick(touched=True, canPass=True), "neither pass nor draw"),
        ({}, [DEAL, FOUR_ACES], deal_end(1, 2), "not been told of its own touch"),
        ({}, [DEAL, FOUR_ACES], deal_end(4), "the loser must be null or among"),
        ({}, [DEAL, FOUR_ACES], deal_end(0, 2, 2), "first must be a list of different seats"),
        ({}, [DEAL, FOUR_ACES], deal_end(None, 2), "has a loser"),
        ({}, [DEAL, FOUR_ACES], deal_end(0, 0, 2), "touched before another seat"),
        ({}, [DEAL, tick(noticed=True)], deal_end(0), "first cannot be empty"),
        ({"pace": "free"}, [DEAL], tick(passed=1), "did not say canPass"),
        ({"pace": "free"}, [DEAL], tick(received=2), "did not say canDraw"),
        ({"pace": "free"}, [DEAL], tick(canDraw=True), "canDraw needs three cards"),
        ({"pace": "free"}, [DEAL | {"canPass": True}], tick(passed=1, canPass=True), "needs four"),
    ],
)
def test_an_impossible_event_is_refused_and_changes_nothing(
    node, seated, rules, before, event, says
):
    name = "buta-seen" if before is OPENING else "pig-seen"
    seat, twin = seated(name, before, **rules), seated(name, before, **rules)
    with pytest.raises(NodeError, match=f"^CpuError: .*{says}"):
        node(seat, "tell", event)
    # The turn's answer is kept, so a change in the memory would show only after further events.
    for one in seat, twin:
        for told in [turn("flip", 0, 14), turn("flip", 1, 2)] if before is OPENING else [tick()]:
            node(one, "tell", told)
    for question in "observe", "probabilities", "move":
        assert node(seat, question) == node(twin, question)


def test_a_seat_without_a_turn_says_why(node, seated):
    whole_game = [turn("flip", at % 2, card) for at, card in enumerate([0, 14, 1, 13])]
    lost, won = ([DEAL | {"hand": [0, 1, 2, 13]}, tick(), deal_end(loser)] for loser in (0, 1))
    for seat, event, says in [
        (seated("buta-table", OPENING[:1]), OPENING[2], "it is the turn of seat 1"),
        (seated("buta-table", whole_game, suits=2, ranks=2), OPENING[0], "the game is over"),
        (seated("pig-table", []), tick(), "it has not been told of a deal"),
        (seated("pig-table", lost), DEAL, "it is out"),
        (seated("pig-table", won, players=3), DEAL, "the match is over"),
    ]:
        for call in ["move"], ["observe"], ["tell", event]:
            with pytest.raises(NodeError, match=f"^CpuError: .*{says}"):
                node(seat, *call)
    with pytest.raises(NodeError, match=r"four different cards, not \[0,0,1,2\]"):
        seated("pig-table", [DEAL | {"hand": [0, 0, 1, 2]}])
