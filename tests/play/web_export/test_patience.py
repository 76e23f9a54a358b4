"""The module's CPUs lose patience as those of Pigpen's own tables do."""

from pathlib import Path

import numpy as np
import pytest

import pigpen
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.match import Match
from pigpen.games.buta.rules import FLIP
from pigpen.play.buta.patience import CALM_TURNS, LONGEST_WAIT, blind_chance, price
from tests.play.web_export.helpers import OPENING, turn

RELEASED = Path(__file__).parents[2] / "release" / "a275638" / "site"
DUEL = {"players": 2}


def stand_off(node, cpu, agent):
    """Both seats flip until each holds cards, and then only play those.

    Yields the turns since the last flip, the mover's turn, and the module's chances in it.
    """
    match, waited = Match(BUTA, BUTA.rules.parse(DUEL), 0), 0
    seats = [node(cpu, "sit", {"seat": seat, "rules": DUEL}) for seat in range(2)]
    while waited <= LONGEST_WAIT:
        (mover,) = match.acting
        observation, mask = match.observe(mover, agent.memory)
        if mask.sum() > 1:
            yield waited, (observation[None], mask[None]), node(seats[mover], "probabilities")
        # The highest card is often of the top card's suit, so the hands are filled again.
        cards = np.flatnonzero(mask[:FLIP])
        move = cards[-1] if len(cards) and match.states["clock"][0] > 30 else FLIP
        match.step({mover: move})
        waited = 0 if move == FLIP else waited + 1
        event = match.view(None)["events"][0]
        told = turn(event["type"], event["seat"], event["card"])
        node.together(*([seat, "tell", told] for seat in seats))


@pytest.mark.parametrize("name", ["buta champion", "buta-table"])
def test_the_chance_of_a_flip_follows_the_price(node, cpu, exported, name):
    agent, hurries = pigpen.load_agent(exported(name)), {}
    for waited, seen, chances in stand_off(node, cpu(name), agent):
        hurry = float(blind_chance(np.array(waited)))
        if agent.has_win_chances and waited >= CALM_TURNS:
            own = agent.win_chances(*seen)[0, :, 0]
            hurry = float(own.max() - own[FLIP] <= price(np.array(waited)))
        wanted = (1 - hurry) * agent.probabilities(*seen)[0] + hurry * np.eye(FLIP + 1)[FLIP]
        assert chances == pytest.approx(wanted, abs=1e-3)
        hurries[waited] = hurry
    assert (hurries[CALM_TURNS - 1], hurries[LONGEST_WAIT]) == (0, 1)


def test_the_files_of_a_released_folder_play_at_any_strength(node, exported):
    files = {"model": str(RELEASED / "cpu.onnx"), "description": str(RELEASED / "cpu.json")}
    cpu = node(str(exported("buta-table")), "loadCpu", "buta", files)
    rules = {"players": 2, "ranks": 13, "suits": 4}
    seat = node(cpu, "sit", {"seat": 0, "rules": rules, "strength": 0})
    node.together(*([seat, "tell", event] for event in OPENING))
    mask = np.array(node(seat, "observe")["mask"])
    assert node(seat, "probabilities") == pytest.approx(mask / mask.sum())
