"""At a table, and only there, a CPU of Buta no Shippo pays more and more to flip."""

from collections import Counter

import numpy as np
import pytest

import pigpen
from benchmarks import stalls
from pigpen.agents.level import at_strength
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.replay import replay_json, replay_steps
from pigpen.games.buta.rules import FLIP
from pigpen.play import load_replay
from pigpen.play.buta.patience import CALM_TURNS, LONGEST_WAIT, price
from pigpen.play.live_game import LiveGame
from pigpen.solver.buta.states import observe_movers
from tests.agents.test_cpus import matches

SMALL_DUEL = {"players": 2, "ranks": 4, "match": "suit"}


@pytest.fixture
def short_tempers(monkeypatch):
    """A small deck allows no long wait, so the CPUs are made to give in sooner."""
    monkeypatch.setattr("pigpen.play.buta.patience.CALM_TURNS", 1)
    monkeypatch.setattr("pigpen.play.buta.patience.LONGEST_WAIT", 5)


def never_flips(observation, mask):
    """Takes the pile back when its hand runs low, so that it need not flip."""
    seen, cards = pigpen.decode("buta", observation), np.flatnonzero(mask[:FLIP]).tolist()
    tops = np.flatnonzero(seen["top"])
    takers = [card for card in cards if any(matches(card, top, seen) for top in tops)]
    safe = [card for card in cards if card not in takers]
    return [*(takers + safe if len(cards) <= 3 else safe + takers), FLIP][0]


def play(cpu, seed, person=True, **rules):
    """Against a person who never flips, or in Watch. Yields the game before each of its steps."""
    table = BUTA.rules.parse(rules)
    live = LiveGame(BUTA, table, [None if person else cpu, *[cpu] * (table.players - 1)], seed)
    while not live.match.over:
        yield live.match
        people = live.people_to_move
        live.step({seat: never_flips(*live.match.observe(seat, "seen")) for seat in people})


def longest_wait(moves):
    return np.diff(np.flatnonzero(np.array([FLIP, *moves]) == FLIP)).max() - 1


def overruled_seats(record):
    """The seats that flipped while they held a card."""
    steps = zip(replay_steps(record), record.moves, strict=False)
    flippers = ((match, match.acting[0]) for match, move in steps if move == FLIP)
    return {seat for match, seat in flippers if match.states["hands"][0, seat]}


def test_the_price_rises_from_nothing_to_the_whole_game():
    prices = price(np.arange(LONGEST_WAIT + 5))
    assert not prices[:CALM_TURNS].any()
    assert (np.diff(prices[CALM_TURNS - 1 : LONGEST_WAIT + 1]) > 0).all()
    assert (prices[LONGEST_WAIT:] == 1).all()


@pytest.mark.parametrize("person", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_users_agent_that_never_flips_is_made_to_at_a_table(person):
    *_, match = play(pigpen.load_agent(never_flips, "buta"), 0, person, players=2)
    assert not match.truncated
    assert longest_wait(match.record.moves) <= LONGEST_WAIT + 1
    assert overruled_seats(match.record) == ({1} if person else {0, 1})


def test_in_the_arena_it_plays_as_it_is():
    def counting(observation, mask):
        asked[pigpen.decode("buta", observation)["tail_size"]] += 1
        return never_flips(observation, mask)

    asked = Counter()
    pigpen.evaluate(counting, "buta", counting, 2, players=2, max_turns=600)
    # With patience, the two games could not spend this long at one size of the tail.
    assert max(asked.values()) > 2 * (LONGEST_WAIT + 2)


def test_a_model_with_win_chances_flips_when_that_costs_no_more_than_the_price():
    champion, waited, cheap_flips = pigpen.load_agent("champion-v2", "buta"), 0, 0
    expected = None
    # At this strength, few of its flips would be the model's own choice.
    for match in play(at_strength(champion, 0.5), 1, players=2, ranks=6):
        if match.record.moves:
            assert expected in (None, match.record.moves[-1])
            waited = 0 if match.record.moves[-1] == FLIP else waited + 1
        expected = None
        if match.acting == [1] and waited >= CALM_TURNS:
            observation, mask = match.observe(1, champion.memory)
            own = champion.win_chances([observation], [mask])[0, :, 0]
            if own.max() - own[FLIP] <= price(np.array(waited)):
                expected, cheap_flips = FLIP, cheap_flips + 1
    assert cheap_flips > 2


def test_a_game_with_overruled_moves_is_replayed_and_reviewed_as_it_was_played(
    tmp_path, short_tempers
):
    *_, match = play(pigpen.load_agent(never_flips, "buta"), 0, **SMALL_DUEL)
    assert overruled_seats(match.record)
    (tmp_path / "game.json").write_text(replay_json(match.record))
    assert load_replay(tmp_path / "game.json").moves == match.record.moves
    review = pigpen.review(tmp_path / "game.json")
    assert [move["action"] for move in review["moves"]] == match.record.moves


def test_the_benchmark_plays_the_moves_of_a_table(short_tempers):
    def person(states):
        return np.array(list(map(never_flips, *observe_movers(states, "seen"))))

    rules = {"players": 3, "ranks": 5}
    cpus = [pigpen.load_agent(one, "buta") for one in ("level:strength=0.75", never_flips)]
    batch = stalls.play(BUTA.rules.parse(rules), person, cpus, games=1)
    for index, cpu in enumerate(cpus):
        *_, match = play(cpu, stalls.SEED + index, **rules)
        for field in "clock", "hands", "log":
            assert np.array_equal(match.states[field], batch.states[index][field])
        assert overruled_seats(match.record)
        assert batch.longest_waits[index] == longest_wait(match.record.moves)
