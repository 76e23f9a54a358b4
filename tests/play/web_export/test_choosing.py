"""How a seat draws its moves."""

import numpy as np
import pytest

from pigpen.games.pig.state import LOOK
from tests.play.web_export.helpers import (
    DEAL,
    OPENING,
    action_of,
    tick,
)


def test_a_recurrent_seat_depends_on_what_it_was_told_and_not_on_being_asked(node, seated):
    asked, told = seated("buta-seen", []), seated("buta-seen", OPENING)
    for event in OPENING:
        if event["seat"] == 0:
            node.together([asked, "move"], [asked, "probabilities"], [asked, "move"])
        node(asked, "tell", event)
    for question in "probabilities", "move":
        assert node(asked, question) == node(told, question)


def test_moves_are_drawn_by_the_probabilities_and_the_seed(node, cpu, seated):
    def moves(seeds):
        options = [{"seat": 0, "rules": {"players": 2}, "seed": seed} for seed in seeds]
        seats = node.together(*([cpu("buta-perfect"), "sit", one] for one in options))
        node.together(*([seat, "tell", event] for seat in seats for event in OPENING))
        return [action_of(move, "buta") for move in node.together(*([s, "move"] for s in seats))]

    drawn, chances = moves(range(500)), node(seated("buta-perfect", OPENING), "probabilities")
    assert np.bincount(drawn, minlength=55) / 500 == pytest.approx(chances, abs=0.06)
    assert drawn[:20] == moves(range(20))


def test_each_turn_has_a_random_number_of_its_own(node, seated):
    seat, moves = seated("pig-table", [DEAL]), set()
    for _ in range(20):
        moves.add(action_of(node(seat, "move"), "pig"))
        node(seat, "tell", tick())
    assert moves == {0, 1, LOOK}


def test_a_cpu_that_does_not_sample_takes_its_likeliest_move(node, seated):
    likeliest = np.argmax(node(seated("buta-perfect", OPENING), "probabilities"))
    seat = seated("buta-perfect", OPENING, "--best")
    assert node(seat, "probabilities") == np.eye(55)[likeliest].tolist()
    assert action_of(node(seat, "move"), "buta") == likeliest
