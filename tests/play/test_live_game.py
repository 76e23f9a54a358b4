import numpy as np
import pytest

import pigpen
from pigpen.agents.level import at_strength
from pigpen.envs.registry import get_game
from pigpen.games.pig.state import LOOK, TOUCH
from pigpen.play.live_game import LiveGame, default_opponent
from tests.play.helpers import cpu_game, play_until
from tests.play.test_agents_with_a_state import new_game, seated

BUTA, PIG = get_game("buta"), get_game("pig")


class Diarist:
    """Remembers how often it was asked, and always tries to touch."""

    asked = resets = 0

    def act(self, observations, masks):
        self.asked += 1
        return np.full(len(masks), TOUCH)

    def reset(self, rows):
        self.resets += 1


def pig_game(policy):
    cpu = pigpen.load_agent(policy, "pig")
    return LiveGame(PIG, PIG.rules.parse({"players": 3}), [None, cpu, cpu], seed=0)


@pytest.mark.parametrize("game", ["buta", "pig"])
def test_a_seed_fixes_the_whole_game(game):
    first, again, other = (play_until(cpu_game(game, seed=s)).record for s in (1, 1, 2))
    assert first.moves == again.moves != other.moves


@pytest.mark.parametrize("moves", [{}, {0: TOUCH}, {0: "look"}, {0: LOOK, 1: LOOK}, {0: 999}])
def test_a_refusal_changes_nothing_and_asks_no_cpu(moves):
    diarist = Diarist()
    live = pig_game(diarist)
    before = live.match.states.tobytes()
    with pytest.raises(pigpen.InputError):
        live.step(moves)
    assert live.match.states.tobytes() == before
    assert (live.match.record.moves, diarist.asked) == ([], 0)


def test_a_cpu_in_two_seats_is_asked_once_and_its_masked_actions_are_replaced():
    diarist = Diarist()
    live = pig_game(diarist)
    live.step({0: LOOK})
    assert (diarist.resets, diarist.asked) == (1, 1)
    assert live.match.record.moves == [LOOK] * 3
    assert live.match.record.people == (0,)


def test_a_cpu_that_fails_leaves_the_game_as_it_was():
    live = pig_game(lambda observation, mask: 1 / 0)
    before = live.match.states.tobytes()
    with pytest.raises(pigpen.InputError, match="ZeroDivisionError"):
        live.step({0: LOOK})
    assert live.match.states.tobytes() == before


def test_the_seats_must_suit_the_table():
    table = BUTA.rules.parse({"players": 2})
    with pytest.raises(pigpen.InputError, match="2 seats, not 3"):
        LiveGame(BUTA, table, [None] * 3)
    with pytest.raises(pigpen.InputError, match="greedy plays Pig"):
        LiveGame(BUTA, table, [None, pigpen.load_agent("greedy")])


def test_the_champion_sits_down_only_where_there_are_decisions(monkeypatch):
    monkeypatch.setattr("pigpen.play.live_game.built_in_cpus", lambda game, table: ["champion"])
    assert default_opponent(BUTA, BUTA.rules.parse({})) == "champion"
    assert default_opponent(PIG, PIG.rules.parse({})) == "champion"
    assert default_opponent(BUTA, BUTA.rules.parse({"preset": "standard"})) == "safe"


def test_two_levels_of_one_model_share_it_between_games_without_harm():
    def game(model, seed):
        return new_game([at_strength(model, strength) for strength in (0.75, 0.875, 1)], seed)

    shared = seated()
    games = [game(shared, seed) for seed in range(2)]
    while running := [live for live in games if not live.match.over]:
        for live in running:
            live.step({})
    for seed, live in enumerate(games):
        assert live.match.record.moves == play_until(game(seated(), seed)).record.moves
