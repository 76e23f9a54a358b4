"""The games' `render` modules."""

import itertools

import numpy as np
import pytest

from pigpen.envs.buta import render as buta
from pigpen.envs.match import Match
from pigpen.envs.pig import render as pig
from pigpen.envs.registry import get_game
from pigpen.envs.render.drawing import Canvas
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import CARDS, NAMES
from pigpen.games.pig.state import LOOK, TOUCH
from tests.play.helpers import cpu_game


def match_of(game, deal, **rules):
    return Match(get_game(game), get_game(game).rules.parse(rules), 0, deal)


def flipped(cards, flips, **rules):
    deal = {"tail": [NAMES.index(name) for name in cards.split()], "first": 0}
    match = match_of("buta", deal, players=2, suits=2, ranks=2, **rules)
    for _ in range(flips):
        match.step({match.acting[0]: FLIP})
    return buta.text(match.view(None), match.table).splitlines()


def test_buta_in_words():
    assert flipped("AS KS X1 AH KH X2", 3, jokers=2) == [
        "Turn 3. Tail: 3 cards. Pile: 1 card, joker on top.",
        "  player_0  0 cards",
        "> player_1  2 cards   AS KS",
        "player_0 flipped a joker.",
    ]
    assert flipped("AS KS AH X1 KH X2", 4, jokers=2)[-1].endswith("a joker and put 2 cards back.")
    assert flipped("AS KS AH KH", 4)[-2:] == [
        "player_1 flipped KH and took 2 cards.",
        "player_0 won. player_1 lost.",
    ]


def test_pig_in_words():
    hands = [[0, 13, 26, 39], [1, 2, 14, 15], [27, 28, 40, 41]]
    match = match_of("pig", {"hands": hands}, players=3, word="pig", notice_looking=1)
    match.step({0: TOUCH, 1: LOOK, 2: LOOK})
    first_seat = pig.text(match.view(None), match.table).splitlines()[1]
    assert first_seat.startswith("  player_0   _ _ _  AS AH AD AC")
    assert first_seat.endswith("finger on nose")
    match.step({0: LOOK, 1: TOUCH, 2: LOOK})
    lines = pig.text(match.view(None), match.table).splitlines()
    assert lines[3].startswith("  player_2   P _ _")
    assert lines[4] == "player_0 touched first. player_2 lost the deal and got a letter."


@pytest.mark.parametrize(
    ("game", "cpu", "rules"),
    [
        ("buta", "flip", {"players": 2}),
        ("buta", "flip", {"players": 5, "preset": "standard", "jokers": 2}),
        ("pig", "greedy", {"players": 3, "word": "ぶた"}),
        ("pig", "greedy", {"players": 13, "pace": "free", "word": "ABCDEFGHIJKL"}),
    ],
)
def test_pictures_keep_their_size_and_follow_the_game(game, cpu, rules):
    live = cpu_game(game, cpu, **rules)
    views = [live.match.view(None)]
    live.step({})
    views.append(live.match.view(None))
    while not live.match.over:
        live.step({})
    views.append(live.match.view(None))
    render = get_game(game).renderer()
    pictures = [np.array(render.picture(view, live.match.table)) for view in views]
    assert {picture.shape for picture in pictures} == {(640, 960, 3)}
    felts = {picture[50:590].tobytes() for picture in pictures}
    assert len(felts) == 3


def test_every_card_has_a_face_of_its_own():
    canvas = Canvas("", "", "")
    corners = [(60 * (card % 14), 100 + 80 * (card // 14)) for card in range(CARDS)]
    for card, (x, y) in enumerate(corners):
        canvas.card((x + 30, y + 40), card, 46)
    picture = canvas.finish()
    faces = {picture.crop((x, y, x + 60, y + 80)).tobytes() for x, y in corners}
    assert len(faces) == CARDS - 1  # The jokers are twins.


@pytest.mark.parametrize("players", range(3, 14))
def test_pig_seats_stay_apart_and_on_the_felt(players, monkeypatch):
    panels = []
    monkeypatch.setattr(
        Canvas, "panel", lambda _, at, size, *more, **named: panels.append((at, size))
    )
    match = match_of("pig", None, players=players)
    pig.picture(match.view(None), match.table)
    size = np.array(max(size for _, size in panels))
    seats = np.array([at for at, own in panels if own == tuple(size)])
    assert len(seats) == players
    assert (seats - size / 2 >= (0, 44)).all()
    assert (seats + size / 2 <= (960, 596)).all()
    assert all((abs(one - other) >= size).any() for one, other in itertools.combinations(seats, 2))
